"""Turns what a program wrote to a terminal into text that is worth reading."""

import itertools
import re

__all__ = ["clean_terminal_history", "collapse_repeats", "settle_line", "strip_ansi"]

MAX_REPEATS = 3

_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # colours and movements
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles, links and other strings
    r"|\x1b[ -/]*[0-~]"
)


def strip_ansi(text: str) -> str:
    """Removes whole escape sequences. What is left may hold controls, so it is not yet safe to show."""
    return _SEQUENCE.sub("", text)


def settle_line(line: str) -> str:
    """Returns a line as it ends up: no sequences, only what follows its last return, backspaces applied."""
    kept: list[str] = []
    for char in strip_ansi(line).rstrip("\r").rpartition("\r")[2]:
        if char == "\b":
            del kept[-1:]
        else:
            kept.append(char)
    return "".join(kept).rstrip(" \t")


def collapse_repeats(lines: list[str]) -> list[str]:
    """Shortens a run of blank lines to one, and a long run of any other line to one and a count."""
    kept: list[str] = []
    for line, run in itertools.groupby(lines):
        count = len(list(run))
        if not line:
            kept.append(line)
        elif count > MAX_REPEATS:
            kept += [line, f"[{count - 1} more of that line]"]
        else:
            kept += [line] * count
    return kept


def clean_terminal_history(text: str) -> str:
    return "\n".join(collapse_repeats([settle_line(line) for line in text.split("\n")])).strip("\n")
