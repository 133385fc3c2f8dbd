"""Collects the strings and numbers that a function's behaviour may turn on.

They come from the source and never from values at run time, which can hold the scratch folder's name or
the time of day, and would make the cases of one seed differ from run to run.
"""

from __future__ import annotations

import ast
import inspect
import math
import operator
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from .definitions import Definition, Definitions
from .library_use import use_of
from .patterns import pattern_literals

MAX_LITERALS = 200
MAX_STRING_LENGTH = 1000
_MAX_FOLD_DEPTH = 12
_MAX_EXPONENT = 256

_OPERATORS: dict[type, Callable[..., object]] = {
    ast.USub: operator.neg,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}
_TAKE_PATTERN = ("compile", "findall", "finditer", "fullmatch", "match", "search", "split", "sub", "subn")
_NOT_BEHAVIOUR = ("annotation", "returns", "format_spec", "type_params")


class Literals:
    """A breadth-first walk over definitions, so that the nearest literals come first."""

    def __init__(self, definitions: Definitions, aliases: dict[str, ModuleType]) -> None:
        """aliases names the parameters of an adapter that stand for the reference."""
        self.strings: list[str] = []
        self.numbers: list[int | float] = []
        self.uses: set[str] = set()
        self._definitions = definitions
        self._aliases = aliases
        self._queue: deque[Definition] = deque()
        self._seen: set[object] = set()

    def collect(self, start: list[Definition]) -> None:
        self._follow(start)
        while self._queue and min(len(self.strings), len(self.numbers)) < MAX_LITERALS:
            definition = self._queue.popleft()
            scope = _Scope(self._definitions, definition, self._aliases)
            if isinstance(definition.node, ast.ClassDef):
                self._enter_class(definition.node, definition, scope)
            else:
                self._visit(definition.node, scope)

    def _follow(self, definitions: list[Definition]) -> None:
        for definition in definitions:
            if definition.node not in self._seen:
                self._seen.add(definition.node)
                self._queue.append(definition)

    def _enter_class(self, node: ast.ClassDef, definition: Definition, scope: _Scope) -> None:
        cls = vars(definition.owner or definition.module).get(node.name)
        owner = cls if isinstance(cls, type) else None
        self._follow([Definition(member, definition.module, owner) for member in node.body])
        for base in node.bases:
            self._visit(base, scope)

    def _visit(self, root: ast.AST, scope: _Scope) -> None:
        stack = [root]
        while stack:
            node = stack.pop()
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue  # a docstring
            self._add(scope.fold(node))
            if isinstance(node, ast.Call):
                for value in scope.implied_by(node):
                    self._add(value)
            used = scope.definitions(node)
            self._follow(used)
            if not scope.definitions(getattr(node, "func", node)) and (use := use_of(node, scope.value)):
                self.uses.add(use)
            # Class.member uses that member, and not the whole class.
            if not (used and isinstance(node, ast.Attribute) and scope.is_namespace(node.value)):
                stack.extend(reversed(list(_children(node))))

    def _add(self, value: object) -> None:
        if isinstance(value, bytes):
            value = value.decode("latin-1")
        if (type(value), value) in self._seen:
            return
        self._seen.add((type(value), value))
        if isinstance(value, str):
            if 0 < len(value) <= MAX_STRING_LENGTH and len(self.strings) < MAX_LITERALS:
                self.strings.append(value)
        elif isinstance(value, (int, float)) and not isinstance(value, bool):
            finite = isinstance(value, int) or math.isfinite(value)
            if finite and len(self.numbers) < MAX_LITERALS:
                self.numbers.append(value)


