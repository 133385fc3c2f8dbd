"""Line coverage of the reference's own files."""

from __future__ import annotations

import dis
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any

_monitoring: Any = getattr(sys, "monitoring", None)

Tracer = Callable[[FrameType, str, Any], Any]


class _File:
    def __init__(self, module: CodeType) -> None:
        self.lines: set[int] = set()
        self.functions: list[dict[str, Any]] = []
        # The lines of the code objects that begin on each line, for as long as some are missing.
        self.pending: dict[int, set[int]] = {}
        self._add(module, "")
        self.functions.sort(key=lambda function: function["first"])
        self.missing = set(self.lines)

        def trace(frame: FrameType, event: str, arg: Any, discard: Any = self.missing.discard) -> Tracer:
            discard(frame.f_lineno)
            return trace

        self.trace: Tracer = trace

    def _add(self, code: CodeType, name: str) -> set[int]:
        """Returns the lines of the code and of all that is nested in it."""
        own = {line for _, line in dis.findlinestarts(code) if line}
        self.lines |= own
        self.pending.setdefault(code.co_firstlineno, set()).update(own)
        span = set(own)
        for inner in code.co_consts:
            # __annotate__ runs only if someone asks for the annotations.
            if isinstance(inner, CodeType) and inner.co_name != "__annotate__":
                anonymous = inner.co_name.startswith("<")
                inner_name = name if anonymous else f"{name}.{inner.co_name}".lstrip(".")
                lines = self._add(inner, inner_name)
                span |= lines
                if not anonymous and inner.co_flags & CO_OPTIMIZED:  # a class body is not
                    first = inner.co_firstlineno
                    self.functions.append({"name": inner_name, "first": first, "last": max({first, *lines})})
        return span


class Coverage:
    """A line costs nothing once it is reached, or before Python 3.12, once its whole function is."""

    def __init__(self) -> None:
        self._files: dict[str, _File] = {}

    def add_file(self, path: str, code: CodeType) -> None:
        self._files[path] = _File(code)

    def start(self) -> None:
        if _monitoring is None:
            threading.settrace(self._on_call)
            sys.settrace(self._on_call)
            return
        # Not the id meant for coverage tools: the reference may run one.
        tool = next(tool for tool in (4, 3, 2, 1) if _monitoring.get_tool(tool) is None)
        _monitoring.use_tool_id(tool, "taidiff")
        _monitoring.register_callback(tool, _monitoring.events.LINE, self._on_line)
        _monitoring.set_events(tool, _monitoring.events.LINE)

    def kept_on(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """Passes requests through. Python drops a trace function that overflows the stack."""
        for line in lines:
            if _monitoring is None and sys.gettrace() is None:
                sys.settrace(self._on_call)
            yield line

    def reached(self) -> dict[str, list[int]]:
        return {path: sorted(file.lines - file.missing) for path, file in sorted(self._files.items())}

    def merge(self, reached: dict[str, list[int]]) -> None:
        for path, lines in reached.items():
            if path in self._files:
                self._files[path].missing.difference_update(lines)

    def report(self) -> dict[str, object]:
        files = {}
        for path, reached in self.reached().items():
            file = self._files[path]
            files[path] = {"lines": sorted(file.lines), "reached": reached, "functions": file.functions}
        return {"files": files}

    def _on_line(self, code: CodeType, line: int) -> object:
        file = self._files.get(code.co_filename)
        if file is not None:
            file.missing.discard(line)
        return _monitoring.DISABLE

    def _on_call(self, frame: FrameType, event: str, arg: Any) -> Tracer | None:
        code = frame.f_code
        file = self._files.get(code.co_filename)
        if file is None or code.co_firstlineno not in file.pending:
            return None
        if file.missing.isdisjoint(file.pending.get(code.co_firstlineno, ())):
            file.pending.pop(code.co_firstlineno, None)
            return None
        return file.trace
