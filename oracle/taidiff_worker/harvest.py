"""Runs inside the user's own Python process, and writes down its calls to some functions.

Each process appends JSON lines to a file of its own. A line is a call, or says why one was not written.
"""

from __future__ import annotations

import dis
import inspect
import json
import os
import sys
import threading
from collections.abc import Mapping
from enum import Enum
from types import CodeType, FrameType
from typing import Any

from .encode import SCALARS, encode
from .faults import Untransportable
from .shapes import Tagged, fields_of, simplify

_MAX_CALL_BYTES = 64 << 10
_MAX_DEPTH = 100
# Of one function in one process, only so many calls are looked at.
_MAX_CALLS = 20_000
# The tags of the values that a worker can read as arguments.
_ARGUMENT_TAGS = ("bytes", "date", "datetime", "decimal", "path", "time", "timedelta", "uuid")
_NO_DEFAULT = object()


def start(folder: str) -> None:
    """Begins to watch the functions that FOLDER/request.json lists."""
    with open(os.path.join(folder, "request.json"), encoding="utf-8") as file:
        request = json.load(file)
    watcher = _Watcher(folder, request["module"], request["functions"])
    watcher.write('{"started":true}')
    threading.setprofile(watcher.on_event)
    sys.setprofile(watcher.on_event)


class _Watcher:
    def __init__(self, folder: str, module: str, functions: list[dict[str, Any]]) -> None:
        self._folder = folder
        self._module = module
        self._wanted: dict[str, list[dict[str, Any]]] = {}
        for function in functions:
            self._wanted.setdefault(function["name"], []).append({**function, "calls": 0, "seen": set()})

    def write(self, line: str) -> None:
        """Nothing is kept open or buffered, since the program may fork, close every file, or be killed."""
        path = os.path.join(self._folder, f"{os.getpid()}.jsonl")
        file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        os.write(file, line.encode() + b"\n")
        os.close(file)

    def on_event(self, frame: FrameType, event: str, _: object) -> None:
        if event != "call" or frame.f_code.co_qualname not in self._wanted:
            return
        code = frame.f_code
        place = os.path.basename(code.co_filename), code.co_firstlineno
        for function in self._wanted[code.co_qualname]:
            if place == (function["file"], function["line"]) and not _is_resumed(frame):
                self._keep(function, frame)

    def _keep(self, function: dict[str, Any], frame: FrameType) -> None:
        function["calls"] += 1
        if function["calls"] > _MAX_CALLS:
            return
        suite = json.dumps(function["suite"])
        try:
            args, kwargs = _arguments(function, frame)
            writer = _Writer(self._module)
            call = f'"args":{encode(writer.value(args))},"kwargs":{encode(writer.value(kwargs))}'
            if len(call) > _MAX_CALL_BYTES:
                raise _too_large()
            line = f'{{"fn":{suite},{call}}}'
            if hash(line) in function["seen"]:
                return
            function["seen"].add(hash(line))
        except Exception as error:  # It must not reach the program.
            why = str(error) if isinstance(error, Untransportable) else f"reading it raised {error!r:.80}"
            line = f'{{"fn":{suite},"why":{json.dumps(why)}}}'
        try:
            self.write(line)
        except OSError:  # The program has outlived diffrun.
            sys.setprofile(None)


def _too_large() -> Untransportable:
    return Untransportable(f"the arguments are over {_MAX_CALL_BYTES >> 10} KiB, or nested too deeply")


def _is_resumed(frame: FrameType) -> bool:
    """A generator or a coroutine is also "called" each time that it goes on."""
    opcode, argument = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return dis.opname[opcode] != "RESUME" or argument & 3 != 0


def _arguments(function: dict[str, Any], frame: FrameType) -> tuple[list[object], dict[str, object]]:
    """Spells a call as its suite does: so many arguments by position, and the rest by name unless default."""
    defaults = _defaults(frame.f_code, frame.f_globals)
    values = frame.f_locals
    params = function["params"]
    has_extra = any(param["kind"] == "varargs" and values[param["name"]] for param in params)
    args: list[object] = []
    kwargs: dict[str, object] = {}
    for index, param in enumerate(params):
        name, kind = param["name"], param["kind"]
        value = values[name]
        is_default = value is defaults.get(name, _NO_DEFAULT)
        is_listed = index == len(args) < function["positional"] and (type(value) in SCALARS or not is_default)
        if kind == "varargs":
            args += value
        elif kind == "varkw":
            kwargs.update(value)
        elif kind == "positional" or (kind == "either" and (is_listed or has_extra)):
            args.append(value)
        elif not is_default:
            kwargs[name] = value
    return args, kwargs


def _defaults(code: CodeType, scope: Mapping[str, Any]) -> dict[str, object]:
    first, *rest = code.co_qualname.split(".")
    function: Any = scope.get(first)
    for name in rest:
        function = getattr(function, name, None)
    if not callable(function):
        return {}
    return {name: p.default for name, p in inspect.signature(function).parameters.items()}


class _Writer:
    """Copies an argument into the form in which a worker reads it. It never advances an iterator."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._room = _MAX_CALL_BYTES

    def value(self, value: Any, depth: int = 0) -> object:
        cls = type(value)
        self._room -= 1 + (len(value) if cls in (str, bytes) else 0)
        if self._room < 0 or depth > _MAX_DEPTH:
            raise _too_large()
        if cls in SCALARS:
            return value
        if cls in (list, tuple, set, frozenset):
            items = [self.value(item, depth + 1) for item in value]
            return items if cls is list else Tagged("tuple" if cls is tuple else "set", items)
        if cls is dict:
            pairs = [[self.value(part, depth + 1) for part in pair] for pair in value.items()]
            is_plain = all(type(key) is str for key in value)
            return dict(pairs) if is_plain else Tagged("dict", pairs)  # type: ignore[arg-type]
        if isinstance(value, Enum):
            return Tagged("enum", [self._name(cls), self.value(value.value, depth + 1)])
        fields = fields_of(value)
        if fields is not None:
            return Tagged("instance", [self._name(cls), self.value(fields, depth + 1)])
        if cls is bytes or cls.__module__.partition(".")[0] in ("datetime", "decimal", "pathlib", "uuid"):
            simple = simplify(value)
            if isinstance(simple, Tagged) and simple.kind in _ARGUMENT_TAGS:
                return simple
        raise Untransportable(f"an argument holds a value of type {cls.__name__}")

    def _name(self, cls: type) -> str:
        name = f"{cls.__module__}.{cls.__qualname__}"
        if "<locals>" in name:
            raise Untransportable(f"an argument's class {cls.__name__} is defined inside a function")
        return name.removeprefix("__main__.").removeprefix(self._module + ".")
