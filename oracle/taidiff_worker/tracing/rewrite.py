"""Compiles a source file with calls to the probes in it."""

from __future__ import annotations

import ast
import warnings
import zlib
from itertools import pairwise
from types import CodeType
from typing import Any

PROBE_PREFIX = "_taidiff_"
DETAILS = 256
LIBRARY_BIT = 1 << 50  # set in the sites of files that are not the user's

_FILE_SHIFT = 26
_FILE_MASK = (1 << 24) - 1

_COMPARISONS = {
    ast.Eq: "equal",
    ast.NotEq: "unequal",
    ast.Lt: "less",
    ast.LtE: "at_most",
    ast.Gt: "greater",
    ast.GtE: "at_least",
    ast.In: "within",
    ast.NotIn: "outside",
}
# Methods that are called often, and are nearly always a built-in one that has nothing to tell.
_DULL_METHODS = frozenset(("append", "extend", "join", "items", "keys", "values", "group", "start", "end"))
_SKIPPED_FIELDS = ("annotation", "returns", "type_params", "pattern", "decorator_list", "ctx", "op")

# A function's statements, as site and line, and the names that it reads, such as ("f",) or ("self", "f").
Body = tuple[list[tuple[int, int]], list[tuple[str, ...]]]


def rewrite(path: str, source: bytes, own: bool) -> tuple[CodeType, dict[int, Body]]:
    """Returns the module's code, and each function's body by its first line. No site depends on path."""
    base = (zlib.crc32(source) & _FILE_MASK) << _FILE_SHIFT
    rewriter = _Rewriter(base if own else base | LIBRARY_BIT)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = rewriter.visit(ast.parse(source, path))
        return compile(tree, path, "exec", dont_inherit=True), rewriter.bodies


def paired(a: int, b: int) -> int:
    """The feature of two things that happen together. It is no statement, and lies below all sites."""
    return hash((a, b)) % (1 << _FILE_SHIFT) | 1


def _place(node: Any) -> dict[str, Any]:
    return {"lineno": node.lineno, "col_offset": node.col_offset}


def _probe(name: str, at: ast.AST, *args: Any) -> ast.expr:
    """A call of a probe. An argument that is no node becomes a constant."""
    place = _place(at)
    nodes = [arg if isinstance(arg, ast.expr) else ast.Constant(arg, **place) for arg in args]
    return ast.Call(ast.Name(PROBE_PREFIX + name, ast.Load(), **place), nodes, [], **place)


