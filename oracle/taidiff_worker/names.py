"""Answers $names: what of the reference can be compared."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from functools import partial

from .definitions import Definitions
from .reference import Reference

_MAX_DEPTH = 50


def own_names(reference: Reference) -> list[str]:
    definitions = Definitions(reference.sources)
    names: list[str] = []
    for name, value in list(vars(reference.module).items()):
        if name.startswith("__") and name.endswith("__") and name != "__version__":
            continue
        made_here = inspect.isfunction(value) and value.__code__.co_filename in reference.sources.own
        if not made_here and not definitions.of(reference.module, name):
            continue
        if isinstance(value, type):
            names += (f"{name}.{method}" for method in _static_methods(value, definitions))
        elif _is_function(value) or _is_plain(value, ()):
            names.append(name)
    return names


def _static_methods(cls: type, definitions: Definitions) -> Iterator[str]:
    for name, member in vars(cls).items():
        if isinstance(member, staticmethod) and name != "__new__" and definitions.of(cls, name):
            yield name


def _is_function(value: object) -> bool:
    wraps = inspect.getattr_static(value, "__wrapped__", None) is not None
    return callable(value) and (inspect.isroutine(value) or isinstance(value, partial) or wraps)


def _is_plain(value: object, within: tuple[object, ...]) -> bool:
    if value is None or isinstance(value, (str, bytes, int, float)):
        return True
    if len(within) > _MAX_DEPTH or any(value is outer for outer in within):
        return False
    within = (*within, value)
    if isinstance(value, dict):
        return all(_is_plain(key, within) and _is_plain(item, within) for key, item in value.items())
    return isinstance(value, (list, tuple, set, frozenset)) and all(_is_plain(item, within) for item in value)
