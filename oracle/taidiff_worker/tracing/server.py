"""Answers the search. The reference is imported once, and each suite gets a fork of that process.

$begin(name, ...)   Ends the last fork, and starts one for this function or class.
$trace(inputs)      Calls it. Each input is the text of {"args": ..., "kwargs": ...}. Gives their traces.
$hints(indexes)     Gives the hints of some inputs of the last $trace.
$statements()       Gives what Functions.statements does.
$flips(inputs)      Gives for each input the replies that its flips lead to, each with those flips, or null.
"""

from __future__ import annotations

import json
import os
import random
import resource
import shutil
import signal
import zlib
from array import array
from binascii import b2a_base64
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from inspect import getattr_static
from pathlib import Path
from types import FrameType
from typing import Any

from .. import replies
from ..binding import bind
from ..faults import WorkerError
from ..guard import Guard
from ..pipes import Pipes
from ..session import Session
from . import probes
from .clock import clock
from .flips import Flipper
from .fork import Fork
from .functions import Functions
from .hints import Hinter
from .rewrite import DETAILS, paired

_CPU_SECONDS = 1.0  # for one call, which can spend them in C where no step is counted
# A call may wait for so many ticks. A stall of the whole machine, however long, is only one.
_MAX_TICKS, _TICK_SECONDS = 10, 0.5
_MAX_SLEEP = 1.0  # The search sleeps in no time, but both sides would really wait.
_SPARE_MEMORY = 1 << 30
_MAX_REPLY_BYTES = 1 << 20
_MAX_EVENTS = 4000

# A call that ends in one of these says nothing about a port.
_UNUSABLE = (b"RecursionError", b"MemoryError", b"Untransportable", b"WorkerError")
_EMPTY = (b"null", b"false", b'""', b"[]", b"{}")
# A result's shape is which of these it holds.
_SHAPES = (b"null", b"true", b"false", b'""', b"[]", b"{}", b"\\u", b"\\n", b"[[", b",[", b",{")


def serve_search(session: Session, pipes: Pipes) -> None:
    config = session.config
    clock.install()
    guard = Guard(config.allow, [config.scratch, config.cache], server=None)
    session.load(guard)
    if config.adapter:
        with suppress(WorkerError):  # The comparison reports it.
            session.reference.adapter()
    loaded = set(_paths_in(config.scratch))
    fork: Fork | None = None
    for line in pipes.requests:
        request = json.loads(line)
        if request["fn"] == "$hello":
            body = replies.ok(session.hello()).encode()
        else:
            if request["fn"] == "$begin":
                if fork is not None:
                    fork.end()
                _remove_all_but(config.scratch, loaded)
                fork = Fork(guard, partial(_Tracer, session, guard))
            assert fork is not None
            body = fork.ask(line)
        pipes.send(b'{"id":%d,%b}\n' % (request["id"], body))
    if fork is not None:
        fork.end()


def _paths_in(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        yield from (os.path.join(parent, name) for name in folders + files)


def _remove_all_but(folder: str, kept: set[str]) -> None:
    """A suite's search must not depend on the files of the suites that came before it."""
    for path in sorted(set(_paths_in(folder)) - kept):
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            os.remove(path)


class _Folder:
    """The working folder, in which each call finds the suite's files and none of an earlier call's."""

    def __init__(self, files: list[list[str]]) -> None:
        self._files = files
        self._path = os.getcwd()
        self._names = os.listdir()
        self._kept = set(_paths_in(self._path))

    def reset(self) -> None:
        if self._files or os.listdir(self._path) != self._names:
            _remove_all_but(self._path, self._kept)
        for name, content in self._files:
            path = Path(self._path, name.replace("{home}", os.path.expanduser("~"), 1))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode("utf-8", "surrogateescape"))


def _packed(code: str, numbers: Any) -> str:
    return b2a_base64(array(code, numbers), newline=False).decode()


