"""What the parsers share: the result, and a tolerant reading of JSON events."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

NO_ENDING = "its output has no final event"
NO_REASON = "it gave no reason"
MAX_COUNT = 1 << 32

# A session id or a model's name. It goes on a command line, where it must not pass for an option.
IDENTIFIER = re.compile("[A-Za-z0-9][!-~]{0,199}")

Event = dict[str, Any]


@dataclass
class CliOutput:
    """A run succeeded if error is empty. input_tokens includes cached ones."""

    text: str = ""
    session: str = ""
    error: str = NO_ENDING
    input_tokens: int = 0
    output_tokens: int = 0

    def note_session(self, found: str) -> None:
        if IDENTIFIER.fullmatch(found):
            self.session = found

    def fail(self, *reasons: str) -> None:
        """Takes the first reason that is not empty."""
        self.error = next(filter(None, reasons), NO_REASON)

    def finished(self) -> "CliOutput":
        """Mends surrogates, which has to wait until the pieces of the text are joined."""
        self.text, self.error = well_formed(self.text), well_formed(self.error)
        return self


def events(stdout: str) -> list[Event]:
    """Returns the one object that is the whole output, or else each line that is an object."""
    return _objects([stdout]) or _objects(stdout.split("\n"))


def _objects(texts: Iterable[str]) -> list[Event]:
    found = []
    for text in texts:
        if text.lstrip(" \t\r\n").startswith("{"):
            with suppress(BadJSON):
                found.append(load_json(text))
    return found


def member(value: Any, path: str) -> Any:
    """Follows keys that are joined by dots, and returns None if one is missing."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: Any, path: str) -> str:
    found = member(value, path)
    return found if isinstance(found, str) else ""


def count(value: Any, *paths: str) -> int:
    """Adds up those members that are plausible counts."""
    found = (member(value, path) for path in paths)
    return sum(number for number in found if type(number) is int and 0 <= number < MAX_COUNT)
