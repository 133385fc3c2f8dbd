"""Cuts a captured stream to its two ends, and pages through what was cut. Sizes are UTF-8 bytes."""

import hashlib
import re
from dataclasses import dataclass

from standin.errors import TaiError

__all__ = ["spill_address", "spill_cut", "spill_page", "spill_segment"]

HEAD_BYTES = 2048
TAIL_BYTES = 2048
PAGE_BYTES = 4096
ADDRESS_FORM = "steps/<agent-id>/<NNN>/tools/<tool-id>/output.json#<stdout|stderr>@<offset>"

_ADDRESS = re.compile(
    r"(steps/([^/]+)/[0-9]+/tools/([^/]+)/output\.json)#(stdout|stderr)@\+?0*([0-9]{1,20})",
)


@dataclass(frozen=True)
class Address:
    """A place in a stored stream."""

    record: str
    agent_id: str
    stream: str
    offset: int


def spill_address(text: str) -> Address:
    """Parses an address. Nothing is trimmed or normalised."""
    parts = _ADDRESS.fullmatch(text)
    if not parts or {parts[2], parts[3]} & {".", ".."} or int(parts[5]) >= 2**64:
        raise TaiError(f"{text!r} is not an address: the form is {ADDRESS_FORM}; copy it from the marker")
    return Address(parts[1], parts[2], parts[4], int(parts[5]))


def spill_segment(name: str) -> str:
    """Returns a folder's name for any id: the id itself if it is plain, else a digest of it."""
    if re.fullmatch("[A-Za-z0-9_-][A-Za-z0-9_.:-]{0,99}", name):
        return name
    return "+" + hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:16]


def spill_cut(text: str, stream: str, record: str, head: int = HEAD_BYTES, tail: int = TAIL_BYTES) -> str:
    """Puts a marker for the middle of a long stream. A character on either edge goes with the middle."""
    data = text.encode()
    if len(data) <= head + tail:
        return text
    first, last = data[:head].decode(errors="ignore"), data[len(data) - tail :].decode(errors="ignore")
    head, tail = len(first.encode()), len(last.encode())
    lines = text.count("\n") + (not text.endswith("\n"))
    marker = (
        f"[... {stream} is {len(data)} bytes in {lines} lines; the first {head} and last {tail} bytes are "
        f"shown; all is in {record}; call read_tool_output with address {record}#{stream}@{head} ...]"
    )
    return f"{end_line(first)}{marker}\n{last}"


def spill_page(text: str, address: str) -> tuple[str, str]:
    """Returns a page of a stream and its banner. Either edge moves back to the start of a character."""
    at, data = spill_address(address), text.encode()
    if at.offset > len(data):
        raise TaiError(f"offset {at.offset} is past the end of {at.stream}, which has {len(data)} bytes")
    start = _character_start(data, at.offset)
    end = _character_start(data, min(start + PAGE_BYTES, len(data)))
    rest = f"continue with address {at.record}#{at.stream}@{end}" if end < len(data) else "end of stream"
    banner = f"read_tool_output: bytes {start}-{end} of {len(data)} from {at.record} {at.stream}; {rest}\n"
    return data[start:end].decode(), banner


def envelope(code: int, stdout: str, stderr: str) -> str:
    """Returns what the model sees of a command."""
    result = f"Exit code: {code}\n{stdout}"
    return f"{end_line(result)}--- stderr ---\n{stderr}" if stderr else result


def end_line(text: str) -> str:
    """Adds a newline to a last line that lacks one."""
    return text + "\n" if text and not text.endswith("\n") else text


def _character_start(data: bytes, offset: int) -> int:
    while offset < len(data) and data[offset] & 0xC0 == 0x80:
        offset -= 1
    return offset
