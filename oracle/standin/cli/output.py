"""All that tai writes to its two streams."""

import os
import signal
import sys
import threading


class Output:
    """Writes past the buffers of sys, which would try again at exit what they could not write."""

    def __init__(self) -> None:
        self.failure: OSError | None = None  # of stdout
        self.reader_gone = False

    def print(self, text: str) -> None:
        """Writes a result to stdout. If that fails, so does the program in the end."""
        self.failure = self._write(sys.stdout.fileno(), text) or self.failure

    def tell(self, text: str) -> bool:
        """Writes to stderr, and tells whether it could. The work does not depend on it."""
        return self._write(sys.stderr.fileno(), text) is None

    def _write(self, descriptor: int, text: str) -> OSError | None:
        data = memoryview(text.encode())
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        except OSError as error:
            if isinstance(error, BrokenPipeError) and not self.reader_gone:
                self.reader_gone = True
                # The program ends as it does at Ctrl-C, whichever thread this is.
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            return error
        return None
