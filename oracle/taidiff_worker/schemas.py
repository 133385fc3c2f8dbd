"""JSON Schemas from annotations and defaults. What is not understood gives {}, which allows anything."""

from __future__ import annotations

import ast
import sys
import typing
from collections import ChainMap, abc
from typing import Any

Schema = dict[str, Any]

_MAX_DEPTH = 12
_TYPE_NAMES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_WRAPPERS = ("Annotated", "Final", "NotRequired", "ReadOnly", "Required")


def default_schema(default: object) -> Schema:
    """A default of None says nothing of what else is meant."""
    if default is None or not isinstance(
        default, (str, bytes, int, float, list, tuple, set, frozenset, dict)
    ):
        return {}
    return annotation_schema(type(default), {})


def annotation_schema(annotation: object, namespace: dict[str, Any]) -> Schema:
    """namespace holds the globals that a string annotation is read in."""
    return _Reader(namespace, ()).schema(annotation)


class _Reader:
    def __init__(self, namespace: dict[str, Any], within: tuple[object, ...]) -> None:
        self._namespace = namespace
        self._within = within

    def schema(self, hint: Any) -> Schema:
        if len(self._within) > _MAX_DEPTH or any(hint is outer for outer in self._within):
            return {}
        return _Reader(self._namespace, (*self._within, hint))._read(hint)

    def _read(self, hint: Any) -> Schema:
        if hint is None:
            return {"type": "null"}
        if isinstance(hint, (str, typing.ForwardRef)):
            return self._text(hint if isinstance(hint, str) else hint.__forward_arg__)
        origin, args = typing.get_origin(hint), typing.get_args(hint)
        form = _form(origin)
        if form in ("Union", "UnionType"):
            return _union([self.schema(arg) for arg in args])
        if form == "Literal":
            return {"enum": list(args)} if all(type(arg) in _TYPE_NAMES for arg in args) else {}
        if form in _WRAPPERS:
            return self.schema(args[0])
        if hasattr(hint, "__supertype__"):  # a NewType
            return self.schema(hint.__supertype__)
        if type(hint).__name__ == "TypeAliasType":
            return self.schema(hint.__value__)
        cls = origin or hint
        return self._class(cls, args) if isinstance(cls, type) else {}

    def _class(self, cls: type, args: tuple[Any, ...]) -> Schema:
        if cls in _TYPE_NAMES:
            return {"type": _TYPE_NAMES[cls]}
        if cls in (bytes, bytearray):
            return {"type": "string", "format": "bytes"}
        if hasattr(cls, "__required_keys__"):
            return self._typed_dict(cls)
        if cls in (dict, abc.Mapping, abc.MutableMapping):
            return {"type": "object", **({"additionalProperties": self.schema(args[-1])} if args else {})}
        if cls is tuple and args and args[-1] is not Ellipsis:
            items = [self.schema(arg) for arg in args]
            return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
        unique = cls in (set, frozenset, abc.Set, abc.MutableSet)
        if not unique and cls not in (
            list,
            tuple,
            abc.Sequence,
            abc.MutableSequence,
            abc.Iterable,
            abc.Collection,
        ):
            return {}
        schema: Schema = {"type": "array", **({"items": self.schema(args[0])} if args else {})}
        return {**schema, "uniqueItems": True} if unique else schema

    def _typed_dict(self, cls: Any) -> Schema:
        reader = _Reader(getattr(sys.modules.get(cls.__module__), "__dict__", {}), self._within)
        try:
            fields = dict(cls.__annotations__)
        except NameError:  # evaluated only now, from Python 3.14
            return {"type": "object"}

        def is_required(name: str) -> bool:
            # __required_keys__ cannot see a mark within a string annotation.
            outermost = getattr(fields[name], "__forward_arg__", "").partition("[")[0].rpartition(".")[2]
            return outermost == "Required" or (outermost != "NotRequired" and name in cls.__required_keys__)

        return {
            "type": "object",
            "properties": {name: reader.schema(hint) for name, hint in fields.items()},
            "required": [name for name in fields if is_required(name)],
        }

    def _text(self, text: str) -> Schema:
        try:
            node = ast.parse(text.strip(), mode="eval").body
            # By halves: before Python 3.10 types have no `|`, and one half may be unknown.
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
                return _union([self.schema(ast.unparse(half)) for half in (node.left, node.right)])
            return self.schema(eval(text.strip(), {}, _Names(self._namespace)))
        except Exception:
            return {}


class _Names(ChainMap[str, Any]):
    """Also knows what is usually imported only for a type checker, and takes the rest for Any."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace, vars(sys.modules["builtins"]), vars(typing))

    def __missing__(self, key: str) -> Any:
        return Any


def _form(origin: object) -> str:
    return str(getattr(origin, "_name", None) or getattr(origin, "__name__", ""))


def _union(schemas: list[Schema]) -> Schema:
    choices: list[Schema] = []
    for schema in schemas:
        if not schema:
            return {}
        choices += [choice for choice in schema.get("anyOf", [schema]) if choice not in choices]
    return choices[0] if len(choices) == 1 else {"anyOf": choices}
