"""Shows the user what a tool is doing, if the host has a board."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from standin.agent.tool import Call
from standin.text.live import LiveStream, file_diff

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


def show_change(call: Call, path: str, old: bytes, new: bytes) -> None:
    """Shows what a change would do to a file."""
    if call.host.board is None or call.host.unattended:
        return
    redact = call.agent.store.redact
    if can_diff(old, new):
        before, after = (redact(content.decode(errors="replace")) for content in (old, new))
        call.host.board.diff(file_diff(redact(path), before, after))
    else:
        call.host.board.diff(f"[{redact(path)} is too large to compare, or is not text]")


def can_diff(old: bytes, new: bytes) -> bool:
    return max(len(old), len(new)) <= MAX_SHOWN_BYTES and b"\0" not in old + new
