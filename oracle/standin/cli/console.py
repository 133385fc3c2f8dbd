"""The user, on the standard streams."""

import os
import sys
import termios
import threading

from standin.text.unicode import printable


class Console:
    """Only answers go to stdout: as they arrive on a terminal, and otherwise whole and unchanged."""

    def __init__(self) -> None:
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # it was closed at the start
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        self.interactive = sys.stdin.isatty()
        self._live = sys.stdout.isatty()
        self._shown = ""  # what has been streamed since the last line of our own
        self._held: list[str] | None = None  # what other agents show while a line here is unfinished
        self._lock = threading.RLock()

    def note(self, text: str) -> None:
        self._end_stream()
        print(printable(text), file=sys.stderr, flush=True)

    def stream(self, text: str) -> None:
        if self._live and text:
            self._hold()
            self._shown += text
            print(printable(text), end="", flush=True)

    def show(self, text: str) -> None:
        """Serves a LaneBoard. Output waits for the end of a question or of streamed text."""
        with self._lock:
            if self._held is None:
                print(text, file=sys.stderr, flush=True)
            else:
                self._held.append(text)

    def ask(self, question: str) -> str | None:
        if not self.interactive:
            return None
        self._end_stream()
        self._hold()
        print(printable(question), end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.buffer.readline()
        if not line.endswith(b"\n"):
            print(file=sys.stderr, flush=True)
        self._release()
        return line.decode(errors="replace").removesuffix("\n") if line else None

    def ask_unseen(self, question: str) -> str | None:
        if not self.interactive:
            return None
        usual, quiet = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
        quiet[3] = quiet[3] & ~termios.ECHO | termios.ECHONL
        termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
        try:
            return self.ask(question)
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, usual)

    def answer(self, text: str) -> None:
        if self._end_stream() != text:
            # What sys.stdout could not write, it would try again at exit.
            with open(sys.stdout.fileno(), "wb", closefd=False) as out:
                out.write((printable(text) if self._live else text).encode() + b"\n")

    def _end_stream(self) -> str | None:
        shown, self._shown = self._shown, ""
        if shown:
            print(flush=True)
            self._release()
        return shown or None

    def _hold(self) -> None:
        with self._lock:
            self._held = self._held or []

    def _release(self) -> None:
        with self._lock:
            held, self._held = self._held or [], None
            for text in held:
                self.show(text)
