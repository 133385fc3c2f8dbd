"""Function suites for tool output and patterns."""

from typing import Any


def matching_lines(tai: Any, pattern: str, ignore_case: bool, lines: list[str]) -> Any:
    try:
        matcher = tai.Matcher(pattern, ignore_case)
    except tai.TaiError as error:
        return str(error)
    return [matcher.search(line) for line in lines]


def spill_page(tai: Any, text: str, address: str) -> Any:
    try:
        return tai.spill_page(text, address)
    except tai.TaiError as error:
        return str(error)


def redact_pieces(tai: Any, values: list[str], pieces: list[str], typed: str = "") -> Any:
    """Returns the joined pieces hidden at once, and what a stream passes on as they come, flushed twice."""
    redactor = tai.Redactor(
        [*((f"S{number}", value) for number, value in enumerate(values)), ("(typed)", typed)]
    )
    shown: list[str] = []
    stream = tai.RedactingStream(lambda: redactor, shown.append)
    for piece in pieces:
        stream.write(piece)
    stream.flush()
    stream.flush()
    return redactor.hide("".join(pieces)), shown


def redact_bytes(tai: Any, value: str, output: bytes, size: int) -> str:
    """Returns what is passed on of a program's output that is read size bytes at a time."""
    redactor = tai.Redactor([("S", value)])
    shown: list[str] = []
    stream = tai.RedactingWriter(lambda: redactor, shown.append)
    for start in range(0, len(output), size):
        stream.write(output[start : start + size])
    stream.finish()
    return "".join(shown)
