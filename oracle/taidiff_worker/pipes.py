"""The protocol's two pipes, moved to where nothing of the user's can reach them by accident."""

from __future__ import annotations

import fcntl
import io
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from os import _exit, write
from time import monotonic
from typing import NoReturn

# Above the numbers that scripts pick for themselves, and below the usual limit on open files.
_FIRST_PRIVATE_FD = 100
_BUFFER_SIZE = 1 << 16
# Seconds. Each write wakes the runner, which costs as much as ten small calls. After a crash or a hang the
# runner tries the unanswered calls alone, to blame the right one.
_MAX_HOLD = 0.01


class Pipes:
    def __init__(self) -> None:
        self._raw = io.FileIO(private_copy(0))
        self._replies = private_copy(1)
        self.requests = io.BufferedReader(self._raw, _BUFFER_SIZE)
        null = os.open(os.devnull, os.O_RDONLY)
        os.dup2(null, 0)
        os.close(null)
        offered = os.environ.pop("DIFFRUN_STDOUT_FD", "")
        self.reports_stdout = bool(offered)
        os.dup2(int(offered or 2), 1)
        if offered:
            os.close(int(offered))
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)
        os.register_at_fork(after_in_child=self._let_go)

    def send(self, data: bytes) -> None:
        _flush_stdout()  # The runner takes what a call printed as soon as it has the reply.
        done = write(self._replies, data)
        while done < len(data):
            done += write(self._replies, memoryview(data)[done:])

    def gathering(self, held: list[bytes]) -> Iterator[bytes]:
        """Yields each request. The replies put in `held` share a write while further requests are waiting."""
        begun: list[bytes] = []
        while chunk := self._raw.read(_BUFFER_SIZE):
            lines = io.BytesIO(chunk).readlines()  # quicker than split, and keeps the line ends
            rest = b"" if chunk.endswith(b"\n") else lines.pop()
            if lines:
                lines[0], begun = b"".join([*begun, lines[0]]), []
            begun.append(rest)
            due = monotonic() + _MAX_HOLD
            for line in lines:
                yield line
                if monotonic() > due:
                    self._send_all(held)
                    due = monotonic() + _MAX_HOLD
            self._send_all(held)
        if last := b"".join(begun):
            yield last
            self._send_all(held)

    def _send_all(self, held: list[bytes]) -> None:
        if held:
            self.send(b"".join(held))
            held.clear()

    def _let_go(self) -> None:
        """A forked process must neither answer requests nor keep the pipes open."""
        if self._replies >= 0:
            self._raw.close()
            os.close(self._replies)
            self._replies = -1


def private_copy(fd: int) -> int:
    return fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, _FIRST_PRIVATE_FD)


def _flush_stdout() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        with suppress(AttributeError, OSError, ValueError):  # The module may have replaced or closed it.
            stream.flush()  # type: ignore[union-attr]


def leave(status: int) -> NoReturn:
    """Exits without waiting for the reference's threads or running its exit handlers."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(BaseException):
            stream.flush()
    _exit(status)
