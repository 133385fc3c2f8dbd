"""Tests the short cut for requests that are spelt as the runner spells them."""

import json

from test_worker_process import WorkerCase

MODULE = """
def show(*args, **kwargs):
    return repr((args, kwargs))

def same(value):
    return value

def grow(items):
    items.append(1)
    return "grown"
"""

CALLS = [
    ("show", [], {}),
    ("show", ["é\ud800", 1.0, None], {}),
    ("show", [{"id": 1, "fn": "show", "args": [2], "kwargs": {}}], {}),
    ("show", [1], {"a": [], "kwargs": {}}),
    ("show", [{"$py": "bytes", "v": "a"}], {}),
    ("same", [{"id": 1, "fn": "show", "args": [2]}], {}),
    ("same", ["é\ud800"], {}),
    ("same", [{"$py": "str", "v": ["\ud83d", "\udc0d"]}], {}),
    ("same", [1, 2], {}),
    ("grow", [[]], {}),
    ("absent", [], {}),
]


class SpellingTest(WorkerCase):
    def test_spelling_changes_no_reply(self):
        worker = self.start(MODULE)
        for fn, args, kwargs in CALLS:
            request = {"id": 7, "fn": fn, "args": args, "kwargs": kwargs}
            compact = json.dumps(request, separators=(",", ":"))
            replies = [worker.raw(line) for line in (compact, compact, json.dumps(request))]
            self.assertEqual(json.loads(replies[2])["id"], 7)
            self.assertEqual(replies[:2], replies[2:] * 2)

    def test_what_the_quick_scanner_refuses(self):
        worker = self.start(MODULE)
        for text in ("1", "9" * 5000, "[" * 20000 + "]" * 20000):
            reply = worker.raw('{"id":7,"fn":"same","args":[' + text + '],"kwargs":{}}')
            self.assertEqual(reply, '{"id":7,"ok":' + text + "}")
