"""Where the user watches commands and changes. Each agent has a lane."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from standin.text.screen import settle_line
from standin.text.unicode import printable

__all__ = ["LaneBoard"]

HEAD_LINES = 200
TAIL_LINES = 20


@dataclass(frozen=True)
class LaneBoard:
    """Both functions get text that cannot drive a terminal, and may be called from any thread."""

    show_output: Callable[[str], None]
    show_diff: Callable[[str], None]

    def lane(self, label: str, redact: Callable[[str], str]) -> "Lane":
        """Opens a lane for one command. The user's own agent has no label."""
        return Lane(self, f"  {label} | " if label else "  | ", redact)

    def diff(self, text: str) -> None:
        if text:
            self.show_diff(printable(text))


class Lane:
    """Shows the first lines at once, and the last ones at the end."""

    def __init__(self, board: LaneBoard, prefix: str, redact: Callable[[str], str]) -> None:
        self._board = board
        self._prefix = prefix
        self._redact = redact
        self._count = 0
        self._tail: deque[str] = deque(maxlen=TAIL_LINES)

    def add(self, line: str) -> None:
        self._count += 1
        if self._count <= HEAD_LINES:
            self._show(line)
        else:
            self._tail.append(line)

    def close(self) -> None:
        if (skipped := self._count - HEAD_LINES - TAIL_LINES) > 0:
            self._show(f"[{skipped} not shown]")
        for line in self._tail:
            self._show(line)

    def _show(self, line: str) -> None:
        # Taking a colour out of the middle of a value makes the value whole, so this redacts again.
        self._board.show_output(printable(self._prefix + self._redact(settle_line(line))))