class _Tracer:
    def __init__(self, session: Session, guard: Guard) -> None:
        self._session = session
        self._guard = guard
        self._functions = Functions(session.reference.sources, session.config.cache)
        self._known: set[int] = set()
        self._known_returning: set[int] = set()  # the features of calls that returned something
        self._hinter = Hinter(random.Random(0), session.config.scratch)
        self._folder = _Folder([])
        self._opening = self._class = b""
        self._events: list[list[tuple[Any, ...]]] = []
        self._traces: list[list[object]] = []
        self._dead_ends: list[int] = []
        self._timed_out = ""
        self._ticks = 0
        self._flipping: Fork | None = None

    def begin(self, name: str, methods: list[str], files: list[list[str]], seed: int) -> None:
        random.seed(0)  # A fork is seeded anew.
        self._hinter = Hinter(random.Random(seed), self._session.config.scratch)
        self._folder = _Folder(files)
        self._opening = b'{"id":0,"fn":%b,' % json.dumps(name).encode()
        self._class = json.dumps(name).encode() if methods else b""
        _limit_memory()
        signal.signal(signal.SIGPROF, self._on_timer)
        signal.signal(signal.SIGALRM, self._on_timer)
        probes.install(self._functions)
        target = bind(self._session.reference, name).target
        self._functions.enter(target)
        for method in methods:
            self._functions.enter(getattr_static(target, method, None))

    def trace(self, inputs: list[str]) -> list[list[object]]:
        """A trace is the outcome, the features, and the count of each. The list ends at a time-out."""
        self._events, self._traces, self._dead_ends = [], [], []
        self._session.serve(self._requests(inputs), self._finish, self._guard)
        return self._traces

    def hints(self, indexes: list[int]) -> dict[str, object]:
        hints = []
        for index in indexes:
            known = self._known_returning if self._traces[index][0] == "returned" else self._known
            hints.append(self._hinter.hints(self._events[index], known, self._dead_ends[index]))
        return {"hints": hints, "reads_json": self._hinter.reads_json}

    def statements(self) -> list[tuple[int, str, int]]:
        return self._functions.statements(self._known)

    def flips(self, inputs: list[str]) -> list[object]:
        """A flip can get past any check, so a reference that is allowed effects gets none."""
        return [None if self._session.config.allow else self._flip(text) for text in inputs]

    def _flip(self, text: str) -> object:
        if self._flipping is None:
            flipper = partial(Flipper, self._session, self._guard, self._request)
            self._flipping = Fork(self._guard, flipper, sealed=True)
        answer = self._flipping.ask(json.dumps({"fn": "flip", "args": [text]}).encode() + b"\n")
        found = json.loads(b"{%b}" % answer).get("ok")
        if found is None:  # It crashed, or its time ran out.
            self._flipping.end()
            self._flipping = None
        return found

    def _requests(self, inputs: list[str]) -> Iterator[bytes]:
        self._timed_out = ""
        for text in inputs:
            if self._timed_out:
                return
            self._folder.reset()
            request = self._request(text)
            self._start_timers()
            yield request

    def _request(self, text: str) -> bytes:
        """Forgets the last call, and returns the request for the next."""
        for cache in self._functions.caches:
            cache.cache_clear()
        probes.hits.clear()
        probes.events.clear()
        clock.slept = 0
        if self._class:
            return b'{"id":0,"fn":"$object","args":[%b,%b],"kwargs":{}}\n' % (self._class, text.encode())
        return b"%b%b\n" % (self._opening, text[1:].encode())

    def _start_timers(self) -> None:
        self._ticks = 0
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS, _CPU_SECONDS / 10)
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)

    def _on_timer(self, number: int, frame: FrameType | None) -> None:
        """Stops the reference, but never within an import, a rewrite or the worker's own work."""
        files = []
        while frame is not None:
            files.append(frame.f_code.co_filename)
            frame = frame.f_back
        if self._functions.busy or "<frozen importlib._bootstrap>" in files:
            self._start_timers()
        elif number == signal.SIGALRM and self._ticks < _MAX_TICKS:
            self._ticks += 1
        elif not self._session.reference.sources.compiled.keys().isdisjoint(files):
            self._timed_out = "slow" if number == signal.SIGPROF else "waiting"
            raise probes.Stopped

    def _finish(self, reply: bytes) -> None:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
        hits, events = probes.hits, probes.events
        outcome, shape = self._outcome(reply.partition(b",")[2])
        counts = Counter(hits)
        last_statement = next((hit for hit in reversed(hits) if hit % DETAILS == 0), 0)
        counts[paired(last_statement, zlib.crc32(shape))] = 1
        dead_end = self._dead_end(counts, last_statement) if outcome in ("empty", "raised") else 0
        if dead_end:
            counts[paired(dead_end, next((hit for hit in reversed(hits) if hit % DETAILS), 0) // DETAILS)] = 1
        self._dead_ends.append(dead_end)
        self._known.update(counts)
        if outcome == "returned":
            self._known_returning.update(counts)
        half = _MAX_EVENTS // 2
        self._events.append(events[:half] + events[-half:] if len(events) > _MAX_EVENTS else events[:])
        self._traces.append([outcome, _packed("Q", counts), _packed("I", counts.values())])

    def _dead_end(self, features: Iterable[int], last_statement: int) -> int:
        """The first statement of a failed call that no call has yet run and then returned something, or 0.

        A port's mistake in such a statement cannot show until an input also passes the checks that follow it.
        """
        new = (f for f in features if f % DETAILS == 0 and f not in self._known_returning)
        first = next(new, last_statement)
        return 0 if first == last_statement else first

    def _outcome(self, body: bytes) -> tuple[str, bytes]:
        """Returns one of the outcomes that the runner's search.Outcome lists, and the shape of the result."""
        if self._timed_out:
            return self._timed_out, b""
        if len(probes.hits) > probes.MAX_HITS or clock.slept > _MAX_SLEEP or len(body) > _MAX_REPLY_BYTES:
            return "unusable", b""
        if body.startswith(b'"ok":'):
            is_empty = body[5:].rstrip(b"}\n") in _EMPTY or body.startswith(b'"ok":{}')
            return "empty" if is_empty else "returned", bytes(shape in body for shape in _SHAPES)
        kind = body.removeprefix(b'"error":{"type":"').partition(b'"')[0]
        if kind == b"GuardRefusal":
            return "refused", b""
        return "unusable" if kind in _UNUSABLE or not kind else "raised", kind


def _limit_memory() -> None:
    with suppress(OSError, ValueError), open("/proc/self/statm") as sizes:  # Only Linux has it.
        limit = int(sizes.read().split()[0]) * resource.getpagesize() + _SPARE_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
