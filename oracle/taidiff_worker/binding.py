"""Finds what a request's `fn` names."""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from json import dumps, loads
from types import ModuleType
from typing import Any, NamedTuple

from .faults import Unbound, WorkerError, message_of, summary_of
from .imports import shadowed, standard_imports
from .reference import Reference
from .sources import ADAPTER_PACKAGE

ADAPTER_PREFIX = "adapter:"

_WRONG_CALL = re.compile(
    r"([\w.<>]+)\(\) (?:missing \d|takes |got (?:an unexpected|multiple|some positional))"
)


class Binding(NamedTuple):
    owner: object  # the module or class that holds the target
    target: Any
    call: Callable[..., Any]


class _Missing(Exception):
    pass


def bind(reference: Reference, name: str) -> Binding:
    """Raises Unbound, or WorkerError if the adapter is broken."""
    if name.startswith(ADAPTER_PREFIX):
        return _bind_adapter(reference, name[len(ADAPTER_PREFIX) :])
    if name == "json.roundtrip" and not reference.is_port:
        return Binding(None, _roundtrip, _roundtrip)
    parts = name.split(".")
    if not all(part.isidentifier() for part in parts):
        raise Unbound(f"{name!r} is not a dotted name")
    finders = [partial(_walk, reference.module, parts)]
    if len(parts) > 1 and hasattr(reference.module, "__path__"):
        finders.append(partial(_import_own, reference.module, parts))
    # What Python can find by itself is the reference's code, so it must not stand in for the port's.
    anywhere = not reference.is_port
    if anywhere and not name.startswith("_"):  # builtins has a __doc__ and a __name__ of its own
        finders.append(partial(_walk, builtins, parts))
    if anywhere and len(parts) > 1:
        importers = [partial(_import, parts)]
        if parts[0] in shadowed:
            # The user's file of that name comes first only if the reference uses it.
            importers.insert(int(parts[0] in sys.modules), partial(_import_standard, parts))
        finders += importers
    why = f"the {'port' if reference.is_port else 'reference'} has no {name}"
    for find in finders:
        try:
            owner, target = find()
        except _Missing:
            continue
        except BaseException as error:
            why = f"looking up {name} raised {summary_of(error)}"
            continue
        if isinstance(target, ModuleType):
            raise Unbound(f"{name} is a module, not a function or a constant")
        return Binding(owner, target, target if callable(target) else _constant(owner, parts[-1]))
    raise Unbound(why)


def adapter_misfit(reference: Reference, error: BaseException) -> str | None:
    """Says how an error in an adapter's call shows that the adapter was written for another reference."""
    last = error.__traceback__
    while last is not None and last.tb_next is not None:
        last = last.tb_next
    caller = "" if last is None else str(last.tb_frame.f_globals.get("__name__"))
    in_adapter = caller.partition(".")[0] == ADAPTER_PACKAGE
    if isinstance(error, AttributeError):
        missing = f"module {reference.module.__name__!r} has no attribute"  # .obj came with Python 3.10
        on_reference = (
            error.obj is reference.module if hasattr(error, "obj") else missing in message_of(error)
        )
        if on_reference or (in_adapter and _is_of(reference, getattr(error, "obj", None))):
            return f"the adapter needs what the reference lacks: {message_of(error)}"
    wrong = _WRONG_CALL.match(message_of(error)) if type(error) is TypeError else None
    if wrong and in_adapter and _defines(reference, wrong[1]):
        return f"the reference has another signature than the adapter expects: {message_of(error)}"
    return None


def _is_of(reference: Reference, value: object) -> bool:
    """Whether a value is one of the reference's classes, or an instance of one."""
    home = (value if isinstance(value, type) else type(value)).__module__
    return any(module.__name__ == home for module in reference.own_modules() if not _is_adapter(module))


def _is_adapter(module: ModuleType) -> bool:
    return module.__name__.partition(".")[0] == ADAPTER_PACKAGE


def _defines(reference: Reference, qualified: str) -> bool:
    """Whether an error's text means one of the reference's. It may name a module first, or omit a class."""
    head = qualified.partition(".")[0]
    for module in reference.own_modules():
        if qualified.startswith(module.__name__ + "."):
            return True
        for value in vars(module).values():
            if callable(value) and getattr(value, "__module__", None) == module.__name__:
                members = vars(value) if isinstance(value, type) else ()
                if getattr(value, "__name__", None) == head or qualified in members:
                    return True
    return False


def _bind_adapter(reference: Reference, name: str) -> Binding:
    reference.adapter()
    try:
        owner, target = _import([ADAPTER_PACKAGE, *name.split(".")])
    except _Missing:
        raise Unbound(f"the adapter has no {name}") from None
    except BaseException as error:
        raise WorkerError(f"cannot load the adapter's {name}: {summary_of(error)}") from None
    if not callable(target):
        raise Unbound(f"the adapter's {name} is not a function")
    return Binding(owner, target, partial(target, reference.module))


def _roundtrip(text: str, **options: Any) -> str:
    return dumps(loads(text), **options)


def _constant(owner: object, name: str) -> Callable[..., Any]:
    def read(*args: object, **kwargs: object) -> Any:
        if args or kwargs:
            raise Unbound(f"{name} is a constant, and takes no arguments")
        return getattr(owner, name)

    return read


def _walk(start: object, parts: list[str]) -> tuple[Any, Any]:
    """Returns the last attribute's owner, and its value."""
    owner, value = None, start
    for part in parts:
        try:
            owner, value = value, getattr(value, part)
        except AttributeError:
            raise _Missing from None
    return owner, value


def _import(parts: list[str]) -> tuple[Any, Any]:
    for count in range(1, len(parts)):
        name = ".".join(parts[:count])
        try:
            return _walk(import_module(name), parts[count:])
        except _Missing:
            continue
        except ModuleNotFoundError as error:
            if error.name != name:
                raise
            break
    raise _Missing


def _import_own(package: ModuleType, parts: list[str]) -> tuple[Any, Any]:
    """Finds `submodule.name`, also if the package has not imported that submodule, or hides its name."""
    return _import([package.__name__, *parts])


def _import_standard(parts: list[str]) -> tuple[Any, Any]:
    with standard_imports():
        return _import(parts)
