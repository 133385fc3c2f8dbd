"""Answers $outline: each function, class and constant of the reference, and which of them it uses."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

from .binding import bind
from .definitions import Definition, Definitions
from .faults import Unbound, WorkerError
from .guard import Guard
from .imports import standard_imports
from .names import Member, list_members
from .reference import Reference


def outline(reference: Reference, guard: Guard, bindings: list[str]) -> list[dict[str, Any]]:
    """An entry's "bindings" are those of the given names that stand for it."""
    members, _ = list_members(reference, guard)
    by_target: dict[int, list[str]] = {}
    for binding in bindings:
        with suppress(Unbound, WorkerError):
            target = bind(reference, binding).target
            if callable(target):
                by_target.setdefault(id(target), []).append(binding)
    with standard_imports():
        definitions = Definitions(reference.sources)
        written = cache(definitions.of)
        names = {id(d.node): m.name for m in reversed(members) for d in written(m.holder, m.attribute)}
        entries = []
        for member in members:
            own = written(member.holder, member.attribute)
            used = {names.get(id(d.node)) for one in own for read in _reads(one) for d in written(*read)}
            aliases = by_target.get(id(member.value), [])
            entries.append(
                {
                    "name": member.name,
                    "kind": _kind(member),
                    "file": own[0].module.__file__ if own else "",
                    "line": own[0].node.lineno if own else 0,
                    "comparable": member.is_comparable,
                    "uses": sorted(name for name in used if name and name != member.name),
                    "bindings": aliases,
                }
            )
    return entries


def _kind(member: Member) -> str:
    if isinstance(member.value, type):
        return "class"
    return "function" if callable(member.value) else "constant"


def _reads(definition: Definition) -> Iterator[tuple[ModuleType, str]]:
    """The names of modules that some code reads: `name` in its own, and `module.name` in another."""
    scope = vars(definition.module)
    for node in ast.walk(definition.node):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield definition.module, node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            holder = scope.get(node.value.id)
            if inspect.ismodule(holder):
                yield holder, node.attr
