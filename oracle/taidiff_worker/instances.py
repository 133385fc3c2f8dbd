"""Builds the arguments that are instances of a side's own classes, such as dataclasses and enums."""

from __future__ import annotations

import sys
from enum import Enum
from functools import cache, reduce
from importlib import import_module
from types import ModuleType
from typing import Any

from .faults import WorkerError
from .imports import standard_imports
from .reference import Reference
from .shapes import is_model


class Classes:
    """Finds a class by its name on the wire: a dotted name in the module, or one that can be imported."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self.find = cache(self._find)

    def _find(self, name: str) -> type | None:
        parts = name.split(".")
        module = self._reference.module
        found = _attribute(module, parts)
        for count in range(len(parts) - 1, 0, -1):
            for package in (f"{module.__name__}.", ""):
                found = found or _attribute(_imported(package + ".".join(parts[:count])), parts[count:])
        return found

    def name_of(self, cls: type) -> str | None:
        """The shortest name that finds a class. It omits the module, whose name a port need not share."""
        whole = f"{cls.__module__}.{cls.__qualname__}"
        names = (cls.__qualname__, whole.removeprefix(self._reference.module.__name__ + "."), whole)
        return next((name for name in names if self.find(name) is cls), None)

    def is_own(self, cls: type) -> bool:
        return any(module.__name__ == cls.__module__ for module in self._reference.own_modules())

    def instance(self, name: str, value: Any) -> object:
        cls = self.find(name)
        if cls is None:
            return _record(name, tuple(value))(*value.values()) if isinstance(value, dict) else value
        if issubclass(cls, Enum):
            return _member(cls, value)
        if is_model(cls):
            return (getattr(cls, "model_construct", None) or cls.construct)(**value)  # type: ignore[attr-defined]
        if hasattr(cls, "__dataclass_fields__"):
            return _dataclass(cls, value)
        return cls(**value) if isinstance(value, dict) else cls(*value)

    def member(self, name: str, value: object) -> object:
        cls = self.find(name)
        if cls is None:
            raise WorkerError(f"an argument is a member of {name}, and the module has no such class")
        return _member(cls, value)


def _imported(name: str) -> ModuleType | None:
    try:
        return sys.modules.get(name) or import_module(name)
    except (ImportError, TypeError, ValueError):
        return None


def _attribute(start: object, parts: list[str]) -> type | None:
    found = reduce(lambda owner, part: getattr(owner, part, None), parts, start)
    return found if isinstance(found, type) else None


def _member(cls: type, value: object) -> object:
    try:
        return cls(value)
    except ValueError as error:
        raise WorkerError(f"cannot build an argument: {error}") from None


def _dataclass(cls: Any, fields: dict[str, object]) -> object:
    """The instance gets exactly these fields, as the port's does, whatever __post_init__ makes of them."""
    declared = cls.__dataclass_fields__
    try:
        instance = cls(**{name: value for name, value in fields.items() if declared[name].init})
    except Exception:
        instance = object.__new__(cls)
    for name, value in fields.items():
        object.__setattr__(instance, name, value)
    return instance


@cache
def _record(name: str, fields: tuple[str, ...]) -> type:
    """A dataclass for a side that only reads an argument's attributes, and does not define its class."""
    with standard_imports():
        from dataclasses import make_dataclass

        return make_dataclass(name.rpartition(".")[2], fields)
