"""Reduces a value that is not plain JSON by one step, to something that is closer."""

from __future__ import annotations

from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    Sequence,
    Set,
    ValuesView,
)
from enum import Enum
from itertools import islice
from types import BuiltinFunctionType, MemberDescriptorType
from typing import Any, NamedTuple

from .faults import GuardRefusal, Interrupted, Untransportable

MAX_ITEMS = 1_000_000

_IMMUTABLE_TYPE, _HEAP_TYPE = 1 << 8, 1 << 9


class Tagged(NamedTuple):
    kind: str
    value: object


def _bytes(value: Any) -> Tagged:
    return Tagged("bytes", str(memoryview(value).tobytes(), "latin-1"))


# By name, so that the worker imports none of these modules. A private submodule counts as its package.
_BY_CLASS: dict[tuple[str, str], Callable[[Any], object]] = {
    ("builtins", "str"): str.__str__,
    ("builtins", "int"): int.__int__,
    ("builtins", "float"): float.__float__,
    ("builtins", "bytes"): _bytes,
    ("builtins", "bytearray"): _bytes,
    ("builtins", "memoryview"): _bytes,
    ("builtins", "complex"): lambda v: Tagged("complex", [v.real, v.imag]),
    ("builtins", "slice"): lambda v: Tagged("slice", [v.start, v.stop, v.step]),
    ("array", "array"): list,
    ("collections", "UserString"): lambda v: v.data,
    ("datetime", "datetime"): lambda v: Tagged("datetime", v.isoformat()),
    ("datetime", "date"): lambda v: Tagged("date", v.isoformat()),
    ("datetime", "time"): lambda v: Tagged("time", v.isoformat()),
    ("datetime", "timedelta"): lambda v: Tagged("timedelta", [v.days, v.seconds, v.microseconds]),
    ("decimal", "Decimal"): lambda v: Tagged("decimal", str(v)),
    ("fractions", "Fraction"): lambda v: Tagged("fraction", [v.numerator, v.denominator]),
    ("pathlib", "PurePath"): lambda v: Tagged("path", str(v)),
    ("re", "Pattern"): lambda v: Tagged("pattern", [v.pattern, v.flags]),
    ("types", "SimpleNamespace"): lambda v: Tagged("object", [type(v).__name__, vars(v)]),
    ("uuid", "UUID"): lambda v: Tagged("uuid", str(v)),
}


def simplify(value: Any) -> object:
    """Returns a scalar, list, dict or Tagged. A set's members are left in a list, in no order."""
    cls = type(value)
    if isinstance(value, (tuple, list)):
        return list(value)
    for base in cls.__mro__:
        convert = _BY_CLASS.get((str(base.__module__).partition(".")[0], base.__name__))
        if convert is not None:
            return convert(value)
    if isinstance(value, Enum):
        return Tagged("enum", [cls.__name__, value.value])
    if isinstance(value, Mapping):
        return dict(value.items())
    fields = fields_of(value)
    if fields is not None:
        return fields
    if isinstance(value, (Iterator, Sequence, KeysView, ValuesView, ItemsView)):
        return _bounded(value)
    if isinstance(value, Set):
        return Tagged("set", _bounded(value))
    if cls is not object and all(map(_is_python_class, cls.__mro__[:-1])):
        return Tagged("object", [cls.__name__, _attributes(value)])
    raise Untransportable(f"a value of type {cls.__name__} cannot travel: convert it in an adapter")


def drain(iterator: Iterator[object]) -> list[object]:
    """Returns the items of a call's result. Raises Interrupted if the iterator raises."""
    items: list[object] = []
    try:
        for item in islice(iterator, MAX_ITEMS + 1):
            items.append(item)  # noqa: PERF402 (the items before an error are wanted)
    except (GuardRefusal, Untransportable):
        raise
    except BaseException as error:
        raise Interrupted(error, items) from None
    if len(items) > MAX_ITEMS:
        raise Untransportable(f"a {type(iterator).__name__} gave more than {MAX_ITEMS} items")
    return items


def _bounded(values: Iterable[object]) -> list[object]:
    items = list(islice(values, MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise Untransportable(f"a {type(values).__name__} gave more than {MAX_ITEMS} items")
    return items


def is_model(cls: type) -> bool:
    """Whether a class is a model of pydantic 1 or 2."""
    return any(
        base.__name__ == "BaseModel" and base.__module__.startswith("pydantic") for base in cls.__mro__
    )


def declared_fields(cls: Any) -> dict[str, Any] | None:
    """The library's description of each field of a dataclass or a model. None for any other class."""
    if hasattr(
        cls, "__dataclass_fields__"
    ):  # It also lists ClassVar and InitVar entries, which are not fields.
        return {name: f for name, f in cls.__dataclass_fields__.items() if f._field_type.name == "_FIELD"}
    if is_model(cls):
        return dict(cls.model_fields if hasattr(cls, "model_fields") else cls.__fields__)
    return None


def fields_of(value: object) -> dict[str, object] | None:
    """The fields of an instance of a dataclass or a model. None for any other value."""
    declared = declared_fields(type(value))
    if declared is None:
        return None
    fields = {name: getattr(value, name) for name in declared if hasattr(value, name)}
    if is_model(type(value)):
        fields.update(getattr(value, "__pydantic_extra__", None) or {})
    return fields


def _is_python_class(cls: type) -> bool:
    """An instance of a class written in C has state that its attributes do not show."""
    native_new = isinstance(vars(cls).get("__new__"), BuiltinFunctionType)
    return cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE and not native_new


def _attributes(value: object) -> dict[str, object]:
    found = {
        name: getattr(value, name)
        for base in reversed(type(value).__mro__)
        for name, slot in vars(base).items()
        if isinstance(slot, MemberDescriptorType) and hasattr(value, name)
    }
    found.update(getattr(value, "__dict__", {}))
    return found
