"""Stands in for the clocks and the system's randomness, whose values would otherwise reach the hints."""

from __future__ import annotations

import datetime
import os
import random
import time
from collections.abc import Callable
from typing import Any

_EPOCH = 1_750_000_000.0
_TICK = 0.001


class Clock:
    """Its time passes only when it is read, or when the reference sleeps."""

    def __init__(self) -> None:
        self.slept = 0.0  # in the current call
        self._passed = 0.0

    def install(self) -> None:
        """Other clocks stay real in the standard library, since event loops and locks wait by them."""
        vars(time).update(time=self._time, time_ns=lambda: int(self._time() * 1e9))
        vars(os)["urandom"] = vars(random)["_urandom"] = random.Random(0).randbytes
        random.seed(0)

    def _time(self) -> float:
        self._passed += _TICK
        return _EPOCH + self._passed

    def sleep(self, _site: int, _function: object, seconds: float) -> None:
        time.sleep(min(seconds, 0))  # It refuses what the real call would.
        self.slept += seconds
        self._passed += seconds

    def read(self, _site: int, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Answers for one of READERS, or for datetime.now or utcnow."""
        name = function.__name__
        if name in ("localtime", "gmtime", "ctime"):
            return function(self._time() if not args or args[0] is None else args[0])
        if name == "strftime":
            return function(*args) if len(args) != 1 else function(args[0], time.localtime(self._time()))
        owner: Any = getattr(function, "__self__", None)
        if name == "now":
            return owner.fromtimestamp(self._time(), *args, **kwargs)
        if name == "utcnow":
            return owner.fromtimestamp(self._time(), datetime.UTC).replace(tzinfo=None)
        seconds = self._time() - _EPOCH
        return int(seconds * 1e9) if name.endswith("_ns") else seconds


# The functions of the module time that read a clock.
READERS = """monotonic monotonic_ns perf_counter perf_counter_ns process_time process_time_ns
    localtime gmtime ctime strftime""".split()  # noqa: SIM905

clock = Clock()