class _Rewriter:
    def __init__(self, base: int) -> None:
        self.bodies: dict[int, Body] = {}
        self._last_site = base
        self._body: Body | None = None
        self._locals: set[str] = set()
        self._rules: dict[type, Any] = {
            ast.FunctionDef: self._function,
            ast.AsyncFunctionDef: self._function,
            ast.For: self._loop,
            ast.AsyncFor: self._loop,
            ast.While: self._loop,
            ast.If: self._choice,
            ast.IfExp: self._choice,
            ast.comprehension: self._comprehension,
            **dict.fromkeys(
                (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), self._generators_first
            ),
            ast.Match: self._match,
            ast.BoolOp: self._boolean,
            ast.Compare: self._comparison,
            ast.Call: self._call,
            ast.Subscript: self._subscript,
            ast.Attribute: self._attribute,
            ast.Name: self._name,
            ast.arg: self._parameter,
        }

    def visit(self, node: Any) -> Any:
        return self._rules.get(type(node), self._children)(node)

    def _site(self) -> int:
        self._last_site += DETAILS
        return self._last_site

    def _children(self, node: Any) -> Any:
        for field in node._fields:
            value = None if field in _SKIPPED_FIELDS else getattr(node, field, None)
            if isinstance(value, ast.AST):
                setattr(node, field, self.visit(value))
            elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, field, self._block(value))
            elif isinstance(value, list):
                value[:] = [self.visit(item) if isinstance(item, ast.AST) else item for item in value]
        return node

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        out: list[ast.stmt] = []
        for statement in statements:
            is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if self._body and not is_text and not isinstance(statement, (ast.Global, ast.Nonlocal)):
                site = self._site()
                self._body[0].append((site, statement.lineno))
                out.append(ast.Expr(_probe("hit", statement, site), **_place(statement)))
            out.append(self.visit(statement))
        return out

    def _function(self, node: ast.FunctionDef) -> ast.AST:
        outer = self._body, self._locals
        self._body = self.bodies[min([node.lineno, *(d.lineno for d in node.decorator_list)])] = ([], [])
        self._locals = set(self._locals)
        self._children(node)
        self._body, self._locals = outer
        return node

    def _parameter(self, node: ast.arg) -> ast.AST:
        if self._body and node.arg not in ("self", "cls"):
            self._locals.add(node.arg)
        return node

    def _name(self, node: ast.Name) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            if self._body:
                self._locals.add(node.id)
        elif self._body and node.id not in self._locals:
            self._body[1].append((node.id,))
        return node

    def _attribute(self, node: ast.Attribute) -> ast.AST:
        if self._body and isinstance(node.value, ast.Name) and node.value.id not in self._locals:
            self._body[1].append((node.value.id, node.attr))
        return self._children(node)  # type: ignore[no-any-return]

    def _fixedness(self, node: ast.AST) -> int:
        """2 for a literal, 1 for a global or an attribute of self, and 0 for what may well be the input."""
        if isinstance(node, ast.Name):
            return int(node.id not in self._locals)
        if isinstance(node, ast.Attribute):
            return self._fixedness(node.value)
        return 2 * isinstance(node, (ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict))

    def _fixed_one(self, a: ast.AST, b: ast.AST) -> tuple[bool, bool]:
        """Which of two operands, if any, seems not to depend on the input."""
        first, second = self._fixedness(a), self._fixedness(b)
        return first > second, second >= max(first, 1)

    def _generators_first(self, node: ast.ListComp) -> ast.AST:
        """A comprehension binds its names after it uses them."""
        names = (name for generator in node.generators for name in ast.walk(generator.target))
        if self._body:
            self._locals.update(name.id for name in names if isinstance(name, ast.Name))
        return self._children(node)  # type: ignore[no-any-return]

    def _loop(self, node: ast.For | ast.While) -> ast.AST:
        self._children(node)
        if isinstance(node, ast.While):
            node.test = self._tested(node.test)
        node.body.insert(0, ast.Expr(_probe("step", node), **_place(node)))
        return node

    def _tested(self, node: ast.expr) -> ast.expr:
        """Records the truth of an expression that has been rewritten, unless its own probes show that."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._tested(node.operand)
        elif isinstance(node, ast.BoolOp):
            node.values[-1] = self._tested(node.values[-1])
        elif not isinstance(node, ast.Constant) and not hasattr(node, "is_recorded"):
            return _probe("truth", node, self._site(), node)
        return node

    def _choice(self, node: ast.If | ast.IfExp) -> ast.AST:
        self._children(node)
        node.test = self._tested(node.test)
        return node

    def _comprehension(self, node: ast.comprehension) -> ast.AST:
        self._children(node)
        node.ifs = [self._tested(test) for test in node.ifs]
        return node

    def _boolean(self, node: ast.BoolOp) -> ast.AST:
        self._children(node)
        node.values[:-1] = map(self._tested, node.values[:-1])
        return node

    def _match(self, node: ast.Match) -> ast.AST:
        parts = [part for case in node.cases for part in ast.walk(case.pattern)]
        values = [part.value for part in parts if isinstance(part, ast.Constant)]
        self._children(node)
        node.subject = _probe("subject", node, self._site(), node.subject, tuple(values))
        return node

    def _comparison(self, node: ast.Compare) -> ast.AST:
        """A chain such as `a < b < c` becomes `a < hold(b) and held() < c`."""
        fixed = [self._fixed_one(a, b) for a, b in pairwise((node.left, *node.comparators))]
        self._children(node)
        if any(type(op) not in _COMPARISONS for op in node.ops):
            return node
        links = []
        left = node.left
        for i, (op, right) in enumerate(zip(node.ops, node.comparators, strict=True)):
            if i < len(node.ops) - 1:
                right = _probe("hold", node, right)
            link = _probe(_COMPARISONS[type(op)], node, self._site(), left, right, *fixed[i])
            vars(link)["is_recorded"] = True
            links.append(link)
            left = _probe("held", node)
        return links[0] if len(links) == 1 else ast.BoolOp(ast.And(), links, **_place(node))

    def _call(self, node: ast.Call) -> ast.AST:
        self._children(node)
        function = node.func
        if isinstance(function, ast.Name) and function.id == "len" and function.id not in self._locals:
            node.args.insert(0, function)
            node.func = ast.Name(PROBE_PREFIX + "measure", ast.Load(), **_place(node))
        elif not (isinstance(function, ast.Attribute) and function.attr in _DULL_METHODS):
            node.func = _probe("callee", node, self._site(), function)
        return node

    def _subscript(self, node: ast.Subscript) -> ast.AST:
        key = node.slice
        fixed = self._fixed_one(key, node.value)
        self._children(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        if isinstance(key, ast.Slice):
            if key.step is None and (key.lower is None) != (key.upper is None):
                return _probe("part", node, self._site(), node.value, key.lower, key.upper)
            return node
        is_position = isinstance(key, ast.Constant) and isinstance(key.value, int)
        if is_position or isinstance(key, (ast.Tuple, ast.BinOp, ast.UnaryOp)):
            return node
        return _probe("item", node, self._site(), node.value, node.slice, *fixed)
