"""What an expression in a function stands for, where that is known without running anything."""

from __future__ import annotations

import ast
import builtins
import inspect
from collections.abc import Container, Mapping
from functools import cached_property
from typing import Any

from . import signs

UNKNOWN = object()


class Statics:
    def __init__(self, module: Mapping[str, Any], local_names: Container[str]) -> None:
        self._module = module
        self._local_names = local_names

    def static(self, node: ast.expr) -> Any:
        """The module-level object that an expression names, a tuple of those, or UNKNOWN."""
        match node:
            case ast.Name(id=name) if name not in self._local_names:
                return self._module.get(name, vars(builtins).get(name, UNKNOWN))
            case ast.Attribute():
                owner = self.static(node.value)
                if owner is not UNKNOWN and type(owner) not in signs.DATA_TYPES:
                    member = inspect.getattr_static(owner, node.attr, UNKNOWN)
                    if inspect.isroutine(member) and not isinstance(member, cached_property):
                        return getattr(owner, node.attr, UNKNOWN)
                    return UNKNOWN if hasattr(type(member), "__get__") else member
            case ast.Tuple():
                return tuple(map(self.static, node.elts))
            case ast.BinOp(op=ast.BitOr()):
                return (self.static(node.left), self.static(node.right))
        return UNKNOWN

    def constant(self, node: ast.expr) -> Any:
        """The value of a literal or of a module's constant, or UNKNOWN."""
        if isinstance(node, (ast.Name, ast.Attribute)):
            value = self.static(node)
            return value if type(value) in signs.DATA_TYPES else UNKNOWN
        if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
            return [self.constant(item) for item in node.elts]
        try:
            return ast.literal_eval(node)
        except (ValueError, TypeError):
            return UNKNOWN

    def example(self, node: ast.expr) -> Any:
        """A constant, or else a value of the type that an expression plainly has, as len(x) has."""
        match node:
            case ast.JoinedStr():
                return ""
            case ast.Call():
                return signs.RESULTS.get(signs.library_name(self.static(node.func)), UNKNOWN)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                known = [
                    found for side in (node.right, node.left) if (found := self.example(side)) is not UNKNOWN
                ]
                return type(known[0])() if known and type(known[0]) in (str, int, float) else UNKNOWN
        return self.constant(node)