class _Scope:
    """What the names within one definition mean."""

    def __init__(self, definitions: Definitions, at: Definition, aliases: dict[str, ModuleType]) -> None:
        self._definitions = definitions
        self._at = at
        self._locals: dict[str, object] = {}
        self._imported: dict[str, tuple[object, str]] = {}
        if isinstance(at.node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            self._read_locals(at.node, {"self": at.owner, "cls": at.owner, **aliases})

    def _read_locals(self, function: ast.AST, parameters: dict[str, object]) -> None:
        declared_global = []
        for node in ast.walk(function):
            if isinstance(node, ast.arg):
                self._locals[node.arg] = parameters.get(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._locals.setdefault(node.id, None)
            elif isinstance(node, ast.Global):
                declared_global += node.names
            elif isinstance(node, ast.Import):
                self._locals.update({a.asname or a.name: sys.modules.get(a.name) for a in node.names})
            elif isinstance(node, ast.ImportFrom) and (self._at.module.__package__ or not node.level):
                source = resolve_name("." * node.level + (node.module or ""), self._at.module.__package__)
                for alias in node.names:
                    self._imported[alias.asname or alias.name] = (sys.modules.get(source), alias.name)
        for name in declared_global:
            self._locals.pop(name, None)

    def _place(self, node: ast.AST) -> tuple[object, str]:
        """The holder of what a name or an attribute means, or None, and its name there."""
        if isinstance(node, ast.Attribute):
            return self.value(node.value), node.attr
        if not isinstance(node, ast.Name) or node.id in self._locals:
            return None, ""
        if node.id in self._imported:
            return self._imported[node.id]
        in_class_body = not isinstance(self._at.node, (ast.FunctionDef, ast.AsyncFunctionDef))
        if in_class_body and self._at.owner is not None and node.id in vars(self._at.owner):
            return self._at.owner, node.id
        return self._at.module, node.id

    def value(self, node: ast.AST) -> object:
        if isinstance(node, ast.Name) and node.id in self._locals:
            return self._locals[node.id]
        holder, name = self._place(node)
        return None if holder is None else inspect.getattr_static(holder, name, None)

    def is_namespace(self, node: ast.AST) -> bool:
        return isinstance(self.value(node), (type, ModuleType))

    def definitions(self, node: ast.AST) -> list[Definition]:
        holder, name = self._place(node)
        return [] if holder is None else self._definitions.of(holder, name)

    def fold(self, node: ast.AST, depth: int = 0) -> Any:
        """The value of an expression made of literals, such as `64 * KB`, else None."""
        if isinstance(node, ast.Constant):
            return node.value
        if depth > _MAX_FOLD_DEPTH:
            return None
        if isinstance(node, ast.UnaryOp):
            return _apply(node.op, self.fold(node.operand, depth + 1))
        if isinstance(node, ast.BinOp):
            return _apply(node.op, self.fold(node.left, depth + 1), self.fold(node.right, depth + 1))
        found = self.definitions(node) if depth else []
        if len(found) == 1 and isinstance(found[0].node, (ast.Assign, ast.AnnAssign)) and found[0].node.value:
            return _Scope(self._definitions, found[0], {}).fold(found[0].node.value, depth + 1)
        return None

    def implied_by(self, call: ast.Call) -> list[Any]:
        """The words of `"a b".split()`, and the literal runs of a pattern given to re."""
        if isinstance(call.func, ast.Attribute) and call.func.attr == "split":
            text = self.fold(call.func.value, 1)
            separator = self.fold(call.args[0], 1) if call.args else None
            if isinstance(text, str):
                return list(text.split(separator if separator and isinstance(separator, str) else None))
        function = self.value(call.func)
        if not call.args or not any(function is getattr(re, name) for name in _TAKE_PATTERN):
            return []
        verbose = any(getattr(node, "attr", "") in ("X", "VERBOSE") for node in ast.walk(call))
        return pattern_literals(self._pattern_text(call.args[0]), re.VERBOSE if verbose else 0)

    def _pattern_text(self, node: ast.AST) -> str:
        """An empty group stands for each part that is not known."""
        value = self.fold(node, 1)
        if isinstance(value, (str, bytes, int)):
            return value.decode("latin-1") if isinstance(value, bytes) else str(value)
        if isinstance(node, ast.JoinedStr):
            return "".join(map(self._pattern_text, node.values))
        if isinstance(node, ast.FormattedValue):
            return self._pattern_text(node.value)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return self._pattern_text(node.left) + self._pattern_text(node.right)
        return "()"


def _apply(symbol: ast.AST, *operands: Any) -> object:
    numbers = all(isinstance(operand, (int, float)) for operand in operands)
    if type(symbol) not in _OPERATORS or not (numbers or isinstance(symbol, ast.Add)):
        return None
    if isinstance(symbol, (ast.Pow, ast.LShift)) and operands[1] > _MAX_EXPONENT:
        return None
    try:
        return _OPERATORS[type(symbol)](*operands)
    except (ArithmeticError, TypeError, ValueError):
        return None


def _children(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Dict):  # keys and values in turn, as they are written
        for index, item in enumerate(node.values):
            yield from filter(None, (node.keys[index], item))
        return
    for field, value in ast.iter_fields(node):
        if field not in _NOT_BEHAVIOUR:
            yield from (x for x in (value if isinstance(value, list) else [value]) if isinstance(x, ast.AST))
