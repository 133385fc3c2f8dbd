"""Runs a call many times, each with one flip: a test comes out the other way, or a call does nothing.

A flip that makes the reference give the port's answer tells where the port goes wrong.
While flips run, these probes stand in for those of probes.py that watch tests and calls.
"""

from __future__ import annotations

import builtins
import operator
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from .probes import NO, YES, Stopped, hits
from .rewrite import PROBE_PREFIX

# The runs of one input end at any of these.
_MAX_RUNS, _MAX_HITS, _MAX_SECONDS = 200, 50_000, 0.2
# A flip that can happen only so often in a call is also tried at each of those times alone.
_MAX_TURNS = 4

# A call does nothing if it gives back the value that it was to work on.
_VALUES = (str, bytes, int, float, list, tuple)
# A flip can get past the check before an effect. These audit events are those that the guard lets through.
_EFFECTS = ("os.", "signal.", "ctypes.", "sqlite3.", "fcntl.", "resource.", "syslog.")

_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "equal": operator.eq,
    "unequal": operator.ne,
    "less": operator.lt,
    "at_most": operator.le,
    "greater": operator.gt,
    "at_least": operator.ge,
    "within": lambda a, b: a in b,
    "outside": lambda a, b: a not in b,
}


class Flipper:
    """A flip is named by its site, plus YES or NO for the outcome that a test loses."""

    def __init__(self) -> None:
        self.flip = 0  # of the current run; the first run has none
        self._turns = range(0)  # the times at which it happens
        self._met: Counter[int] = Counter()
        self.has_flipped = False  # Whoever runs the call clears it when the call ends.
        probes: dict[str, object] = {name: partial(self._compare, test) for name, test in _TESTS.items()}
        probes.update(truth=self._truth, callee=self._callee)
        self._probes = {PROBE_PREFIX + name: probe for name, probe in probes.items()}
        sys.addaudithook(self._stop_effects)

    def runs(self) -> Generator[None]:
        """Yields when the call is to be run. The first run shows which flips can happen in it."""
        usual = {name: vars(builtins)[name] for name in self._probes}
        vars(builtins).update(self._probes)
        deadline = time.monotonic() + _MAX_SECONDS
        try:
            self.flip = 0
            self._met.clear()
            yield
            spent = len(hits)
            for trial in _trials(self._met)[:_MAX_RUNS]:
                if spent > _MAX_HITS or time.monotonic() > deadline:
                    break
                self.flip, self._turns = trial
                self._met.clear()
                yield
                spent += len(hits)
        finally:
            vars(builtins).update(usual)

    def _flips(self, flip: int) -> bool:
        turn = self._met[flip]
        self._met[flip] = turn + 1
        if flip != self.flip or turn not in self._turns:
            return False
        self.has_flipped = True
        return True

    def _truth(self, site: int, value: object) -> object:
        return not value if self._flips(site + (YES if value else NO)) else value

    def _compare(self, test: Callable[[Any, Any], Any], site: int, a: Any, b: Any, *_: bool) -> object:
        result = test(a, b)
        return self._truth(site, result) if type(result) is bool else result

    def _callee(self, site: int, function: Any) -> Any:
        return function if isinstance(function, type) else partial(self._call, site, function)

    def _call(self, site: int, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        owner = getattr(function, "__self__", None)
        if self.has_flipped and type(owner).__module__ == "sqlite3":  # An open database has no audit event.
            raise Stopped
        result = function(*args, **kwargs)
        if type(result) in _VALUES:
            for given in (owner, *reversed(args)):
                if type(given) is type(result):
                    return given if given != result and self._flips(site + YES) else result
        return result

    def _stop_effects(self, event: str, _: object) -> None:
        if self.has_flipped and event.startswith(_EFFECTS):
            raise Stopped


def _trials(met: Counter[int]) -> list[tuple[int, range]]:
    """Each flip with its turns. Those have an end, so that a flipped loop has one."""
    trials = [(flip, range(2 * count)) for flip, count in met.items()]
    for flip, count in met.items():
        if count <= _MAX_TURNS:
            trials += [(flip, range(turn, turn + 1)) for turn in range(count) if count > 1]
    return trials
