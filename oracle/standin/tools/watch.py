"""Shows the user what a tool is doing, if the host has a board."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from standin.agent.tool import Call
from standin.text.live import LiveStream, file_diff
from standin.tools.paths import full_path

MAX_SHOWN_BYTES = 1 << 20

Tap = Callable[[str], None]


@contextmanager
def watched(call: Call) -> Iterator[tuple[Tap, Tap]]:
    """Yields where to send a command's stdout and stderr. Scheduled jobs are not shown."""
    host = call.host
    if host.board is None or (host.origin or host).unattended:
        yield (lambda text: None, lambda text: None)
        return
    lane = host.board.lane(call.agent.id if host.unattended else "", call.agent.store.redact)
    out, err = LiveStream(lane.add), LiveStream(lane.add)
    yield out.write, err.write
    out.flush()
    err.flush()
    lane.close()


def show_change(call: Call, path: str, change: Callable[[bytes], bytes]) -> None:
    """Shows what a change would do to a file, which counts as empty if it is missing."""
    if call.host.board is None or call.host.unattended:
        return
    full = full_path(call, path)
    old = b""
    if os.path.exists(full):
        if not os.path.isfile(full) or os.path.getsize(full) > MAX_SHOWN_BYTES:
            return
        try:
            with open(full, "rb") as file:
                old = file.read(MAX_SHOWN_BYTES)
        except OSError:
            return
    new = change(old)
    if len(new) <= MAX_SHOWN_BYTES and b"\0" not in old + new:
        texts = [path, old.decode(errors="replace"), new.decode(errors="replace")]
        call.host.board.diff(file_diff(*call.agent.store.redact(texts)))
