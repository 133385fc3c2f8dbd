"""JSON Schemas from annotations and defaults.

{} allows anything. These keys are added to JSON Schema:

    format    "bytes", or the generator of a type of the library, such as "datetime"; "tuple"; or "enum"
    class     the value is an instance of this class of the module
    unknown   no value of this type can be generated
    guess     nothing is known, so the name of the parameter or key decides
"""

from __future__ import annotations

import ast
import inspect
import sys
import typing
from collections import ChainMap, abc
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, replace
from enum import Enum
from typing import Any

from .instances import Classes
from .shapes import declared_fields

Schema = dict[str, Any]

NULL: Schema = {"type": "null"}
GUESS: Schema = {"guess": True}
# Stands where a type has recurred often enough. A list of it is empty, and a union takes another branch.
_TOO_DEEP: Schema = {"unknown": "a type that contains itself"}

_MAX_RECURSIONS = 2
_MAX_DEPTH = 40
_MAX_RECORDS = 12  # After so many classes in one annotation, any that can be left out is.

_TYPE_NAMES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_FORMATS = {
    "builtins.bytes": "bytes",
    "builtins.bytearray": "bytes",
    "datetime.datetime": "datetime",
    "datetime.date": "date",
    "datetime.time": "time",
    "datetime.timedelta": "timedelta",
    "decimal.Decimal": "decimal",
    "os.PathLike": "pathlib-path",
    "pathlib.PurePath": "pathlib-path",
    "uuid.UUID": "uuid",
}
_WRAPPERS = ("Final", "NotRequired", "ReadOnly", "Required", "Unpack")
_LISTS = (list, tuple, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection, abc.Container)
_SETS = (set, frozenset, abc.Set, abc.MutableSet)
_DICTS = (dict, abc.Mapping, abc.MutableMapping)
# The constraints of pydantic and of annotated_types, by the names of their attributes.
_CONSTRAINTS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "min_length": "minLength",
    "max_length": "maxLength",
    "pattern": "pattern",
}


def module_globals(name: str) -> Mapping[str, Any]:
    return getattr(sys.modules.get(name), "__dict__", {})


class Schemas:
    """Reads the annotations of one reference."""

    def __init__(
        self, classes: Classes, globals_of: Callable[[str], Mapping[str, Any]] = module_globals
    ) -> None:
        """globals_of gives the names that a module's string annotations are read with."""
        self.classes = classes
        self.globals_of = globals_of

    def of_annotation(self, annotation: object, module: str) -> Schema:
        return _Reader(self, module, []).schema(annotation)

    def of_default(self, default: object) -> Schema:
        """None says nothing of what else is meant, and nor does a marker such as object()."""
        if default is None or default is inspect.Parameter.empty or default is Ellipsis:
            return {}
        schema = self.of_annotation(type(default), "")
        return {} if "unknown" in schema and not callable(default) else schema


