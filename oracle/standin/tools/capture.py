"""Capture records: the one place where the whole of a cut result is kept."""

import itertools
import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from standin.agent.tool import Args, Call, Tool, param
from standin.disk import naming
from standin.errors import TaiError
from standin.text.jsontext import load_json
from standin.text.redact import TYPED, RedactingWriter, Redactor
from standin.text.spill import (
    HEAD_BYTES,
    TAIL_BYTES,
    end_line,
    envelope,
    spill_address,
    spill_cut,
    spill_page,
    spill_segment,
)
from standin.text.unicode import well_formed
from standin.tools.paths import require_regular

__all__ = ["spill_result"]

RECORD_FORMAT = 1
DEFAULT_CAPTURE_BYTES = 8 << 20


class Capture:
    """Takes one stream: decodes it, redacts it, shows it to tap, and keeps its two ends up to the cap."""

    def __init__(self, call: Call, tap: Callable[[str], None], typed: str) -> None:
        self._half = call.host.setting("TAI_CAPTURE_BYTES", DEFAULT_CAPTURE_BYTES) // 2
        self._store = call.agent.store
        self._tap = tap
        redactor = Redactor([*self._store.known_secrets(), (TYPED, typed)]) if typed else None
        self._writer = RedactingWriter(lambda: redactor or self._store.redactor(), self._keep)
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0

    def write(self, piece: bytes) -> None:
        self._writer.write(piece)

    def finish(self) -> tuple[str, int]:
        """Returns the text for the record, and the number of bytes that the cap dropped."""
        self._writer.finish()
        if self._total <= 2 * self._half:
            return self._store.redact((self._head + self._tail).decode()), 0
        head, tail = self._head.decode(errors="ignore"), self._tail.decode(errors="ignore")
        dropped = self._total - len(head.encode()) - len(tail.encode())
        return self._store.redact(f"{end_line(head)}[{dropped} bytes are dropped here]\n{tail}"), dropped

    def _keep(self, text: str) -> None:
        self._tap(text)
        data, room = text.encode(), self._half - len(self._head)
        self._total += len(data)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: max(len(self._tail) - self._half, 0)]


def record_and_cut(call: Call, started: float, code: int, stdout: str, stderr: str) -> tuple[str, str]:
    """Writes the record of two redacted streams, and returns them as the model should see them."""
    fields = {
        "format": RECORD_FORMAT,
        "stdout": stdout,
        "stderr": stderr,
        "exit_code": code,
        "started_at": _timestamp(started),
        "ended_at": _timestamp(call.host.clock.now()),
    }
    try:
        record = _new_folder(call) + "/output.json"
        _write_private(os.path.join(call.host.home, record), json.dumps(fields, ensure_ascii=False) + "\n")
    except OSError as error:
        raise TaiError(f"it ended with code {code}, but its output cannot be recorded: {error}") from error
    return spill_cut(stdout, "stdout", record), spill_cut(stderr, "stderr", record)


def spill_result(call: Call, text: str) -> str:
    """Returns a tool's result, redacted. A long one is recorded and cut as a command's stdout is."""
    text = call.agent.store.redact(well_formed(text))
    if len(text.encode()) <= HEAD_BYTES + TAIL_BYTES:
        return text
    return record_and_cut(call, call.host.clock.now(), 0, text, "")[0]


def read_tool_output(call: Call, args: Args) -> str:
    address, ours = spill_address(args["address"]), spill_segment(call.agent.id)
    if address.agent_id != ours:
        raise TaiError(f"that capture belongs to agent {address.agent_id!r}; {ours!r} can read only its own")
    text = _read_stream(os.path.join(call.host.home, address.record), address.stream)
    # A secret may have been stored since, and the edge of a page could cut it in two.
    return envelope(0, *spill_page(call.agent.store.redact(text), args["address"]))


def _read_stream(path: str, stream: str) -> str:
    if "\0" in path:
        raise TaiError(f"no capture record can be read at {path!r}: the path holds a NUL character")
    require_regular(path)
    try:
        with naming(path), open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise TaiError(f"no capture record can be read: {error}") from error
    try:
        record = load_json(data.decode())
    except (TaiError, UnicodeError) as error:
        raise TaiError(f"{path!r} is not a capture record: {error}") from error
    if not isinstance(record, dict) or not isinstance(record.get(stream), str):
        raise TaiError(f"{path!r} is not a capture record: it has no {stream}")
    if (version := json.dumps(record.get("format", RECORD_FORMAT))) != str(RECORD_FORMAT):
        raise TaiError(f"{path!r} has format {version}, and this tai knows only {RECORD_FORMAT}")
    return well_formed(record[stream])


def _new_folder(call: Call) -> str:
    """Makes a folder that no other capture has, even if the call's id or the call itself repeats."""
    parent = ""
    for segment in ("steps", spill_segment(call.agent.id), f"{call.step:03d}", "tools"):
        parent += segment + "/"
        with suppress(FileExistsError):
            os.mkdir(os.path.join(call.host.home, parent), 0o700)
    first = folder = parent + spill_segment(call.agent.store.redact(call.id))
    numbers = itertools.count(2)
    while True:
        try:
            os.mkdir(os.path.join(call.host.home, folder), 0o700)
            return folder
        except FileExistsError:
            folder = f"{first}+{next(numbers)}"


def _write_private(path: str, text: str) -> None:
    staged = path + ".tmp"
    with naming(staged), open(staged, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text.encode())
    os.rename(staged, path)


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


TOOLS = [
    Tool(
        "read_tool_output",
        "Read the part of an earlier result that was cut, a page at a time, without running anything again.",
        read_tool_output,
        required={"address": param("string", "Copied from the marker of the cut, or from the last page.")},
        tags=["output", "page"],
        core=True,
    ),
]
