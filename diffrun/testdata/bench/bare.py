"""Prints how many of a file's inputs html.unescape takes in a second, with nothing else to do."""

import html
import json
import sys
import time

with open(sys.argv[1], encoding="utf-8", newline="\n") as file:
    inputs = [json.loads(line) for line in file]
start = time.perf_counter()
for text in inputs:
    try:  # noqa: SIM105 (suppress would slow the baseline)
        html.unescape(text)
    except ValueError:
        pass
print(len(inputs) / (time.perf_counter() - start))
