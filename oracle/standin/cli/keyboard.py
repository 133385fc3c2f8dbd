"""What the user types at a terminal."""

import os
import select
import sys
import termios
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

TERMINAL_LINE_BYTES = 4095  # Linux drops what is typed past this.
PASTE_GAP = 0.2  # Input that follows a line's end this soon belongs to the same paste.

_LOCAL_MODES, _KEYS = 3, 6  # places in the list that tcgetattr returns


def discard_input() -> None:
    """Drops what was typed and is not read yet."""
    with suppress(termios.error):  # A terminal that is gone has no input.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def read_line() -> bytes:
    """Takes nothing past the end of the line, which may be meant for another reader."""
    line = b""
    while not line.endswith(b"\n") and (key := _read_key()):
        line += key
    return line


@contextmanager
def keys_unseen() -> Iterator[Callable[[], bytes]]:
    """Drops what was typed ahead, turns off the echo and the terminal's editing, and yields how to read."""
    usual, quiet = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    quiet[_LOCAL_MODES] &= ~(termios.ECHO | termios.ICANON)
    quiet[_KEYS][termios.VMIN], quiet[_KEYS][termios.VTIME] = 1, 0
    try:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, quiet)
        yield partial(_read_unseen, usual[_KEYS])
    finally:
        with suppress(termios.error):  # It may be gone.
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, usual)


def _read_unseen(keys: list[Any]) -> bytes:
    """Reads up to a line's end that nothing follows at once. The terminal's editing would cut a long line."""
    done, line = b"", b""
    while key := _read_key():
        if key == keys[termios.VEOF]:
            return done + line
        if key in (keys[termios.VERASE], b"\b"):
            line = line.decode(errors="surrogateescape")[:-1].encode(errors="surrogateescape")
        elif key == keys[termios.VWERASE]:
            line = line[: line.rstrip(b" ").rfind(b" ") + 1]
        elif key == keys[termios.VKILL]:
            line = b""
        elif key != b"\n":
            line += key
        else:
            done, line = done + line + key, b""
            if not select.select([sys.stdin], [], [], PASTE_GAP)[0]:
                return done
    return b""


def _read_key() -> bytes:
    try:
        return os.read(sys.stdin.fileno(), 1)
    except OSError:  # The terminal is gone.
        return b""
