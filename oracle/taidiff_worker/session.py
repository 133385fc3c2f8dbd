"""One process's view of the reference: loads it under the guard, and knows the runner's own calls."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from .binding import bind
from .calls import Function, serve
from .config import Config
from .decode import use_classes
from .faults import Unbound, WorkerError, log_traceback, summary_of
from .guard import Guard
from .imports import standard_imports
from .instances import Classes
from .objects import run_sequence
from .reference import Reference

if TYPE_CHECKING:
    from .coverage import Coverage

PROTOCOL_VERSION = "1"


class Session:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.reference = Reference(config)
        use_classes(Classes(self.reference))
        self.reports = ["yielded"]  # what the worker tells of a call, beyond its result
        self.coverage: Coverage | None = None
        self._versions = {"python": sys.version.split()[0], "sqlite": _sqlite_version()}
        if config.cover:
            with standard_imports():
                from . import coverage
            self.coverage = coverage.Coverage()
            self.reference.sources.on_load = self.coverage.add_file

    def load(self, guard: Guard) -> None:
        """Executes the reference. Raises WorkerError, or GuardRefusal even if the module caught it."""
        guard.install()
        if self.coverage is not None:
            self.coverage.start()
        try:
            self.reference.load()
        except BaseException as error:
            log_traceback(error)
            if not guard.refusals:
                cure = ""
                if isinstance(error, SystemExit):
                    cure = '. Put its program under `if __name__ == "__main__":`'
                raise WorkerError(
                    f"importing {self.config.module} raised {summary_of(error)}{cure}"
                ) from None
        if guard.refusals:
            raise guard.take()

    def serve(self, lines: Iterable[bytes], send: Callable[[bytes], None], guard: Guard) -> None:
        if self.coverage is not None:
            lines = self.coverage.kept_on(lines)
        serve(lines, send, partial(self._find, guard), self.reference, guard)

    def hello(self, version: object = PROTOCOL_VERSION) -> dict[str, object]:
        if version != PROTOCOL_VERSION:
            raise WorkerError(f"protocol version {version!r} was asked for, and this is {PROTOCOL_VERSION!r}")
        return {**self._versions, "reports": self.reports, "files": sorted(self.reference.sources.own)}

    def report_coverage(self) -> dict[str, object]:
        if self.coverage is None:
            raise Unbound("the worker was started without cover")
        return self.coverage.report()

    def _find(self, guard: Guard, name: str) -> Function:
        if not name.startswith("$"):
            return bind(self.reference, name).call
        if name == "$conversation" and self.config.conversations:
            return bind(self.reference, "adapter:conversation").call
        own: dict[str, Function] = {
            "$hello": self.hello,
            "$coverage": self.report_coverage,
            "$describe": self._describe,
            "$names": partial(self._names, guard),
            "$outline": partial(self._outline, guard),
            "$survey": partial(self._survey, guard),
            "$object": self._object,
        }
        if name not in own:
            raise Unbound(f"this worker does not answer {name}")
        return own[name]

    def _describe(self, names: list[str]) -> list[dict[str, Any]]:
        with standard_imports():
            from .describe import describe
        return describe(self.reference, names)

    def _object(self, name: str, case: dict[str, Any]) -> object:
        return run_sequence(bind(self.reference, name).call, case)

    def _names(self, guard: Guard) -> list[str]:
        with standard_imports():
            from .names import list_names
        return list_names(self.reference, guard).names

    def _outline(self, guard: Guard, bindings: list[str]) -> list[dict[str, Any]]:
        with standard_imports():
            from .outline import outline
        return outline(self.reference, guard, bindings)

    def _survey(self, guard: Guard, chosen: list[str]) -> dict[str, Any]:
        with standard_imports():
            from .survey import survey
        return survey(self.reference, guard, chosen)


def _sqlite_version() -> str:
    try:
        with standard_imports():
            from _sqlite3 import sqlite_version
    except ImportError:
        return ""
    return str(sqlite_version)
