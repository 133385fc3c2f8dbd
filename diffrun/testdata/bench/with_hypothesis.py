"""Prints the cases a second that Hypothesis, with its extras off, compares against a persistent Go worker."""

import html
import json
import subprocess
import sys
import time

from hypothesis import HealthCheck, Phase, given, seed, settings, strategies

worker = subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
pieces = [
    "&amp;",
    "&lt",
    "&#39;",
    "&#x27;",
    "&nGt;",
    "&#",
    ";",
    "<b>",
    "</b>",
    "some ",
    "words ",
    "caf\u00e9",
    "\n",
]
lengths = []


@seed(1)
@settings(
    max_examples=1500,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(strategies.lists(strategies.sampled_from(pieces), min_size=15, max_size=40).map("".join))
def compare(text):
    lengths.append(len(text))
    print(json.dumps({"id": 1, "fn": "html.unescape", "args": [text]}), file=worker.stdin, flush=True)
    assert json.loads(worker.stdout.readline())["ok"] == html.unescape(text)


start = time.perf_counter()
compare()
print(len(lengths) / (time.perf_counter() - start))
assert 70 < sum(lengths) / len(lengths) < 130, sum(lengths) / len(lengths)
worker.communicate()
