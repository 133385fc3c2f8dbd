"""Reads what functions do with their parameters, to learn the keys and types that no annotation gives.

The reading is one pass over the source that follows calls within the user's files. It runs nothing.
An expression gives the Use of the value that it stands for, or None if that does not come from an argument.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from . import signs
from .definitions import function_node
from .schemas import Schema
from .statics import UNKNOWN, Statics
from .uses import Use, either, flow, holding, item_of, mark, tuple_of

_MAX_CALL_DEPTH = 6
_MAX_CONSTANTS = 40

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass
class Summary:
    """What one function does with its parameters."""

    arguments: ast.arguments
    params: dict[str, Use]
    result: Use = field(default_factory=Use)
    returns_value: bool = False

    def bind(self, args: list[Use | None], kwargs: dict[str | None, Use | None]) -> None:
        """Passes a caller's values on to the parameters."""
        positional = [self.params[p.arg] for p in (*self.arguments.posonlyargs, *self.arguments.args)]
        rest, keywords = self.arguments.vararg, self.arguments.kwarg
        if rest is not None:
            positional += [self.params[rest.arg].part("item")] * len(args)
        for value, param in zip(args, positional, strict=False):
            flow(value, param)
        for name, value in kwargs.items():
            if name in self.params:
                flow(value, self.params[name])
            elif keywords is not None:
                flow(
                    value, self.params[keywords.arg].part("key", name) if name else self.params[keywords.arg]
                )


class Usage:
    """Reads each function once."""

    def __init__(self, files: Iterable[str], declared: Callable[[Any], dict[str, Schema]]) -> None:
        """files are the user's. declared gives the schemas of a function's annotated parameters."""
        self._files = files
        self._declared = declared
        self._summaries: dict[tuple[object, type | None], Summary] = {}
        self._instances: dict[type, Use] = {}
        self._depth = 0

    def instance(self, cls: type) -> Use:
        """What all the methods of a class do with self. One may store an argument that another reads."""
        use = self._instances.setdefault(cls, Use())
        use.instance_of = cls
        return use

    def of(self, function: Any, owner: type | None = None) -> Summary | None:
        """owner is the class on whose instance a method is called."""
        function = inspect.unwrap(getattr(function, "__func__", function))
        if not inspect.isfunction(function) or function.__code__.co_filename not in self._files:
            return None
        node = function_node(function.__code__)
        if (function, owner) in self._summaries or node is None or self._depth > _MAX_CALL_DEPTH:
            return self._summaries.get((function, owner))
        summary = self._summaries[function, owner] = _new_summary(node)
        for name, schema in self._declared(function).items():
            if name in summary.params:
                summary.params[name].declared = schema
        scope: dict[str, Use | None] = dict(summary.params)
        if owner is not None and scope:
            scope[next(iter(scope))] = self.instance(owner)
        self._depth += 1
        try:
            _Reader(self, function.__globals__, scope, summary).body(node.body)
        finally:
            self._depth -= 1
        return summary


def _new_summary(node: FunctionNode) -> Summary:
    a = node.args
    parameters = filter(None, (*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs, a.kwarg))
    return Summary(a, {parameter.arg: Use() for parameter in parameters})


