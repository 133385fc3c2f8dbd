"""A forked process that answers requests with the methods of one object."""

from __future__ import annotations

import json
import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

from .. import replies
from ..faults import WorkerError, log_traceback
from ..guard import Guard
from ..pipes import leave


class Fork:
    """A sealed fork has no file or connection but its standard streams, and can open none."""

    def __init__(self, guard: Guard, make_server: Callable[[], object], *, sealed: bool = False) -> None:
        requests, replies = os.pipe(), os.pipe()
        self._pid = guard.fork()
        if self._pid == 0:
            os.close(requests[1])
            os.close(replies[0])
            _serve(make_server, os.fdopen(requests[0], "rb"), os.fdopen(replies[1], "wb"), sealed)
        os.close(requests[0])
        os.close(replies[1])
        self._requests = os.fdopen(requests[1], "wb")
        self._replies = os.fdopen(replies[0], "rb")

    def ask(self, line: bytes) -> bytes:
        with suppress(BrokenPipeError):
            self._requests.write(line)
            self._requests.flush()
        reply = self._replies.readline()
        return reply[:-1] if reply.endswith(b"\n") else replies.failure(WorkerError("it crashed")).encode()

    def end(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        self._replies.close()
        with suppress(BrokenPipeError):
            self._requests.close()


def _serve(make_server: Callable[[], object], requests: IO[bytes], out: IO[bytes], sealed: bool) -> NoReturn:
    try:
        if sealed:
            _seal({0, 1, 2, requests.fileno(), out.fileno()})
        server = make_server()
        for line in requests:
            request = json.loads(line)
            result = getattr(server, request["fn"].removeprefix("$"))(*request["args"])
            out.write(b'"ok":%b\n' % json.dumps(result, separators=(",", ":")).encode())
            out.flush()
    except BaseException as error:
        log_traceback(error)
    leave(0)


def _seal(kept: set[int]) -> None:
    for fd in set(map(int, os.listdir("/dev/fd"))) - kept:
        with suppress(OSError):  # One of them was the listing's own.
            os.close(fd)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
