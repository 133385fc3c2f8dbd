"""$describe and $names."""

from test_worker_process import WorkerCase

SIBLING = """
    import functools
    KB = 1024
    UNUSED = "unused"
    @functools.lru_cache
    def clip(text): return text[: 4 * KB] + "[cut]"
"""
SOURCE = """
    from __future__ import annotations
    import os, re, time
    from os import sep
    from shlex import quote
    from typing import Literal, Optional, TypedDict
    from sibling import clip as shorten, KB
    TAGS = {"<think>": 7}
    STARTED = (os.getcwd(), time.time())
    PATTERN = re.compile(r"(?:begin|beyond)\\s{2,40}end")
    def strip(text, mark="~"):
        "A docstring."
        return [text == "near", TAGS, STARTED, PATTERN, Tools.check(shorten(text)), -2.5]
    class Tools:
        WORDS = "yes no".split()
        @staticmethod
        def check(text): return text in Tools.WORDS
        def other(self): return "other"
    class Tree(TypedDict, total=False):
        children: list[Tree]
    def typed(a: int, /, b: Optional[bytes], *c: Literal["x", 1], d: Sequence[float] | None = None,
              e=True, f=None, g: Tree = {}, h: tuple[str, Unknown] = (), **i: dict[str, set[str]]): pass
"""


class DescribeTest(WorkerCase):
    def setUp(self):
        super().setUp()
        self.write("sibling.py", SIBLING)
        self.worker = self.start(
            SOURCE, adapting="def check(tai, text: str): return tai.Tools.check(text + '!')"
        )

    def describe(self, name):
        return self.worker.ok("$describe", [name])[0]

    def test_uses(self):
        source = "import os\nfrom json import dumps\n"
        source += "def g(n): return n // 2\n"
        source += "def f(s): return dumps(os.path.join(s.lower()[:g(len(s))]))"
        own, library = self.start(source).ok("$describe", ["f", "str.lower"])
        self.assertEqual(
            own["uses"], [".lower", "floordiv", "json.dumps", "len", "os.path", "posixpath.join", "slice"]
        )
        self.assertEqual(library["uses"], [".lower"])

    def test_literals(self):
        entry = self.describe("strip")
        self.assertEqual(entry["strings"][:3], ["~", "near", "<think>"])
        pattern = r"(?:begin|beyond)\s{2,40}end"
        self.assertCountEqual(
            entry["strings"][3:], ["begin", "beyond", "end", pattern, "[cut]", "yes", "no", "yes no"]
        )
        self.assertCountEqual(entry["numbers"], [-2.5, 2.5, 7, 2, 40, 4096, 4, 1024])

    def test_literals_are_capped(self):
        self.worker = self.start(f"WORDS = {[str(n) for n in range(900)]}\ndef f(): return WORDS, 'near'")
        self.assertEqual(self.describe("f")["strings"], ["near", *map(str, range(199))])

    def test_parameters(self):
        string, null = {"type": "string"}, {"type": "null"}
        strings = {"type": "array", "items": string, "uniqueItems": True}
        none = {"type": "array", "items": {}, "maxItems": 0}
        leaf = {"type": "object", "properties": {"children": none}, "required": []}
        tree = {**leaf, "properties": {"children": {"type": "array", "items": leaf}}}
        want = [
            ["a", "positional", True, {"type": "integer"}],
            ["b", "either", True, {"anyOf": [{"type": "string", "format": "bytes"}, null]}],
            ["c", "varargs", False, {"enum": ["x", 1]}],
            ["d", "keyword", False, {"anyOf": [{"type": "array", "items": {"type": "number"}}, null]}],
            ["e", "keyword", False, {"type": "boolean"}],
            ["f", "keyword", False, {}],
            ["g", "keyword", False, tree],
            [
                "h",
                "keyword",
                False,
                {"type": "array", "prefixItems": [string, {}], "minItems": 2, "maxItems": 2},
            ],
            ["i", "varkw", False, {"type": "object", "additionalProperties": strings}],
        ]
        params = self.describe("typed")["params"]
        defaults = {param["name"]: param.pop("default") for param in params if "default" in param}
        self.assertEqual(defaults, {"d": None, "e": True, "f": None})
        self.assertEqual([list(param.values()) for param in params], want)

    def test_kinds_of_name(self):
        constant, absent, standard, reexported, builtin = self.worker.ok(
            "$describe", ["TAGS", "absent", "html.unescape", "quote", "int"]
        )
        self.assertEqual((constant["kind"], constant["params"]), ("constant", []))
        self.assertEqual((absent["bound"], absent["why"]), (False, "the reference has no absent"))
        self.assertEqual((standard["signature"], standard["strings"], reexported["strings"]), ("(s)", [], []))
        self.assertEqual((builtin["bound"], builtin["signature"]), (True, None))

    def test_adapter(self):
        entry = self.describe("adapter:check")
        self.assertEqual(entry["signature"], "(text: str)")
        self.assertEqual(entry["strings"], ["!", "yes", "no", "yes no"])

    def test_names(self):
        self.assertEqual(
            self.worker.ok("$names"),
            ["shorten", "KB", "TAGS", "STARTED", "strip", "Tools", "Tools.check", "typed"],
        )
