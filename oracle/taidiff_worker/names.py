"""Answers $names: what of the reference can be compared."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from enum import Enum
from functools import cached_property, partial

from .definitions import Definitions
from .reference import Reference

_MAX_DEPTH = 50
# The special methods that are part of what an object does for its callers.
_OPERATORS = (
    "__call__",
    "__contains__",
    "__delitem__",
    "__getitem__",
    "__iter__",
    "__len__",
    "__setitem__",
    "__str__",
)
# What a class inherits from these is not the user's to port.
_FRAMEWORKS = ("builtins", "enum", "pydantic", "threading", "typing", "unittest")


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
            names += [name] if methods_of(value) else []
            names += (f"{name}.{method}" for method in _static_methods(value, definitions))
        elif _is_function(value) or _is_plain(value, ()):
            names.append(name)
    return names


def methods_of(cls: type) -> list[str]:
    """The public methods and properties of a class that are written in Python, its own first.

    Static methods and class methods are functions, and an Enum's members are not constructed.
    """
    if issubclass(cls, Enum) or getattr(cls, "_is_protocol", False) or inspect.isabstract(cls):
        return []
    members: dict[str, object] = {}
    for base in cls.__mro__:
        if base is cls or base.__module__.partition(".")[0] not in _FRAMEWORKS:
            for name, member in vars(base).items():
                members.setdefault(name, member)
    return [
        name
        for name, member in members.items()
        if (name in _OPERATORS or not name.startswith("_")) and (is_property(member) or _is_method(member))
    ]


def is_property(member: object) -> bool:
    return isinstance(member, (property, cached_property))


def _is_method(member: object) -> bool:
    return not isinstance(member, (staticmethod, classmethod)) and _is_function(member)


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
