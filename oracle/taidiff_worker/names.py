"""Answers $names: what of the reference can be compared."""

from __future__ import annotations

import inspect
import pkgutil
import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property, partial
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from .definitions import Definitions
from .faults import summary_of
from .guard import Guard
from .imports import standard_imports
from .reference import Reference

_MAX_DEPTH = 50
# Importing these would run a program, or list what nobody ports.
_NOT_LIBRARY = re.compile(r"__main__|setup|conftest|tests?|test_\w*|\w*_test|_vendor")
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


class Listing(NamedTuple):
    names: list[str]
    skipped: dict[str, str]  # why each submodule that is left out could not be imported


class Member(NamedTuple):
    name: str
    holder: object  # a module or a class
    attribute: str
    value: object
    is_comparable: bool


def list_names(reference: Reference, guard: Guard) -> Listing:
    members, skipped = list_members(reference, guard)
    return Listing([member.name for member in members if member.is_comparable], skipped)


def list_members(reference: Reference, guard: Guard) -> tuple[list[Member], dict[str, str]]:
    """Lists the module's names, and then those of its submodules as `submodule.name`. This imports them."""
    skipped: dict[str, str] = {}
    submodules = list(_submodules(reference.module, guard, skipped))
    members: list[Member] = []
    listed: set[int] = set()
    with standard_imports():
        definitions = Definitions(reference.sources)
        for module in (reference.module, *submodules):
            prefix = (module.__name__ + ".").removeprefix(reference.module.__name__ + ".")
            for name, value in _members(module, reference, definitions):
                is_copy = id(value) in listed or all(
                    d.module is not module for d in definitions.of(module, name)
                )
                if module is reference.module or not is_copy:
                    members.append(Member(prefix + name, module, name, value, _is_comparable(value)))
                    members += _static_methods(prefix + name, value, definitions)
                    listed.update([id(value)] if callable(value) else [])
    return members, skipped


def _submodules(package: ModuleType, guard: Guard, skipped: dict[str, str]) -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if _NOT_LIBRARY.fullmatch(found.name) or not found.name.isidentifier():
            continue
        name = f"{package.__name__}.{found.name}"
        try:
            module = import_module(name)
        except BaseException as error:
            skipped[name] = summary_of(error)
        if guard.refusals:
            skipped[name] = str(guard.take())
        if name not in skipped:
            yield module
            yield from _submodules(module, guard, skipped)


def _members(
    module: ModuleType, reference: Reference, definitions: Definitions
) -> Iterator[tuple[str, object]]:
    for name, value in list(vars(module).items()):
        if name.startswith("__") and name.endswith("__") and name != "__version__":
            continue
        made_here = inspect.isfunction(value) and value.__code__.co_filename in reference.sources.own
        if made_here or definitions.of(module, name):
            yield name, value


def _is_comparable(value: object) -> bool:
    if isinstance(value, type):
        return bool(methods_of(value))
    return _is_function(value) or _is_plain(value, ())


def methods_of(cls: type) -> list[str]:
    """The public methods and properties of a class, its own first.

    Static methods and class methods are functions, and an Enum's members are not constructed.
    """
    if issubclass(cls, Enum) or getattr(cls, "_is_protocol", False) or inspect.isabstract(cls):
        return []
    members: dict[str, object] = {}
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] not in _FRAMEWORKS:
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


def _static_methods(owner: str, cls: object, definitions: Definitions) -> Iterator[Member]:
    for name, member in vars(cls).items() if isinstance(cls, type) else ():
        if isinstance(member, (staticmethod, classmethod)) and name[:2] != "__" and definitions.of(cls, name):
            yield Member(f"{owner}.{name}", cls, name, getattr(cls, name), True)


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
