"""Reads requests: the C scanner where it can, and a loop with no limit on depth where it cannot."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from json import JSONDecoder
from typing import Any, NamedTuple

from .faults import WorkerError
from .imports import standard_imports
from .instances import Classes
from .integers import parse_int

Scanner = Callable[[str, int], "tuple[Any, int]"]

_SPACE = re.compile(r"[ \t\r\n]*")


def _hashable(value: Any) -> Any:
    if type(value) in (list, tuple):
        return tuple(map(_hashable, value))
    return frozenset(value) if isinstance(value, set) else value


class EarlierResult(NamedTuple):
    """An argument of a method that stands for what an earlier call returned."""

    call: int
    key: str
    fallback: object


@cache
def _standard(module: str, name: str) -> Any:
    """Imports a class when an argument first needs it."""
    with standard_imports():
        return getattr(import_module(module), name)


_KINDS: dict[str, Callable[[Any], Any]] = {
    "bytes": lambda v: v.encode("latin-1"),
    "set": lambda v: set(map(_hashable, v)),
    "dict": lambda v: {_hashable(key): value for key, value in v},
    "str": "".join,
    "tuple": tuple,
    "slice": lambda v: slice(*v),
    "datetime": lambda v: _standard("datetime", "datetime").fromisoformat(v),
    "date": lambda v: _standard("datetime", "date").fromisoformat(v),
    "time": lambda v: _standard("datetime", "time").fromisoformat(v),
    "timedelta": lambda v: _standard("datetime", "timedelta")(*v),
    "decimal": lambda v: _standard("decimal", "Decimal")(v),
    "path": lambda v: _standard("pathlib", "Path")(v),
    "uuid": lambda v: _standard("uuid", "UUID")(v),
    "result": lambda v: EarlierResult(*v),
}
# These take the name of a class and a value. What they raise comes from the user's constructor.
_BUILDERS: dict[str, Callable[[str, Any], object]] = {}


def use_classes(classes: Classes) -> None:
    """Lets arguments be instances of a module's classes."""
    _BUILDERS.update(instance=classes.instance, enum=classes.member)


def _untag(members: dict[str, Any]) -> Any:
    if "$py" not in members:
        return members
    kind, content = members["$py"], members.get("v")
    match kind, content:
        case str(), [str(name), value] if kind in _BUILDERS:
            return _BUILDERS[kind](name, value)
    try:
        return _KINDS[kind](members["v"])
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
        known = ", ".join([*_KINDS, *_BUILDERS])
        raise WorkerError(f"cannot read an argument tagged {kind!r}: want a well-formed {known}") from None


def _scanner(decoder: JSONDecoder) -> Scanner:
    scan: Scanner = vars(decoder)["scan_once"]
    return scan


# Leaves tags as they are, and fails on huge integers and deep values.
scan_plain = _scanner(JSONDecoder())
_scan_tagged = _scanner(JSONDecoder(object_hook=_untag, parse_int=parse_int))


def may_have_tags(line: bytes) -> bool:
    return b"$py" in line or b"\\u0024" in line or b"\\u007" in line


def decode(text: str, tags: bool = True) -> Any:
    """Raises ValueError for what is not JSON, and WorkerError for a bad tag."""
    try:
        if tags:
            try:
                return _scan_tagged(text, _skip(text, 0))[0]
            except RecursionError:
                pass
        return _scan_deep(text, tags)
    except (StopIteration, IndexError):
        raise ValueError("not JSON") from None


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _scan_deep(text: str, tags: bool) -> Any:
    # Each open container is its closing bracket and its items; an object's keys and values alternate.
    stack: list[tuple[str, list[Any]]] = []
    at = 0
    while True:
        at = _skip(text, at)
        if text[at] in "[{":
            stack.append(("]" if text[at] == "[" else "}", []))
            at += 1
            continue
        value: Any
        if stack and text[at] == stack[-1][0]:
            bracket, value = stack.pop()
            at += 1
            if bracket == "}":
                value = {value[i]: value[i + 1] for i in range(0, len(value), 2)}
                value = _untag(value) if tags else value
        else:
            value, at = _scan_tagged(text, at)
        if not stack:
            return value
        stack[-1][1].append(value)
        at = _skip(text, at)
        if text[at] in ",:":
            at += 1
