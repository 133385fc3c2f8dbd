"""Runs commands in the workspace."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from functools import partial

from standin.host.host import Host
from standin.host.stop import Stop

Sink = Callable[[bytes], None]


class Shell:
    def __init__(self, host: Host) -> None:
        self._workspace = host.workspace
        self._env = {name: value for name, value in sorted(host.env.items()) if name != "OPENAI_API_KEY"}

    def run(
        self,
        command: str,
        env: Mapping[str, str],
        timeout: float,
        stdout: Sink,
        stderr: Sink,
        stop: Stop,
        typed: str = "",
        grace: float = 0,
    ) -> int | None:
        """Returns the exit code once the command has ended and its streams are closed.

        env adds to its environment. After timeout real seconds its whole process group is killed, and the
        result is None. A stop kills the group too. Its only input is typed, a line that fits in a pipe.
        With a grace the group gets SIGTERM, and that many seconds to end, before it is killed.
        """
        deadline = time.monotonic() + timeout
        with contextlib.ExitStack() as stack:
            with stop.deferred():
                process = stack.enter_context(self._start(command, env, reads=bool(typed)))
                stack.callback(_kill, process, grace)
                stack.enter_context(stop.calling(partial(_kill, process, grace)))
            if process.stdin:
                with contextlib.suppress(BrokenPipeError), process.stdin:
                    process.stdin.write(typed.encode() + b"\n")
            with contextlib.suppress(subprocess.TimeoutExpired):
                if _drain(process, stdout, stderr, deadline):
                    code = process.wait(deadline - time.monotonic())
                    return code if code >= 0 else 128 - code
            return None

    def _start(self, command: str, env: Mapping[str, str], *, reads: bool) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            ["/bin/sh", "-c", command],
            cwd=self._workspace,
            env={**self._env, **env},
            stdin=subprocess.PIPE if reads else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )


def _kill(process: "subprocess.Popen[bytes]", grace: float) -> None:
    if process.returncode is not None:
        return
    with contextlib.suppress(ProcessLookupError):
        if grace:
            os.killpg(process.pid, signal.SIGTERM)
            end = time.monotonic() + grace
            while time.monotonic() < end:
                time.sleep(0.01)
                process.poll()  # Until it is reaped, it keeps its group alive.
                os.killpg(process.pid, 0)
        os.killpg(process.pid, signal.SIGKILL)


def _drain(process: "subprocess.Popen[bytes]", stdout: Sink, stderr: Sink, deadline: float) -> bool:
    """Copies both streams, and tells whether they ended in time."""
    assert process.stdout and process.stderr
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)
        while selector.get_map():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            for key, _ in selector.select(left):
                if piece := os.read(key.fd, 1 << 16):
                    key.data(piece)
                else:
                    selector.unregister(key.fileobj)
    return True
