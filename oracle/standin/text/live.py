"""What the user sees of work in progress: output by the line, and changes to files."""

import difflib
import io
import re
from collections.abc import Callable

from standin.text.truncate import truncate_lines

__all__ = ["LiveStream", "file_diff"]

MAX_LINE_CHARS = 2000
MAX_DIFF_INPUT_LINES = 5000
MAX_DIFF_LINES = 200
CONTEXT_LINES = 3

_HUNK_HEADER = re.compile(r"^@@ -(\d+)(,\d+|) \+(\d+)", re.MULTILINE)


class LiveStream:
    """Makes lines of text that arrives in pieces. Of a long line it keeps the end, for a progress bar."""

    def __init__(self, sink: Callable[[str], None]) -> None:
        self._sink = sink
        self._line = ""

    def write(self, piece: str) -> None:
        *lines, rest = (self._line + piece).split("\n")
        for line in lines:
            self._sink(_end_of(line))
        self._line = rest[-MAX_LINE_CHARS - 1 :]

    def flush(self) -> None:
        if self._line:
            self.write("\n")


def _end_of(line: str) -> str:
    return line if len(line) <= MAX_LINE_CHARS else "..." + line[-MAX_LINE_CHARS:]


def file_diff(path: str, old: str, new: str) -> str:
    """Returns the start of a unified diff, with no final newline. It is empty if nothing changes."""
    if old == new:
        return ""
    before, after = (_ended(io.StringIO(text, newline="\n").readlines()) for text in (old, new))
    skipped = 0
    if max(len(before), len(after)) > MAX_DIFF_INPUT_LINES:
        skipped, before, after = _trim_equal_ends(before, after)
    partial = max(len(before), len(after)) > MAX_DIFF_INPUT_LINES
    _, _, *lines = difflib.unified_diff(before[:MAX_DIFF_INPUT_LINES], after[:MAX_DIFF_INPUT_LINES])
    diff = "".join(lines)
    if partial and (last := diff.rfind("\n@@ ")) >= 0:
        diff = diff[: last + 1]  # The last hunk may show only where the compared lines end.
    diff = _HUNK_HEADER.sub(lambda at: f"@@ -{int(at[1]) + skipped}{at[2]} +{int(at[3]) + skipped}", diff)
    diff = truncate_lines(f"--- a/{path}\n+++ b/{path}\n{diff}", MAX_DIFF_LINES).removesuffix("\n")
    return f"{diff}\n[more changes follow, up to line {skipped + len(after)}]" if partial else diff


def _trim_equal_ends(before: list[str], after: list[str]) -> tuple[int, list[str], list[str]]:
    """Drops the equal lines at both ends, but for the context. Also returns how many went at the start."""
    shortest, start, end = min(len(before), len(after)), 0, 0
    while start < shortest and before[start] == after[start]:
        start += 1
    while start + end < shortest and before[-1 - end] == after[-1 - end]:
        end += 1
    start, end = max(start - CONTEXT_LINES, 0), max(end - CONTEXT_LINES, 0)
    return start, before[start : len(before) - end], after[start : len(after) - end]


def _ended(lines: list[str]) -> list[str]:
    return [line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines]