@dataclass(frozen=True)
class _Reader:
    schemas: Schemas
    module: str
    records: list[type]  # all that have been read; the readers of one annotation share this list
    within: tuple[object, ...] = ()
    avoidable: bool = False  # An enclosing list, dict or union can do without the value.

    def schema(self, hint: Any) -> Schema:
        recursions = sum(hint is outer or (isinstance(hint, str) and hint == outer) for outer in self.within)
        if recursions >= _MAX_RECURSIONS or len(self.within) > _MAX_DEPTH:
            return _TOO_DEEP
        return replace(self, within=(*self.within, hint))._read(hint)

    def _part(self, hint: Any) -> Schema:
        return replace(self, avoidable=True).schema(hint)

    def _read(self, hint: Any) -> Schema:
        if hint is None:
            return NULL
        if isinstance(hint, (str, typing.ForwardRef)):
            return self._text(hint if isinstance(hint, str) else hint.__forward_arg__)
        origin, args = typing.get_origin(hint), typing.get_args(hint)
        form = str(getattr(origin, "_name", None) or getattr(origin, "__name__", ""))
        if form in ("Union", "UnionType"):
            return self._union(args)
        if form == "Literal":
            plain = [arg for arg in args if type(arg) in _TYPE_NAMES]
            members = [self._enum(type(arg), [arg]) for arg in args if isinstance(arg, Enum)]
            return union([{"enum": plain}, *members] if plain else members)
        if form == "Annotated":
            return _constrained(self.schema(args[0]), args[1:])
        if form in _WRAPPERS:
            return self.schema(args[0])
        if isinstance(hint, typing.TypeVar):
            return self._union(hint.__constraints__ or (hint.__bound__ or Any,))
        if hasattr(hint, "__supertype__"):  # a NewType
            return self.schema(hint.__supertype__)
        cls = origin or hint
        if type(cls).__name__ == "TypeAliasType":
            return self.schema(cls.__value__)
        return self._class(cls, args) if isinstance(cls, type) and cls not in (Any, object) else {}

    def _union(self, hints: Iterable[Any]) -> Schema:
        hints = list(hints)
        read = self._part if any(hint in (None, type(None), "None") for hint in hints) else self.schema
        return union([read(hint) for hint in hints])

    def _text(self, text: str) -> Schema:
        try:
            node = ast.parse(text.strip(), mode="eval").body
            # By halves, since one half may be unknown.
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
                return self._union(ast.unparse(half) for half in (node.left, node.right))
            hint = eval(text.strip(), {}, _Names(self.schemas.globals_of(self.module)))
        except Exception:
            return {}
        return self.schema(hint)

    def _class(self, cls: type, args: tuple[Any, ...]) -> Schema:
        if cls in _TYPE_NAMES:
            return {"type": _TYPE_NAMES[cls]}
        if issubclass(cls, Enum):
            return self._enum(cls, list(cls))
        for base in cls.__mro__:
            name = f"{base.__module__.partition('.')[0]}.{base.__name__}"
            if name in _FORMATS:
                return {"type": "string", "format": _FORMATS[name]}
        if cls.__module__ == "numbers":
            return {"type": "integer" if cls.__name__ == "Integral" else "number"}
        if cls in _DICTS:
            return self._dict(args)
        if cls is tuple and args and args[-1] is not Ellipsis:
            return _fixed([self.schema(arg) for arg in args])
        if cls in _LISTS or cls in _SETS:
            return self._list(cls, args)
        if self.avoidable and len(self.records) >= _MAX_RECORDS:
            return _TOO_DEEP
        self.records.append(cls)
        return replace(self, module=cls.__module__)._record(cls)

    def _list(self, cls: type, args: tuple[Any, ...]) -> Schema:
        schema: Schema = {"type": "array", **({"items": self._part(args[0])} if args else {})}
        if cls in _SETS:
            schema["uniqueItems"] = True
        if cls is tuple:
            schema["format"] = "tuple"
        return _container(schema, "items")

    def _dict(self, args: tuple[Any, ...]) -> Schema:
        schema: Schema = {
            "type": "object",
            **({"additionalProperties": self._part(args[-1])} if args else {}),
        }
        keys = self.schema(args[0]) if args else {}
        if keys and keys != {"type": "string"} and "unknown" not in keys:
            schema["propertyNames"] = keys
        return _container(schema, "additionalProperties")

    def _enum(self, cls: type, members: list[Any]) -> Schema:
        name = self.schemas.classes.name_of(cls)
        values = [member.value for member in members if type(member.value) in _TYPE_NAMES]
        if name is None or not values:
            return _unknown(cls)
        travels_plain = issubclass(cls, (str, int, float))
        return {"enum": values, "class": name, **({} if travels_plain else {"format": "enum"})}

    def _record(self, cls: Any) -> Schema:
        try:
            hints = {
                name: hint
                for base in reversed(cls.__mro__)
                for name, hint in inspect.get_annotations(base).items()
            }
        except NameError:  # evaluated only now, from Python 3.14
            hints = {}
        if hasattr(cls, "__required_keys__"):
            return self._typed_dict(cls, hints)
        name = self.schemas.classes.name_of(cls)
        declared = declared_fields(cls)
        if name is None:
            return _unknown(cls)
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            schema = _fixed([self.schema(hints[field]) if field in hints else GUESS for field in cls._fields])
        elif declared is not None:
            fields = {key: self._field(field, hints.get(key, Any)) for key, field in declared.items()}
            needed = [key for key, field in declared.items() if _has_no_default(field)]
            schema = _object(fields, needed, always=True)
        else:
            schema = self._constructor(cls)
        return schema if "unknown" in schema else {**schema, "class": name}

    def _field(self, field: Any, hint: object) -> Schema:
        if hasattr(field, "annotation") and isinstance(getattr(field, "metadata", None), list):  # pydantic 2
            return _constrained(self.schema(field.annotation), field.metadata)
        return _constrained(self.schema(hint), [getattr(field, "field_info", None)])

    def _typed_dict(self, cls: Any, hints: dict[str, Any]) -> Schema:
        def is_required(name: str) -> bool:
            # __required_keys__ cannot see a mark within a string annotation.
            outermost = getattr(hints[name], "__forward_arg__", "").partition("[")[0].rpartition(".")[2]
            return outermost == "Required" or (outermost != "NotRequired" and name in cls.__required_keys__)

        if not hints:
            return {"type": "object"}
        fields = {name: self.schema(hint) for name, hint in hints.items()}
        return _object(fields, list(filter(is_required, hints)), always=False)

    def _constructor(self, cls: Any) -> Schema:
        """Any other class of the module is made from keywords."""
        is_concrete = not inspect.isabstract(cls) and not getattr(cls, "_is_protocol", False)
        if not (is_concrete and inspect.isfunction(cls.__init__) and self.schemas.classes.is_own(cls)):
            return _unknown(cls)
        try:
            _, *parameters = inspect.signature(cls.__init__).parameters.values()
        except (NameError, ValueError):
            return _unknown(cls)
        if any(p.kind is p.POSITIONAL_ONLY for p in parameters):
            return _unknown(cls)
        named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        reader = replace(self, module=cls.__init__.__module__)
        fields = {
            p.name: reader.schema(p.annotation)
            if p.annotation is not p.empty
            else self.schemas.of_default(p.default) or GUESS
            for p in named
        }
        return _object(fields, [p.name for p in named if p.default is p.empty], always=False)


