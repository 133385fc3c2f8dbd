"""The version number in a project's file."""

import re
from dataclasses import dataclass

from standin.errors import TaiError

__all__ = ["bump_version"]

PARTS = ["major", "minor", "patch"]

_NUMBER = "(0|[1-9][0-9]{0,8})"
_LINE = re.compile(
    r"""^[ \t]*(?:"?(?:version|Version|VERSION|__version__)"?[ \t]*[:=][ \t]*["']?)?v?"""
    rf"""{_NUMBER}\.{_NUMBER}\.{_NUMBER}["']?,?[ \t\r]*(?:#.*)?$""",
    re.MULTILINE,
)
_OWN_TABLE = re.compile(
    r"^\[(?:project|tool\.poetry|package|workspace\.package)\].*(?:\n(?:[^\[\n].*)?$)*", re.MULTILINE
)


@dataclass(frozen=True)
class Bump:
    """A change of version, and the file's text after it."""

    old: str
    new: str
    text: str


def bump_version(text: str, part: str) -> Bump:
    """Raises one part of the first version that has a line to itself, and zeroes the parts after it.

    In TOML that has a table for the project itself, no other table counts.
    """
    spans = [table.span() for table in _OWN_TABLE.finditer(text)] or [(0, len(text))]
    line = next(filter(None, (_LINE.search(text, *span) for span in spans)), None)
    if not line:
        raise TaiError('the file has no line such as 1.2.3 or version = "1.2.3"')
    numbers, place = [int(number) for number in line.groups()], PARTS.index(part)
    new = ".".join(map(str, [*numbers[:place], numbers[place] + 1, 0, 0][:3]))
    return Bump(".".join(line.groups()), new, text[: line.start(1)] + new + text[line.end(3) :])
