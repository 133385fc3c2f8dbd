"""What the user sees of work in progress: output by the line, and changes to files."""

import difflib
import io
from collections.abc import Callable

from standin.text.truncate import truncate_lines

__all__ = ["LiveStream", "file_diff"]

MAX_LINE_CHARS = 2000
MAX_DIFF_INPUT_LINES = 5000
MAX_DIFF_LINES = 200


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
    before, after = (io.StringIO(text, newline="\n").readlines() for text in (old, new))
    if old != new and max(len(before), len(after)) > MAX_DIFF_INPUT_LINES:
        return f"[{path} goes from {len(before)} to {len(after)} lines, too many to compare]"
    lines = (
        difflib.unified_diff(_ended(before), _ended(after), f"a/{path}", f"b/{path}") if old != new else ()
    )
    return truncate_lines("".join(lines), MAX_DIFF_LINES).removesuffix("\n")


def _ended(lines: list[str]) -> list[str]:
    return [line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines]
