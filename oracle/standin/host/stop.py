"""Ends an agent that runs on another thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

__all__ = ["Stopped"]


class Stopped(BaseException):
    """Unwinds a stopped agent. Like KeyboardInterrupt, it is no failure for a handler to catch."""


class Stop:
    def __init__(self) -> None:
        self.requested = False
        self._callbacks: list[Callable[[], None]] = []
        self._lock = threading.RLock()

    def request(self) -> None:
        with self._lock:
            self.requested = True
            for callback in self._callbacks:
                callback()

    def check(self) -> None:
        if self.requested:
            raise Stopped

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Has a request wait while the block starts something and says how to end it.

        The program may exit as soon as a request returns, so nothing may run that the request has not seen.
        """
        with self._lock:
            self.check()
            yield

    @contextmanager
    def calling(self, callback: Callable[[], None]) -> Iterator[None]:
        """Has a request call back, on its own thread, while the block runs. Raises if one came before."""
        with self.deferred():
            self._callbacks.append(callback)
        try:
            yield
        finally:
            with self._lock:
                self._callbacks.remove(callback)
