"""The framing of server-sent events."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from standin.llm.refusal import ChatError
from standin.text.jsontext import BadJSON, load_json

_LINE_END = re.compile(rb"\r\n|\r|\n")


@dataclass(frozen=True)
class Event:
    """The data of one server-sent event."""

    raw: str = ""
    value: Any = None  # raw, read as JSON
    done: bool = False  # it is the [DONE] that ends a stream


def read_events(pieces: Iterable[bytes]) -> Iterator[Event]:
    """Yields the events of a body, and ends after [DONE]. A last event that was cut short is dropped."""
    for data, ended in _read_data(pieces):
        if data.strip() == "[DONE]":
            yield Event(done=True)
            return
        if not data.strip():
            continue
        try:
            yield Event(data, load_json(data))
        except BadJSON as error:
            if ended:
                message = f"the stream holds an event that is not JSON: {error}"
                raise ChatError(message, transient=True) from error


def read_lines(pieces: Iterable[bytes]) -> Iterator[str]:
    """Yields lines ended by CR, LF or CRLF, wherever the pieces were cut, and then any unended one."""
    pending = bytearray()
    after_cr = False
    for piece in filter(None, pieces):
        *ended, rest = _LINE_END.split(piece.removeprefix(b"\n") if after_cr else piece)
        after_cr = piece.endswith(b"\r")
        for part in ended:
            yield _decode(pending + part)
            pending.clear()
        pending += rest
    if pending:
        yield _decode(pending)


def _read_data(pieces: Iterable[bytes]) -> Iterator[tuple[str, bool]]:
    """Yields each event's data, and whether a blank line ended it.

    A body that starts with "{" is no stream but one whole reply, and is yielded as a single unended event.
    """
    data: list[str] = []
    lines = read_lines(pieces)
    for number, line in enumerate(lines):
        if number == 0 and line.startswith("{"):
            data = [line, *lines]
        elif line.startswith("data:"):
            data.append(line.removeprefix("data:").removeprefix(" "))
        elif not line and data:
            yield "\n".join(data), True
            data = []
    if data:
        yield "\n".join(data), False


def _decode(line: bytearray) -> str:
    return line.removeprefix(codecs.BOM_UTF8).decode(errors="replace")
