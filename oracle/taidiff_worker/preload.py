"""Does once, in the parent, what each child would repeat: imports, searches, bytecode and patterns."""

from __future__ import annotations

import dataclasses
import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType
from typing import Any, NamedTuple

from .finders import prepare_import
from .imports import STANDARD_FOLDER, is_third_party, is_within, shadowed
from .sources import Sources

# These act, or read the environment or the working folder, as they are imported.
_NEVER = re.compile(
    r"(antigravity|this|readline|rlcompleter|pdb|curses|tkinter|turtle|_?zoneinfo"
    r"|multiprocessing|concurrent\.futures\.process)\b"
)

# re keeps 512, and a parent that filled its cache would only churn it.
_MAX_PATTERNS = 400
_MAX_METHODS = 10_000


class Used(NamedTuple):
    """What a child needed that its parent lacked."""

    modules: list[str]
    own_files: list[str]
    other_files: list[str]
    found: dict[str, str]  # the file of each of the user's modules
    patterns: list[tuple[str | bytes, int]]
    methods: dict[str, CodeType]


class Preloader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._modules = set(sys.modules)
        self._files: set[str] = set()
        self._path_hooks = list(sys.path_hooks)
        self._patterns: set[tuple[str | bytes, int]] = set()
        # dataclasses compiles the text of every method that it writes, which is most of a class's cost.
        self._methods: dict[str, CodeType] = {}
        self._new_methods: dict[str, CodeType] = {}
        vars(dataclasses)["exec"] = self._exec_method

    def _exec_method(self, text: str, *namespaces: Any) -> None:
        code = self._methods.get(text)
        if code is None:
            code = self._new_methods[text] = compile(text, "<string>", "exec", dont_inherit=True)
        exec(code, *namespaces)

    def used(self) -> Used:
        """Called in a child, as it ends."""
        modules = [name for name in list(sys.modules) if name not in self._modules]
        files = [path for path in list(self._sources.compiled) if path not in self._files]
        found = {}
        if files and sys.path_hooks == self._path_hooks:  # else the reference has finders of its own
            specs = filter(None, map(_spec_of, modules))
            found = {spec.name: spec.origin for spec in specs if spec.origin and spec.origin in files}
        patterns = []
        if len(self._patterns) < _MAX_PATTERNS:
            patterns = [key for key in _cached_patterns() if key not in self._patterns]
        return Used(
            # With a standard name taken, a standard module may import the user's code.
            [] if shadowed else [name for name in modules if self._is_safe(name)],
            [path for path in files if path in self._sources.own],
            [path for path in files if path not in self._sources.own],
            found,
            patterns,
            dict(self._new_methods) if len(self._methods) < _MAX_METHODS else {},
        )

    def load(self, used: Used) -> bool:
        """Returns whether anything was new. What fails here is left for each child to do, and to report."""
        for name in used.modules:
            with suppress(Exception):
                import_module(name)
        for path in used.own_files:
            with suppress(OSError, SyntaxError, ValueError):
                self._sources.load(path)
        for path in used.other_files:
            with suppress(OSError, SyntaxError, ValueError):
                self._sources.compile(path)
        for name, path in used.found.items():
            prepare_import(name, path)
        for pattern, flags in used.patterns:
            with suppress(Exception):
                re.compile(pattern, flags)
        self._modules.update(used.modules)
        self._files.update(used.own_files, used.other_files)
        self._patterns.update(used.patterns)
        self._methods.update(used.methods)
        return any(used)

    def _is_safe(self, name: str) -> bool:
        if _NEVER.match(name):
            return False
        spec = _spec_of(name)
        if spec is None or not spec.origin or spec.origin in self._sources.compiled:
            return False
        if spec.origin in ("built-in", "frozen"):
            return True
        return not is_third_party(spec.origin) and is_within(os.path.realpath(spec.origin), STANDARD_FOLDER)


def _spec_of(name: str) -> ModuleSpec | None:
    """Gives None for a module that goes by another's name."""
    spec = getattr(sys.modules.get(name), "__dict__", {}).get("__spec__")
    return spec if isinstance(spec, ModuleSpec) and spec.name == name else None


def _cached_patterns() -> list[tuple[str | bytes, int]]:
    keys = list(getattr(re, "_cache", ()))
    return [(key[1], int(key[2])) for key in keys if key[0] in (str, bytes) and not key[2] & re.LOCALE.value]
