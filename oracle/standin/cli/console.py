"""The user, on the standard streams."""

import os
import sys
import threading
from collections.abc import Callable

from standin.cli.keyboard import TERMINAL_LINE_BYTES, discard_input, keys_unseen, read_line
from standin.cli.output import Output
from standin.text.unicode import printable


class Console:
    """Only answers go to stdout: as they arrive on a terminal, and otherwise whole and unchanged."""

    def __init__(self) -> None:
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # it was closed at the start
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        self.output = Output()
        self.interactive = sys.stdin.isatty()
        self._live = sys.stdout.isatty()
        self._shown = ""  # what has been streamed since the last line of our own
        self._held: list[str] | None = None  # what other agents show while a line here is unfinished
        self._after_unseen = False  # the last question was for unseen text
        self._lock = threading.RLock()

    def note(self, text: str) -> None:
        self._end_stream()
        self.output.tell(printable(text) + "\n")

    def stream(self, text: str) -> None:
        if self._live and text:
            self._hold()
            self._shown += text
            self.output.print(printable(text))

    def show(self, text: str) -> None:
        """Serves a LaneBoard. Output waits for the end of a question or of streamed text."""
        with self._lock:
            if self._held is None:
                self.output.tell(text + "\n")
            else:
                self._held.append(text)

    def ask(self, question: str) -> str | None:
        """Takes only what is typed after the question, so that keys meant for another cannot answer."""
        return self._ask_line(question, discard_ahead=True)

    def prompt(self) -> str | None:
        """Keeps what was typed ahead, unless that could be the rest of a secret."""
        return self._ask_line(">", discard_ahead=self._after_unseen)

    def ask_unseen(self, question: str) -> str | None:
        """Takes text of any length, and all the lines of a paste."""
        if not self.interactive:
            return None
        self._after_unseen = True
        with keys_unseen() as read:
            typed = self._ask(question, read, unseen=True)
        return typed.rstrip(b"\n").decode(errors="replace") if typed else None

    def answer(self, text: str) -> None:
        if self._end_stream() != text:
            self.output.print((printable(text) if self._live else text) + "\n")

    def _ask_line(self, question: str, *, discard_ahead: bool) -> str | None:
        self._after_unseen = False
        while self.interactive:
            if discard_ahead:
                discard_input()
            line = self._ask(question, read_line, unseen=False)
            if len(answer := line.removesuffix(b"\n")) < TERMINAL_LINE_BYTES:
                return answer.decode(errors="replace") if line else None
            self.note(f"tai: a terminal cuts a line at {TERMINAL_LINE_BYTES} bytes, so that one was not used")
        return None

    def _ask(self, question: str, read: Callable[[], bytes], *, unseen: bool) -> bytes:
        """Reads nothing if the question cannot be shown."""
        self._end_stream()
        self._hold()
        typed = b""
        try:
            if self.output.tell(printable(question) + " "):
                typed = read()
        finally:
            if unseen or not typed.endswith(b"\n"):
                self.output.tell("\n")
            self._release()
        return typed

    def _end_stream(self) -> str | None:
        shown, self._shown = self._shown, ""
        if shown:
            self.output.print("\n")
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
