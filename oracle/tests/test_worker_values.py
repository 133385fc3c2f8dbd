"""How arguments and results travel."""

import json

from test_worker_process import WorkerCase

SOURCE = """
    import collections, dataclasses, datetime, decimal, enum, itertools, pathlib, re, sqlite3, sys, typing
    class Color(enum.Enum): RED = "r"
    class Level(enum.IntEnum): LOW = 1
    class Text(str):
        def __str__(self): return "other"
    class Plain:
        def __init__(self): self.a = 1
    class Slotted:
        __slots__ = ("a", "unset")
        def __init__(self): self.a = 1
    class Rude(Exception):
        def __str__(self): raise ValueError
    @dataclasses.dataclass
    class Point:
        kind: typing.ClassVar[int] = 0
        y: int
        x: tuple
    def value(text): return eval(text)
    def same(x): return x
    def fail(text): raise eval(text)
    def cycle(): a = [1]; a.append({"k": (a,)}); return a
    def broken(): yield 1; raise KeyError("k")
    def change(text, a=None, **k): exec(text)
    async def later(x): return x
    async def stream(): yield 1; yield 2
"""


def tag(kind, value):
    return {"$py": kind, "v": value}


class ValuesTest(WorkerCase):
    def setUp(self):
        super().setUp()
        self.worker = self.start(SOURCE)

    def test_results(self):
        for expression, want in {
            "(1, 1.0, -0.0, True, None, float('nan'), -1e999)": [
                1,
                1.0,
                -0.0,
                True,
                None,
                float("nan"),
                -1e999,
            ],
            "collections.namedtuple('P', 'a b')(1, 2)": [1, 2],
            "[iter('a'), range(2), {'k': 1}.items(), collections.deque([1])]": [
                ["a"],
                [0, 1],
                [["k", 1]],
                [1],
            ],
            "{2, 1}": tag("set", [1, 2]),
            "[b'\\xff', bytearray(b'a')]": [tag("bytes", "ÿ"), tag("bytes", "a")],
            "Point(1, (2,))": {"y": 1, "x": [2]},
            "{1: 2, '1': 3}": tag("dict", [[1, 2], ["1", 3]]),
            "{'$py': 'set'}": tag("dict", [["$py", "set"]]),
            "'a\\ud83d' + '\\udc0d'": tag("str", ["a\ud83d", "\udc0d"]),
            "{'\\ud83d' + '\\udc0d': 1}": tag("dict", [[tag("str", ["\ud83d", "\udc0d"]), 1]]),
            "'\\udc0d\\ud83d🐍'": "\udc0d\ud83d🐍",
            "[Text('a'), Level.LOW, collections.OrderedDict(b=1, a={})]": ["a", 1, {"b": 1, "a": {}}],
            "Color.RED": tag("enum", ["Color", "r"]),
            "pathlib.Path('a/b')": tag("path", "a/b"),
            "datetime.datetime(2020, 1, 2)": tag("datetime", "2020-01-02T00:00:00"),
            "decimal.Decimal('1.50')": tag("decimal", "1.50"),
            "re.compile('a', re.I)": tag("pattern", ["a", 34]),
            "[Plain(), Slotted()]": [
                tag("object", ["Plain", {"a": 1}]),
                tag("object", ["Slotted", {"a": 1}]),
            ],
            "[[1]] * 2": [[1], [1]],
        }.items():
            with self.subTest(expression):
                self.assertEqual(json.dumps(self.worker.ok("value", expression)), json.dumps(want))

    def test_what_cannot_travel(self):
        for expression in (
            "cycle()",
            "itertools.count()",
            "object()",
            "[same]",
            "Plain",
            "ValueError('x')",
            "sqlite3.connect(':memory:')",
            "re.match('a', 'a')",
        ):
            with self.subTest(expression):
                self.assert_error(self.worker.call("value", expression), "Untransportable")

    def test_errors(self):
        want = {"error": {"type": "KeyError", "message": "'k'"}, "yielded": [1]}
        self.assertEqual(self.worker.call("broken"), want)
        self.assert_error(self.worker.call("fail", "Rude()"), "Rude", "raised ValueError")

    def test_async(self):
        self.assertEqual(self.worker.ok("later", "a"), "a")
        self.assertEqual(self.worker.ok("stream"), [1, 2])

    def test_tagged_arguments(self):
        argument = [
            tag("bytes", "ÿ"),
            tag("set", [tag("tuple", [1])]),
            tag("dict", [[[1], 2], ["$py", "x"]]),
            tag("slice", [1, None, 2]),
        ]
        self.assertEqual(
            self.worker.ok("repr", argument), "[b'\\xff', {(1,)}, {(1,): 2, '$py': 'x'}, slice(1, None, 2)]"
        )
        self.assertEqual(self.worker.ok("len", tag("str", ["\ud83d", "\udc0d"])), 2)
        self.assertEqual(self.worker.ok("same", x=tag("bytes", "a")), tag("bytes", "a"))
        escaped = '{"id":1,"fn":"repr","args":[{"\\u0024py":"bytes","v":"a"}]}'
        self.assertEqual(self.worker.raw(escaped), '{"id":1,"ok":"b\'a\'"}')
        self.assert_error(self.worker.call("same", tag("novel", 1)), "WorkerError", "novel")

    def test_huge_and_deep_values_leave_the_limits_alone(self):
        limits = "[sys.getrecursionlimit(), getattr(sys, 'get_int_max_str_digits', int)()]"
        before = self.worker.ok("value", limits)
        digits = "9" + "0" * 3000 + "12345" * 1000
        deep = '[1,{"a":' * 9000 + '{"$py":"bytes","v":"a"}' + ',"b":[]}]' * 9000
        for text in (digits, f"[-{digits}]", deep, json.dumps("x" * 3_000_000)):
            reply = self.worker.raw(f'{{"id":1,"fn":"same","args":[{text}]}}')
            self.assertTrue(reply == f'{{"id":1,"ok":{text}}}', reply[:200])
        self.assertEqual(
            self.worker.raw(f'{{"id":1,"fn":"operator.mod","args":[{digits},7]}}'), self.modulo(digits)
        )
        self.assertEqual(self.worker.ok("value", limits), before)
        self.assert_error(self.worker.call("value", "str(10**5000)"), "ValueError", "limit")

    @staticmethod
    def modulo(digits):
        rest = 0
        for digit in digits:
            rest = (rest * 10 + int(digit)) % 7
        return f'{{"id":1,"ok":{rest}}}'

    def test_arguments_changed_in_place(self):
        call = self.worker.call
        self.assertEqual(call("change", "a.append(2)", [1]), {"ok": None, "args": ["a.append(2)", [1, 2]]})
        self.assertEqual(call("change", "k['b'].clear()", b={"x": 1}), {"ok": None, "kwargs": {"b": {}}})
        self.assertIn("args", call("change", "a[0] = True", [1]))
        self.assertIn("args", call("change", "a['x'] = a.pop('x')", {"x": 1, "y": 2}))
        self.assertEqual(list(call("change", "a.pop(); 1 / 0", [1])), ["error", "args"])
        self.assertEqual(call("change", "a.append(a.pop())", [tag("slice", [1, 2, 3])]), {"ok": None})
        self.assert_error(call("change", "a.append(a)", []), "Untransportable")
