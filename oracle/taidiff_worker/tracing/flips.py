"""Runs a call many times, each with one flip: a test comes out the other way, or a call does nothing.

A flip that makes the reference give the port's answer tells where the port goes wrong.
A flip can also get past the check before an effect. So flips run in a sealed fork, and a flipped run stops at
a call site that no input has reached, and at the audit event of an effect.
"""

from __future__ import annotations

import builtins
import operator
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from types import BuiltinFunctionType
from typing import Any

from ..guard import Guard
from ..session import Session
from .clock import READERS
from .probes import NO, YES, Stopped, called, hits
from .rewrite import PROBE_PREFIX

# The runs of one input end at either of these.
_MAX_RUNS, _MAX_HITS = 200, 50_000
# A flipped run may be an endless loop. It stops at so many times the first run's hits, and so many more.
_MAX_GROWTH, _SPARE_HITS = 4, 1000
# After this time for one input the process ends, even within C code.
_MAX_SECONDS = 0.5
# A flip that can happen only so often in a call is also tried at each of those times alone.
_MAX_TURNS = 4
_MAX_REPLY_BYTES = 1 << 16

# A call does nothing if it gives back the value that it was to work on.
_VALUES = (str, bytes, int, float, list, tuple)
# These functions read the clock or their caller's frame. Their calls stay as they are in a trace.
_UNFLIPPED = frozenset(
    (*READERS, "sleep", "now", "utcnow", "locals", "globals", "vars", "dir", "eval", "exec")
)
# The audit events of effects that need no open file.
_EFFECTS = ("os.", "signal.", "ctypes.", "resource.", "syslog.")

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
    """Takes over the process's probes of tests and calls.

    A flip is named by its site, plus YES or NO for the outcome that a test loses.
    """

    def __init__(self, session: Session, guard: Guard, request: Callable[[str], bytes]) -> None:
        self._serve = partial(session.serve, guard=guard)
        self._request = request
        self._flip = 0  # of the current run; the first run has none
        self._turns = range(0)  # the times at which it happens
        self._met: Counter[int] = Counter()
        self._has_flipped = False
        self._max_hits = 0  # of a flipped run
        self._traced_callee = vars(builtins)[PROBE_PREFIX + "callee"]
        probes: dict[str, object] = {name: partial(self._compare, test) for name, test in _TESTS.items()}
        probes.update(truth=self._truth, callee=self._callee)
        vars(builtins).update({PROBE_PREFIX + name: probe for name, probe in probes.items()})
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        sys.addaudithook(self._stop_effects)

    def flip(self, text: str) -> list[tuple[str, list[int]]]:
        """Returns the other replies that flips lead to, each with those flips."""
        flips_by_reply: dict[bytes, list[int]] = {}

        def finish(reply: bytes) -> None:
            self._has_flipped = False
            flips_by_reply.setdefault(reply, []).append(self._flip)

        signal.setitimer(signal.ITIMER_REAL, _MAX_SECONDS)
        self._serve(self._requests(text), finish)
        signal.setitimer(signal.ITIMER_REAL, 0)
        changed = list(flips_by_reply.items())[1:]
        return [(reply.decode(), flips) for reply, flips in changed if len(reply) < _MAX_REPLY_BYTES]

    def _requests(self, text: str) -> Iterator[bytes]:
        """The first run shows which flips can happen in the call."""
        self._flip = 0
        self._met.clear()
        yield self._request(text)
        spent = len(hits)
        self._max_hits = _MAX_GROWTH * spent + _SPARE_HITS
        for trial in _trials(self._met)[:_MAX_RUNS]:
            if spent > _MAX_HITS:
                break
            self._flip, self._turns = trial
            self._met.clear()
            yield self._request(text)
            spent += len(hits)

    def _flips(self, flip: int) -> bool:
        if self._has_flipped and len(hits) > self._max_hits:
            raise Stopped
        turn = self._met[flip]
        self._met[flip] = turn + 1
        if flip != self._flip or turn not in self._turns:
            return False
        self._has_flipped = True
        return True

    def _truth(self, site: int, value: object) -> object:
        return not value if self._flips(site + (YES if value else NO)) else value

    def _compare(self, test: Callable[[Any, Any], Any], site: int, a: Any, b: Any, *_: bool) -> object:
        result = test(a, b)
        return self._truth(site, result) if type(result) is bool else result

    def _callee(self, site: int, function: Any) -> Any:
        if self._has_flipped and site not in called:
            raise Stopped
        called.add(site)
        if type(function) is BuiltinFunctionType and function.__name__ in _UNFLIPPED:
            return self._traced_callee(site, function)
        return function if isinstance(function, type) else partial(self._call, site, function)

    def _call(self, site: int, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if type(result) in _VALUES:
            owner = getattr(function, "__self__", None)
            for given in [owner] if type(owner) is type(result) else reversed(args):
                if type(given) is type(result) and given != result:
                    return given if self._flips(site + YES) else result
        return result

    def _stop_effects(self, event: str, _: object) -> None:
        if self._has_flipped and event.startswith(_EFFECTS):
            raise Stopped


def _trials(met: Counter[int]) -> list[tuple[int, range]]:
    """Each flip with its turns. Those have an end, so that a flipped loop has one."""
    trials = [(flip, range(2 * count)) for flip, count in met.items()]
    for flip, count in met.items():
        if count <= _MAX_TURNS:
            trials += [(flip, range(turn, turn + 1)) for turn in range(count) if count > 1]
    return trials