class _Reader:
    """Reads the body of one function."""

    def __init__(
        self, usage: Usage, module: Mapping[str, Any], scope: dict[str, Use | None], summary: Summary
    ) -> None:
        self._usage = usage
        self._module = module
        self._scope = scope
        self._known = Statics(module, scope)
        self._summary = summary
        self._inner: dict[str, Summary] = {}  # the functions that are defined in this one
        self._conditional = 0

    # Statements

    def body(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _branches(self, *bodies: list[ast.stmt]) -> None:
        self._conditional += 1
        for body in bodies:
            self.body(body)
        self._conditional -= 1

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                value = self.read(node.value)
                for target in node.targets:
                    self._assign(target, value)
            case ast.AnnAssign(value=ast.expr() as value_node):
                self._assign(node.target, self.read(value_node))
            case ast.AugAssign():
                self.read(ast.BinOp(node.target, node.op, node.value))
            case ast.Return(value=ast.expr() as value_node):
                self._summary.returns_value |= self._known.constant(value_node) is not None
                flow(self.read(value_node), self._summary.result)
            case ast.For() | ast.AsyncFor():
                self._bind(node.target, item_of(self.read(node.iter)))
                self._branches(node.body, node.orelse)
            case ast.If() | ast.While():
                self._test(node.test)
                self._branches(node.body, node.orelse)
            case ast.Match():
                subject = self.read(node.subject)
                for case in node.cases:
                    self._pattern(case.pattern, subject)
                    self._branches(case.body)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._nested(node).body(node.body)
            case ast.ClassDef():
                pass
            case _:
                self._children(node)

    def _children(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._statement(child)
            elif isinstance(child, ast.expr):
                self.read(child)
            else:
                self._children(child)

    def _nested(self, node: FunctionNode) -> _Reader:
        summary = self._inner[getattr(node, "name", "")] = _new_summary(node)
        reader = _Reader(self._usage, self._module, {**self._scope, **summary.params}, summary)
        reader._inner = self._inner
        return reader

    def _bind(self, target: ast.expr, value: Use | None) -> None:
        """Gives a loop's variables new values, whatever they were."""
        conditional, self._conditional = self._conditional, 0
        self._assign(target, value)
        self._conditional = conditional

    def _assign(self, target: ast.expr, value: Use | None) -> None:
        match target:
            case ast.Name(id=name):
                # After `if x is None: x = []`, what is done with x is still done with the argument.
                self._scope[name] = either(value, self._scope.get(name)) if self._conditional else value
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                mark(value, "array" if any(isinstance(part, ast.Starred) for part in parts) else "unpacked")
                for i, part in enumerate(parts):
                    self._assign(part, None if value is None else value.part("position", i))
            case ast.Attribute():
                owner = self.read(target.value)
                if owner is not None and owner.instance_of is not None:
                    flow(value, owner.part("attribute", target.attr))
            case ast.Subscript():
                container, key = self.read(target.value), self._known.constant(target.slice)
                self.read(target.slice)
                mark(container, "object" if isinstance(key, str) else "mapping")
                if container is not None and key is UNKNOWN:
                    flow(value, container.part("value"))

    def _pattern(self, pattern: ast.pattern, subject: Use | None) -> None:
        if subject is None:
            return
        match pattern:
            case ast.MatchValue():
                signs.compared(subject, self._known.constant(pattern.value))
            case ast.MatchSingleton():
                signs.compared(subject, pattern.value)
            case ast.MatchClass():
                subject.tested.update(signs.kinds_of_classes(self._known.static(pattern.cls)))
            case ast.MatchMapping():
                for key, inner in zip(pattern.keys, pattern.patterns, strict=True):
                    self._pattern(inner, self._key(subject, key, needed=False))
            case ast.MatchSequence():
                subject.tested.add("array")
                for inner in pattern.patterns:
                    self._pattern(inner, subject.part("item"))
            case ast.MatchOr():
                for inner in pattern.patterns:
                    self._pattern(inner, subject)
            case ast.MatchAs():
                self._scope[pattern.name or "_"] = subject
                if pattern.pattern is not None:
                    self._pattern(pattern.pattern, subject)

    # Expressions

    def _test(self, node: ast.expr) -> None:
        """Reads an expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp):
            for operand in node.values:
                self._test(operand)
        elif (value := self.read(node)) is not None:
            value.truth_tests += 1

    def read(self, node: ast.expr) -> Use | None:
        value = self._read(node)
        if value is not None:
            value.reads += 1
        return value

    def _read(self, node: ast.expr) -> Use | None:
        match node:
            case ast.Name():
                return self._scope.get(node.id)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Attribute():
                return signs.attribute(self.read(node.value), node.attr)
            case ast.Call():
                return self._call(node)
            case ast.Compare():
                self._compare(node)
            case ast.BinOp():
                return self._operation(node)
            case ast.BoolOp():
                values = [self.read(operand) for operand in node.values]
                if isinstance(node.op, ast.Or) and values[0] is not None:
                    signs.falls_back_to(values[0], self._known.constant(node.values[-1]))
                return either(*values) if isinstance(node.op, ast.Or) else values[-1]
            case ast.UnaryOp(op=ast.Not()):
                self._test(node.operand)
            case ast.UnaryOp():
                mark(self.read(node.operand), "integer")
            case ast.IfExp():
                self._test(node.test)
                return either(self.read(node.body), self.read(node.orelse))
            case ast.NamedExpr():
                self._scope[node.target.id] = value = self._read(node.value)
                return value
            case ast.Await():
                return self._read(node.value)
            case ast.Tuple():
                return tuple_of(self.read(part) for part in node.elts)
            case ast.List() | ast.Set():
                return holding(either(*(self.read(item) for item in node.elts)))
            case ast.Starred():
                return item_of(self.read(node.value))
            case ast.Dict():
                return self._dict(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                self._nested(node).read(node.body)
            case ast.FormattedValue(format_spec=ast.JoinedStr(values=[*_, ast.Constant(value=str(spec))])):
                mark(self.read(node.value), *signs.kinds_of_format(spec))
            case _:
                self._children(node)
        return None

    def _dict(self, node: ast.Dict) -> Use:
        whole = Use()
        for key, value_node in zip(node.keys, node.values, strict=True):
            value = self.read(value_node)
            if key is None:
                flow(signs.copied(value), whole)
            elif isinstance(name := self._known.constant(key), str):
                flow(value, whole.part("key", name))
            else:
                self.read(key)
        return whole

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Use:
        outer = dict(self._scope)
        for loop in node.generators:
            self._bind(loop.target, item_of(self.read(loop.iter)))
            for condition in loop.ifs:
                self._test(condition)
        result = Use()
        if isinstance(node, ast.DictComp):
            match node.generators[0].iter:
                case ast.Call(func=ast.Attribute(attr="items", value=original)):  # It has the same keys.
                    flow(self.read(original), result)
            self.read(node.key)
            flow(self.read(node.value), result.part("value"))
        else:
            flow(self.read(node.elt), result.part("item"))
        self._scope.clear()
        self._scope.update(outer)
        return result

    def _key(self, container: Use, key_node: ast.expr, needed: bool) -> Use:
        """The value of a dict at a key, which may be a constant."""
        key = self._known.constant(key_node)
        container.kinds.add("object")
        if not isinstance(key, str):
            self.read(key_node)
            return container.part("value")
        value = container.part("key", key)
        value.needed |= needed
        value.asked |= not needed
        return value

    def _subscript(self, node: ast.Subscript) -> Use | None:
        container = self.read(node.value)
        if isinstance(node.slice, ast.Slice):
            for bound in filter(None, (node.slice.lower, node.slice.upper, node.slice.step)):
                mark(self.read(bound), "integer")
            mark(container, "sequence")
            return container
        key = self._known.constant(node.slice)
        if container is None:
            self._looked_up(self.read(node.slice), node.value)
            return None
        if isinstance(key, str):
            return self._key(container, node.slice, needed=True)
        if isinstance(key, int):
            container.kinds.add("sequence")
            return container.part("position", key) if 0 <= key < _MAX_CONSTANTS else container.part("item")
        index = self.read(node.slice)
        if signs.looks_like_index(node.slice):
            mark(index, "integer")
            container.kinds.add("sequence")
            return container.part("item")
        container.kinds.add("mapping")
        return container.part("value")

    def _looked_up(self, value: Use | None, container: ast.expr) -> None:
        """A value that is looked up in a constant may well be one of its members."""
        members = self._known.constant(container)
        if value is None:
            return
        if isinstance(members, str):
            value.kinds.update(("string", "character"))
        elif isinstance(members, (dict, list, tuple, set, frozenset)):
            ordered = sorted(members, key=repr) if isinstance(members, (set, frozenset)) else list(members)
            for member in ordered[:_MAX_CONSTANTS]:
                signs.compared(value, member)

    def _compare(self, node: ast.Compare) -> None:
        operands = [node.left, *node.comparators]
        values = [self.read(operand) for operand in operands]
        for i, operator in enumerate(node.ops):
            left, right = values[i], values[i + 1]
            if isinstance(operator, (ast.In, ast.NotIn)):
                self._looked_up(left, operands[i + 1])
                if right is not None:
                    signs.searched_for(right, self._known.constant(operands[i]))
                continue
            for value, other in ((left, operands[i + 1]), (right, operands[i])):
                if value is not None:
                    signs.compared(value, self._known.example(other))

    def _operation(self, node: ast.BinOp) -> Use | None:
        left, right = self.read(node.left), self.read(node.right)
        signs.operands(node.op, left, self._known.example(node.left), right, self._known.example(node.right))
        return either(left, right) if isinstance(node.op, (ast.Add, ast.BitOr)) else None

    # Calls

    def _call(self, node: ast.Call) -> Use | None:
        callee = self._known.static(node.func)
        if isinstance(node.func, ast.Attribute) and callee is UNKNOWN:
            return self._method(node, node.func)
        args, kwargs = self._arguments(node)
        if isinstance(node.func, ast.Name) and node.func.id in self._inner:
            return self._enter(self._inner[node.func.id], args, kwargs)
        if isinstance(node.func, ast.Name) and callee is UNKNOWN:
            mark(self._scope.get(node.func.id), "opaque")
            return None
        if isinstance(callee, type) and (constructor := self._usage.of(vars(callee).get("__init__"), callee)):
            self._enter(constructor, [None, *args], kwargs)
            return self._usage.instance(callee)
        owner = getattr(callee, "__self__", None) if inspect.ismethod(callee) else None
        if summary := self._usage.of(
            callee, None if owner is None or isinstance(owner, type) else type(owner)
        ):
            return self._enter(summary, args if owner is None else [None, *args], kwargs)
        return self._library(callee, node, args)

    def _arguments(self, node: ast.Call) -> tuple[list[Use | None], dict[str | None, Use | None]]:
        args = [self.read(arg) for arg in node.args]
        kwargs = {keyword.arg: self.read(keyword.value) for keyword in node.keywords}
        mark(kwargs.get(None), "object")
        return args, kwargs

    def _enter(self, summary: Summary, args: list[Use | None], kwargs: dict[str | None, Use | None]) -> Use:
        summary.bind(args, kwargs)
        return summary.result

    def _key_function(self, node: ast.Call, items: Use | None) -> None:
        """Reads the lambda of sorted(items, key=lambda item: ...), or of filter and map."""
        for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
            if isinstance(argument, ast.Lambda):
                reader = self._nested(argument)
                reader._summary.bind([items], {})
                reader.read(argument.body)

    def _library(self, callee: Any, node: ast.Call, args: list[Use | None]) -> Use | None:
        first = args[0] if args else None
        name = signs.library_name(callee)
        match name:
            case "isinstance" if first is not None and len(node.args) == 2:
                first.tested.update(signs.kinds_of_classes(self._known.static(node.args[1])))
            case "enumerate":
                return holding(tuple_of([None, item_of(first)]))
            case "zip" | "itertools.zip_longest":
                return holding(tuple_of(map(item_of, args)))
            case "list" | "tuple" | "set" | "sorted" | "reversed" | "iter" | "collections.deque":
                self._key_function(node, item_of(first))
                return holding(item_of(first))
            case "filter" | "map" if len(args) == 2:
                self._key_function(node, item_of(args[1]))
                return holding(item_of(args[1])) if name == "filter" else None
            case "min" | "max" | "next" if len(args) == 1 or name == "next":
                self._key_function(node, item_of(first))
                return item_of(first)
            case "min" | "max":
                for value, other in product(filter(None, args), node.args):
                    signs.compared(value, self._known.example(other))
                return either(*args)
            case "dict" | "collections.OrderedDict":
                return signs.copied(first)
            case "copy.copy" | "copy.deepcopy" | "os.fspath" | "posix.fspath":
                return first
            case "typing.cast":
                return args[-1] if args else None
        return signs.passed_to(name, args)

    def _method(self, node: ast.Call, attribute: ast.Attribute) -> Use | None:
        owner, name = self.read(attribute.value), attribute.attr
        if owner is not None and owner.instance_of is not None:
            member = inspect.getattr_static(owner.instance_of, name, None)
            is_static = isinstance(member, staticmethod)
            args, kwargs = self._arguments(node)
            summary = self._usage.of(member, None if is_static else owner.instance_of)
            return self._enter(summary, args if is_static else [None, *args], kwargs) if summary else None
        if name in ("get", "pop", "setdefault") and node.args:
            return self._get(owner, node, attribute)
        args, _ = self._arguments(node)
        if owner is None:
            signs.passed_to_method(name, args)
            return None
        first = args[0] if args else None
        match name:
            case "items":
                return holding(tuple_of([None, signs.all_values(owner)]))
            case "values":
                return holding(signs.all_values(owner))
            case "keys" | "update":
                signs.copied(owner)
                flow(signs.copied(first), owner)
            case "copy":
                return owner
            case "append" | "appendleft" | "add" | "insert" | "extend" if args:
                owner.kinds.add("set" if name == "add" else "array")
                flow(item_of(first) if name == "extend" else args[-1], owner.part("item"))
            case "pop" | "popleft" | "sort" | "reverse" | "remove":
                owner.kinds.add("array")
                self._key_function(node, owner.part("item"))
                return owner.part("item")
            case _:
                signs.passed_to_method(name, args)
                return signs.method(owner, name)
        return None

    def _get(self, owner: Use | None, node: ast.Call, attribute: ast.Attribute) -> Use | None:
        defaults = [self.read(default) for default in node.args[1:]]
        if owner is None:
            self._looked_up(self.read(node.args[0]), attribute.value)
            return None
        if attribute.attr == "pop" and isinstance(self._known.constant(node.args[0]), int):
            owner.kinds.add("array")
            return owner.part("item")
        value = self._key(owner, node.args[0], needed=attribute.attr == "pop" and not defaults)
        if defaults:
            signs.defaults_to(value, self._known.constant(node.args[1]))
        return value
