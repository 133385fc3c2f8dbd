"""Answers $object: constructs an object, and calls its methods in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from inspect import getattr_static
from types import AsyncGeneratorType, CoroutineType
from typing import Any

from .decode import EarlierResult
from .encode import SCALARS, Encoded, encode
from .faults import GuardRefusal, Unbound, Untransportable, WorkerError
from .imports import standard_imports
from .replies import failure, ok
from .shapes import Tagged, drain, fields_of

# These end the whole sequence, as they would end the call of a function.
_WORKERS_OWN = (GuardRefusal, Unbound, Untransportable, WorkerError)
_ABSENT = object()
_SELF = Tagged("self", None)


def run_sequence(construct: Callable[..., Any], case: dict[str, Any]) -> list[Encoded]:
    """Returns the constructor's reply, and then one for each call. Raises what the constructor does."""
    arguments = _Arguments(case["args"], case["kwargs"])
    instance = construct(*arguments.args, **arguments.kwargs)
    replies = [arguments.reply(ok(_SELF))]
    passed = (value for call in case["calls"] for value in (*call["args"], *call["kwargs"].values()))
    wanted = {value.call for value in passed if type(value) is EarlierResult}
    results: dict[int, object] = {}
    for index, call in enumerate(case["calls"]):
        arguments = _Arguments(
            [_resolve(value, results) for value in call["args"]],
            {name: _resolve(value, results) for name, value in call["kwargs"].items()},
        )
        try:
            result = _call(instance, call["method"], arguments.args, arguments.kwargs)
            outcome = ok(_SELF if result is instance else result)
            if index in wanted and result is not instance:
                results[index] = _kept(result)
        except _WORKERS_OWN:
            raise
        except BaseException as error:
            outcome = failure(error)
        replies.append(arguments.reply(outcome))
    return replies


class _Arguments:
    """The arguments of one call, and how they were before it."""

    def __init__(self, args: list[Any], kwargs: dict[str, Any]) -> None:
        self.args = args
        self.kwargs = kwargs
        self._before = self._encoded()

    def _encoded(self) -> dict[str, str]:
        unchangeable = all(type(value) in SCALARS for value in (*self.args, *self.kwargs.values()))
        return {} if unchangeable else {"args": encode(self.args), "kwargs": encode(self.kwargs)}

    def reply(self, outcome: str) -> Encoded:
        changes = [f',"{key}":{now}' for key, now in self._encoded().items() if now != self._before[key]]
        return Encoded("{" + outcome + "".join(changes) + "}")


def _call(instance: object, name: str, args: list[Any], kwargs: dict[str, Any]) -> object:
    """Calls a method, or reads a property or an attribute."""
    if getattr_static(instance, name, _ABSENT) is _ABSENT and not hasattr(instance, name):
        raise Unbound(f"{type(instance).__name__} has no {name}")
    member = getattr(instance, name)
    if member is instance or not (callable(member) or args or kwargs):
        return member
    result = member(*args, **kwargs)
    if isinstance(result, (CoroutineType, AsyncGeneratorType)):
        with standard_imports():
            from .awaiting import settle
        result = settle(result)
    if isinstance(result, Iterator) and result is not instance:
        return drain(result)  # It can be read only once, and a result may be both sent and kept.
    return result


def _kept(result: object) -> object:
    """A later call gets a result as it was, also if the object has changed it since."""
    if isinstance(result, (list, tuple)):
        result = result[-1] if result else None
    try:
        return deepcopy(result)
    except Exception as error:
        raise Untransportable(f"a result that a later call takes cannot be copied: {error}") from None


def _resolve(argument: object, results: dict[int, object]) -> object:
    if type(argument) is not EarlierResult:
        return argument
    value = results.get(argument.call)
    if argument.key:
        value = (_members(value) or {}).get(argument.key)
    kind = _kind(value)
    return deepcopy(value) if kind and kind == _kind(argument.fallback) else argument.fallback


def _members(value: object) -> Mapping[Any, object] | None:
    return value if isinstance(value, Mapping) else fields_of(value)


def _kind(value: object) -> str:
    """The kinds of result that can be passed on. A Go worker tells the same ones apart."""
    if isinstance(value, str):
        return "string"
    if isinstance(value, int) and not isinstance(value, bool):
        return "integer"
    return "" if _members(value) is None else "object"
