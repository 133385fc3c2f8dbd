"""Finds the statements in the user's files that define a name."""

from __future__ import annotations

import ast
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from types import CodeType, ModuleType
from typing import NamedTuple

from .sources import Sources


class Definition(NamedTuple):
    node: ast.stmt
    module: ModuleType
    owner: type | None  # the class in whose body it stands


class _Index(NamedTuple):
    statements: dict[tuple[str, str], list[ast.stmt]]  # by enclosing class and name
    imported_as: dict[str, str]


class Definitions:
    def __init__(self, sources: Sources) -> None:
        self._modules = {
            vars(module)["__file__"]: module
            for module in list(sys.modules.values())
            if isinstance(module, ModuleType) and vars(module).get("__file__") in sources.compiled
        }

    def is_users(self, module: object) -> bool:
        return isinstance(module, ModuleType) and vars(module).get("__file__") in self._modules

    def of(self, holder: object, name: str) -> list[Definition]:
        """The definitions of an attribute of a module, class or instance. None if they are not the user's."""
        if isinstance(holder, ModuleType):
            return self._in_module(holder, name) if self.is_users(holder) else []
        for base in (holder if isinstance(holder, type) else type(holder)).__mro__:
            module = sys.modules.get(base.__module__)
            if module is not None and self.is_users(module):
                found = _written_in(module, base, name)
                if found:
                    return found
        return []

    def _in_module(self, module: ModuleType, name: str) -> list[Definition]:
        found = _written_in(module, None, name)
        if found or name not in vars(module):
            return found
        value = vars(module)[name]
        names = [_index(module.__file__).imported_as.get(name, name), getattr(value, "__name__", None)]
        for original in names:
            for _, other in sorted(self._modules.items()):
                if isinstance(original, str) and vars(other).get(original, found) is value:
                    found = _written_in(other, None, original)
                    if found:
                        return found
        return []


def _written_in(module: ModuleType, owner: type | None, name: str) -> list[Definition]:
    key = ("" if owner is None else owner.__qualname__, name)
    return [Definition(node, module, owner) for node in _index(module.__file__).statements.get(key, ())]


@cache
def parse_file(path: str) -> ast.Module:
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(file.read(), path)


def function_node(code: CodeType) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """The def statement that some code was compiled from."""
    return _functions(code.co_filename).get((code.co_name, code.co_firstlineno))


@cache
def _functions(path: str) -> dict[tuple[str, int], ast.FunctionDef | ast.AsyncFunctionDef]:
    return {
        (node.name, (node.decorator_list[0] if node.decorator_list else node).lineno): node
        for node in ast.walk(parse_file(path))
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
    }


@cache
def _index(path: str) -> _Index:
    index = _Index(defaultdict(list), {})
    _add(index, parse_file(path).body, "")
    return index


def _add(index: _Index, body: Iterable[ast.AST], scope: str) -> None:
    for node in body:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            index.statements[scope, node.name].append(node)
            if isinstance(node, ast.ClassDef):
                _add(index, node.body, f"{scope}.{node.name}".lstrip("."))
        elif isinstance(node, ast.ImportFrom):
            index.imported_as.update({alias.asname: alias.name for alias in node.names if alias.asname})
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)):
            for name in _changed_names(node):
                index.statements[scope, name].append(node)
        elif not isinstance(node, ast.expr):  # if, try, with and their clauses
            _add(index, ast.iter_child_nodes(node), scope)


def _changed_names(node: ast.AST) -> Iterator[str]:
    """The names that a statement sets or fills: `A = ...`, `A[key] = ...` and `A.update(...)`."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, (ast.AnnAssign, ast.AugAssign)):
        yield from _changed_names(node.target)
    elif isinstance(node, (ast.Subscript, ast.Starred)):
        yield from _changed_names(node.value)
    elif isinstance(node, (ast.Assign, ast.Tuple, ast.List)):
        for target in node.targets if isinstance(node, ast.Assign) else node.elts:
            yield from _changed_names(target)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        method = node.value.func
        if isinstance(method, ast.Attribute) and method.attr in ("add", "append", "extend", "update"):
            yield from _changed_names(method.value)
