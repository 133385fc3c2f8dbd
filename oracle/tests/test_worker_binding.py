"""What a name binds to."""

from test_worker_process import WorkerCase

SOURCE = """
    import json
    from datetime import datetime
    LIMIT = 5
    NOTHING = None
    html = "a variable"
    def _private(): return "private"
    def ascii(x): return "mine"
    def bump():
        global LIMIT
        LIMIT += 1
    def inner_attribute(): return json.absent
    def inner_import(): import absent_module
    def inner_call(): return _private(1)
    class Agent:
        def __init__(self, name): self.name = name
        @staticmethod
        def static(x): return x + 1
        @classmethod
        def made(cls): return cls.__name__
"""


class BindingTest(WorkerCase):
    def test_names(self):
        worker = self.start(SOURCE)
        for name, args, want in (
            ("_private", [], "private"),
            ("Agent.static", [1], 2),
            ("Agent.made", [], "Agent"),
            ("NOTHING", [], None),
            ("ascii", [1], "mine"),
            ("str.lower", ["A"], "a"),
            ("html.unescape", ["&lt"], "<"),
            ("urllib.parse.quote", [" "], "%20"),
            ("datetime.MAXYEAR", [], 9999),
            ("json.roundtrip", ['{"a":1e2}'], '{"a": 100.0}'),
        ):
            with self.subTest(name):
                self.assertEqual(worker.ok(name, *args), want)

    def test_a_constant_is_read_at_each_call(self):
        worker = self.start(SOURCE)
        self.assertEqual([worker.ok("LIMIT"), worker.ok("bump"), worker.ok("LIMIT")], [5, None, 6])
        self.assert_unbound(worker.call("LIMIT", 1), "constant")

    def test_unbound(self):
        worker = self.start(SOURCE)
        for name in (
            "absent",
            "shlex",
            "json",
            "urllib.parse",
            "Agent.absent",
            "html.absent",
            "a.b.c",
            "",
            "adapter:f",
        ):
            with self.subTest(name):
                self.assert_unbound(worker.call(name))

    def test_errors_inside_a_function_are_not_unbound(self):
        worker = self.start(SOURCE)
        self.assert_error(worker.call("inner_attribute"), "AttributeError")
        self.assert_error(worker.call("inner_import"), "ModuleNotFoundError")
        self.assert_error(worker.call("_private", 1), "TypeError")

    def test_adapter(self):
        self.write("adapter/more.py", "from . import add\ndef twice(tai, x): return 2 * add(tai, x)")
        self.write(
            "adapter/__init__.py",
            """
            def add(tai, x): return tai.LIMIT + x
            def run(tai, text): return eval(text)
            """,
        )
        worker = self.start(SOURCE, adapter=str(self.user / "adapter"))
        self.assertEqual(worker.ok("adapter:more.twice", 1), 12)
        self.assertEqual(worker.ok("$hello", "1")["files"], [str(self.user / "ref.py")])
        self.assert_unbound(worker.call("adapter:absent"), "absent")
        self.assert_unbound(worker.call("adapter:absent.f"), "absent.f")
        for text in ("tai.absent", "tai._private(1)", "tai.Agent()", "tai.Agent.static(y=1)"):
            with self.subTest(text):
                self.assert_unbound(worker.call("adapter:run", text))
        for text, kind in (
            ("tai.inner_attribute()", "AttributeError"),
            ("tai.inner_call()", "TypeError"),
            ("tai.LIMIT + 'a'", "TypeError"),
            ("add(tai)", "TypeError"),
        ):
            with self.subTest(text):
                self.assert_error(worker.call("adapter:run", text), kind)

    def test_a_broken_adapter_is_an_error_and_only_when_used(self):
        worker = self.start(SOURCE, adapting="import absent_module")
        self.assertEqual(worker.ok("LIMIT"), 5)
        self.assertEqual(worker.stderr(), "")
        self.assert_error(worker.call("adapter:f"), "WorkerError", "absent_module")
