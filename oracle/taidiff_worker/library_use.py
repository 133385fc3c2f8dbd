"""Names what of Python itself a piece of code uses, so that a finding can be traced to a known trap."""

from __future__ import annotations

import ast
import builtins
import inspect
from collections.abc import Callable
from types import ModuleType

_OPERATORS: dict[type, str] = {ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Slice: "slice"}


def use_of(node: ast.AST, value: Callable[[ast.AST], object]) -> str:
    """A built-in as `len`, a module's name as `re.sub`, a method as `.lower`, one of _OPERATORS, or "".

    value gives what a name or an attribute means, or None if that is not known.
    """
    if isinstance(node, ast.Attribute):
        holder = value(node.value)
        return f"{holder.__name__ if isinstance(holder, ModuleType) else ''}.{node.attr}"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        function = value(node.func)
        if function is None and hasattr(builtins, node.func.id):
            return node.func.id
        if inspect.isroutine(function):
            return f"{getattr(function, '__module__', '')}.{getattr(function, '__name__', '')}"
    return _OPERATORS.get(type(node), "")
