"""A server's process, which cannot outlive this one."""

import contextlib
import os
import queue
import subprocess
import threading
from collections.abc import Callable, Mapping
from typing import IO

from standin.text.redact import RedactingWriter, Redactor

GRACE_SECONDS = 1
STDERR_BYTES = 2000

# Leads the server's process group, and kills it when its input closes: even if the agent itself is killed.
_LEADER = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
# The shell finds the program on the server's own PATH, and says so if it cannot.
_LAUNCHER = ["/bin/sh", "-c", 'exec "$@"', "sh"]


class Process:
    """Whoever reads stdout closes it."""

    def __init__(
        self, argv: list[str], env: Mapping[str, str], folder: str, redactor: Callable[[], Redactor]
    ) -> None:
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        self._leader = subprocess.Popen(_LEADER, stdin=pipe, stdout=null, stderr=null, process_group=0)
        try:
            self._server = subprocess.Popen(
                [*_LAUNCHER, *argv],
                cwd=folder,
                env=env,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                process_group=self._leader.pid,
            )
        except OSError:
            self._leader.communicate()
            raise
        assert self._server.stdout
        self.stdout = self._server.stdout
        self._tail = b""
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._listener = threading.Thread(
            target=self._listen, args=[self._server.stderr, redactor], daemon=True
        )
        self._reaper = threading.Thread(target=self._reap, daemon=True)
        self._listener.start()
        self._reaper.start()
        threading.Thread(target=self._feed, args=[self._server.stdin], daemon=True).start()

    def send(self, line: bytes) -> None:
        """Never waits, and never fails: a server that does not read is found out by its silence."""
        self._outbox.put(line)

    def kill(self) -> None:
        self._server.kill()

    def stop(self) -> tuple[int, str]:
        """Closes the input, then terminates, then kills. Returns the exit code and the end of stderr."""
        self._outbox.put(None)
        for send_signal in (self._server.terminate, self._server.kill):
            self._reaper.join(GRACE_SECONDS)
            send_signal()
        self._reaper.join()
        self._listener.join(GRACE_SECONDS)  # a process that left the group could hold stderr for ever
        code = self._server.returncode
        return code if code >= 0 else 128 - code, self._tail.decode(errors="replace").strip()

    def _reap(self) -> None:
        self._server.wait()
        self._leader.communicate()

    def _feed(self, stdin: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin:
            while (line := self._outbox.get()) is not None:
                stdin.write(line)
                stdin.flush()

    def _listen(self, stderr: IO[bytes], redactor: Callable[[], Redactor]) -> None:
        writer = RedactingWriter(redactor, self._keep)
        with stderr:
            while piece := os.read(stderr.fileno(), 1 << 16):
                writer.write(piece)
        writer.finish()

    def _keep(self, text: str) -> None:
        self._tail = (self._tail + text.encode())[-STDERR_BYTES:]
