"""Keeps the worker's imports apart from the user's when one of their files bears a standard module's name."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

STANDARD_FOLDER = os.path.dirname(os.path.realpath(os.__file__))

# Loaded before any script starts, so that no file can take their place under plain Python either.
_PRELOADED = frozenset(("abc", "codecs", "encodings", "genericpath", "io", "os", "posixpath", "site", "stat"))

# The standard names that the user's folder takes, and the modules under them that are out of sys.modules.
shadowed: set[str] = set()
_set_aside: dict[str, ModuleType] = {}
_standard_path: list[str] = []
_inside = False


def put_first(folder: str) -> None:
    """Puts a folder at the head of sys.path, as running a script in it would."""
    _standard_path[:] = sys.path
    if any(os.path.realpath(entry) == folder for entry in sys.path):
        return
    sys.path.insert(0, folder)
    standard = getattr(sys, "stdlib_module_names", None) or _module_names(STANDARD_FOLDER)
    shadowed.update(_module_names(folder).intersection(standard) - _PRELOADED - set(sys.builtin_module_names))
    _swap_modules()


@contextmanager
def standard_imports() -> Iterator[None]:
    """Within it, a standard name means the standard module."""
    global _inside
    if _inside or not shadowed:
        yield
        return
    path, sys.path, _inside = sys.path, list(_standard_path), True
    _swap_modules()
    try:
        yield
    finally:
        _swap_modules()
        sys.path, _inside = path, False


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python or to an installed package."""
    return is_within(path, STANDARD_FOLDER) or is_third_party(path)


def is_third_party(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _module_names(folder: str) -> set[str]:
    return {
        entry.removesuffix(".py")
        for entry in os.listdir(folder)
        if entry.endswith(".py") or os.path.isfile(os.path.join(folder, entry, "__init__.py"))
    }


def _swap_modules() -> None:
    taken = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in shadowed}
    sys.modules.update(_set_aside)
    _set_aside.clear()
    _set_aside.update(taken)