class _Names(ChainMap[str, Any]):
    """Also knows what is usually imported only for a type checker, and takes the rest for Any."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        super().__init__(typing.cast(Any, namespace), vars(sys.modules["builtins"]), vars(typing))

    def __missing__(self, key: str) -> Any:
        return Any


def union(schemas: list[Schema]) -> Schema:
    """Leaves out what cannot be generated. If only None is left of a callable, say, the whole is unknown."""
    choices: list[Schema] = []
    for schema in schemas:
        if not schema:
            return {}
        if "unknown" not in schema:
            choices += [choice for choice in schema.get("anyOf", [schema]) if choice not in choices]
    unknown = next((schema for schema in schemas if "unknown" in schema), None)
    if unknown is not None and choices == [NULL] and unknown != _TOO_DEEP:
        return {**unknown, "nullable": True}
    if not choices:
        return unknown or {}
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _unknown(cls: type) -> Schema:
    return {"unknown": cls.__name__}


def _container(schema: Schema, part: str) -> Schema:
    inner = schema.get(part, {})
    if "unknown" not in inner:
        return schema
    return {**schema, part: {}, "maxItems": 0} if inner == _TOO_DEEP else {"unknown": inner["unknown"]}


def _fixed(items: list[Schema]) -> Schema:
    items = [NULL if item.get("nullable") else item for item in items]
    whole = {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
    return next((item for item in items if "unknown" in item), whole)


def _object(fields: dict[str, Schema], needed: list[str], always: bool) -> Schema:
    """With always set, every field is given if it can be, so that the port need not know its default."""
    properties = {}
    for name, schema in fields.items():
        if "unknown" not in schema or schema.get("nullable"):
            properties[name] = NULL if "unknown" in schema else schema
        elif name in needed:
            return schema
    return {"type": "object", "properties": properties, "required": list(properties) if always else needed}


def _has_no_default(field: Any) -> bool:
    if hasattr(field, "is_required"):  # pydantic 2
        return bool(field.is_required())
    if hasattr(field, "required"):  # pydantic 1
        return field.required is True
    return field.default is MISSING and field.default_factory is MISSING


def _constrained(schema: Schema, marks: Iterable[object]) -> Schema:
    if "anyOf" in schema:
        return {"anyOf": [_constrained(choice, marks) for choice in schema["anyOf"]]}
    if schema.get("type", "null") == "null":
        return schema
    for mark in marks:
        inner = getattr(mark, "metadata", None)
        schema = _constrained(schema, inner if isinstance(inner, list) else [])
        found = {keyword: getattr(mark, name, None) for name, keyword in _CONSTRAINTS.items()}
        schema = {
            **schema,
            **{key: value for key, value in found.items() if type(value) in (int, float, str)},
        }
    return schema
