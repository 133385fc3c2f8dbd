"""The framing of server-sent events."""

import codecs
import re
from collections.abc import Iterable, Iterator

_LINE_END = re.compile(rb"\r\n|\r|\n")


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


def read_events(pieces: Iterable[bytes]) -> Iterator[tuple[str, bool]]:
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
