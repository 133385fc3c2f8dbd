"""Swaps rewritten code into the functions that a call comes to, and lists the statements that it could reach.

Modules are imported as they are, and a file is rewritten only when a call first comes to it.
So the cost follows the code that a suite uses, and not the size of the reference.
"""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import MAGIC_NUMBER, source_hash
from inspect import getattr_static
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from ..imports import STANDARD_FOLDER, is_third_party, is_within
from ..sources import Sources
from .rewrite import Body, rewrite

_MAX_LIBRARY_FILES = 12
_MAX_LIBRARY_BYTES = 200_000
_MAX_WRAPPERS = 8

# Python's own machinery. Its branches follow caches, threads and clocks more than they follow the input.
_MACHINERY = frozenset(
    """abc asyncio collections concurrent contextlib contextvars copy dataclasses encodings enum
    functools importlib inspect json linecache logging multiprocessing os pathlib queue random re
    selectors shutil socket sqlite3 ssl subprocess tempfile threading traceback types typing uuid
    warnings weakref""".split()  # noqa: SIM905
)


class _File(NamedTuple):
    codes: dict[tuple[int, str], CodeType | None]  # by first line and name; None if two have the same
    bodies: dict[int, Body]


class Functions:
    def __init__(self, sources: Sources, cache: str) -> None:
        # The code objects and classes that need no more work, by id. Holding them keeps the ids theirs.
        self.settled: dict[int, object] = {}
        self.caches: list[Any] = []  # the functools caches in front of rewritten functions
        self.busy = False  # a file is being rewritten, which is not the time of the call that asked for it
        self._sources = sources
        self._cache = cache
        self._files: dict[str, _File | None] = {}
        self._library_files = 0
        self._reachable: dict[tuple[str, int], Body] = {}

    def enter(self, callee: Any) -> None:
        """Readies something that is about to be called."""
        self.busy = True
        try:
            if isinstance(callee, type):
                self.settled[id(callee)] = callee
                for base in callee.__mro__:
                    for member in filter(None, map(vars(base).get, ("__new__", "__init__", "__call__"))):
                        self._enter_all(_functions_in(member))
            else:
                self._enter_all(_functions_in(callee))
                if hasattr(type(callee), "cache_clear"):
                    self.settled[id(callee.__wrapped__)] = callee
        finally:
            self.busy = False

    def statements(self, reached: set[int]) -> list[tuple[int, str, int]]:
        """Each statement's site, file and line, in the user's functions that were entered or named."""
        bodies = dict(self._reachable)
        for path, file in self._files.items():
            if file is not None and path in self._sources.own:
                for first, body in file.bodies.items():
                    if body[0] and body[0][0][0] in reached:
                        bodies.setdefault((path, first), body)
        return [(site, path, line) for (path, _), body in bodies.items() for site, line in body[0]]

    def _enter_all(self, functions: Iterator[FunctionType]) -> None:
        queue = list(functions)
        for function in queue:
            file = self._file_of(function)
            if file is not None:
                _swap(function, file)
            code = function.__code__
            self.settled[id(code)] = code
            if file is None or code.co_filename not in self._sources.own:
                continue
            for inner in _codes_in(code):
                key = (code.co_filename, inner.co_firstlineno)
                if key not in self._reachable and inner.co_firstlineno in file.bodies:
                    self._reachable[key] = file.bodies[inner.co_firstlineno]
                    queue += self._named_by(function, self._reachable[key][1])

    def _named_by(self, function: FunctionType, names: list[tuple[str, ...]]) -> Iterator[FunctionType]:
        """The user's functions that some names mean within a function. A class stands for its __init__."""
        scope = function.__globals__
        for name, *attribute in dict.fromkeys(names):
            value = scope.get(function.__qualname__.partition(".")[0] if name in ("self", "cls") else name)
            if attribute:
                is_namespace = issubclass(type(value), (type, ModuleType))
                value = getattr_static(value, attribute[0], None) if is_namespace else None
            elif issubclass(type(value), type) and name not in ("self", "cls"):
                value = getattr_static(value, "__init__", None)
            yield from (f for f in _functions_in(value) if f.__code__.co_filename in self._sources.own)

    def _file_of(self, function: FunctionType) -> _File | None:
        """Rewrites a function's file, and swaps the functions and methods that its module holds."""
        path = function.__code__.co_filename
        if path not in self._files:
            file = self._files[path] = self._load(path)
            if file is not None:
                for value in _members(function.__globals__):
                    for other in _functions_in(value):
                        if other.__code__.co_filename == path:
                            _swap(other, file)
                            if hasattr(type(value), "cache_clear") and other.__code__.co_argcount:
                                self.caches.append(value)
        return self._files[path]

    def _load(self, path: str) -> _File | None:
        is_library = path not in self._sources.compiled
        if is_library and (self._library_files >= _MAX_LIBRARY_FILES or not _is_worth_tracing(path)):
            return None
        self._library_files += is_library
        try:
            with open(path, "rb") as file:
                module, bodies = self._rewritten(path, file.read(), not is_library)
        except (OSError, SyntaxError, ValueError, RecursionError):  # The file still runs, without probes.
            return None
        codes: dict[tuple[int, str], CodeType | None] = {}
        for code in _codes_in(module):
            key = (code.co_firstlineno, code.co_qualname)
            codes[key] = None if key in codes else code
        return _File(codes, bodies)

    def _rewritten(self, path: str, source: bytes, own: bool) -> Any:
        key = source_hash(MAGIC_NUMBER + os.fsencode(path) + b"\0" + source).hex()
        entry = os.path.join(self._cache, f"traced-{key}")
        with suppress(OSError), open(entry, "rb") as file:
            return marshal.loads(file.read())
        result = rewrite(path, source, own)
        with suppress(OSError):  # Then the next suite rewrites it again.
            with open(f"{entry}.{os.getpid()}", "wb") as out:
                out.write(marshal.dumps(result))
            os.replace(out.name, entry)
        return result


def _is_worth_tracing(path: str) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_LIBRARY_BYTES:
        return False
    if is_within(path, os.path.dirname(os.path.dirname(__file__))):
        return False
    if is_third_party(path) or not is_within(path, STANDARD_FOLDER):
        return True
    package = os.path.relpath(path, STANDARD_FOLDER).partition(os.sep)[0].removesuffix(".py")
    return package in sys.stdlib_module_names and package not in _MACHINERY


def _swap(function: FunctionType, file: _File) -> None:
    old = function.__code__
    new = file.codes.get((old.co_firstlineno, old.co_qualname))
    if new is not None and new.co_freevars == old.co_freevars and new.co_argcount == old.co_argcount:
        function.__code__ = new


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _members(scope: dict[str, Any]) -> Iterator[object]:
    """The values of a module, and of the classes that it defines."""
    for value in list(scope.values()):
        yield value
        if issubclass(type(value), type) and value.__module__ == scope.get("__name__"):
            yield from list(vars(value).values())


def _functions_in(value: Any) -> Iterator[FunctionType]:
    """A function, and those that it wraps. Nothing of the user's is run to find them."""
    for _ in range(_MAX_WRAPPERS):
        kind = type(value)
        if kind is FunctionType:
            yield value
            value = vars(value).get("__wrapped__")
        elif kind in (MethodType, staticmethod, classmethod):
            value = value.__func__
        elif kind is property:
            value = value.fget
        elif kind.__module__ == "functools":
            value = getattr(value, "__wrapped__", None) or getattr(value, "func", None)
        else:
            return
