"""Answers $describe: whether each name binds, what it takes, and the literals that it uses."""

from __future__ import annotations

import ast
import inspect
import re
import sys
from importlib import import_module
from math import isfinite
from types import CodeType
from typing import Any

from .binding import ADAPTER_PREFIX, bind
from .definitions import Definition, Definitions
from .faults import Unbound, WorkerError
from .imports import standard_imports
from .instances import Classes
from .literals import Literals
from .names import is_property, methods_of
from .reference import Reference
from .schemas import Schema, Schemas

_KINDS = {
    inspect.Parameter.POSITIONAL_ONLY: "positional",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "either",
    inspect.Parameter.VAR_POSITIONAL: "varargs",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
    inspect.Parameter.VAR_KEYWORD: "varkw",
}

# From Python 3.14, asking for a signature evaluates annotations that may name what is never imported.
_SIGNATURE_OPTIONS: dict[str, Any] = {}
if sys.version_info[:2] > (3, 13):
    _SIGNATURE_OPTIONS["annotation_format"] = import_module("annotationlib").Format.FORWARDREF


def describe(reference: Reference, names: list[str]) -> list[dict[str, Any]]:
    describer = Describer(reference, Schemas(Classes(reference)))
    return [describer.with_literals(name) for name in names]


class Describer:
    def __init__(self, reference: Reference, schemas: Schemas) -> None:
        self._reference = reference
        self._schemas = schemas

    def outline(self, name: str) -> dict[str, Any]:
        """Whether a name binds, and what it takes."""
        entry: dict[str, Any] = {
            "name": name,
            "bound": True,
            "why": "",
            "kind": "function",
            "signature": None,
        }
        entry.update(params=[], strings=[], numbers=[], uses=[], lacks=[])
        try:
            target = bind(self._reference, name).target
        except (Unbound, WorkerError) as error:
            return {**entry, "bound": False, "why": str(error)}
        entry.update(self._callable(target, skip_first=name.startswith(ADAPTER_PREFIX)))
        if isinstance(target, type):
            entry["methods"] = [self._method(target, method) for method in methods_of(target)]
        first = getattr(self._reference.module, name.partition(".")[0], sys)
        is_library = (
            inspect.ismodule(first) and vars(first).get("__file__") not in self._reference.sources.own
        )
        return {**entry, "own": name.startswith(ADAPTER_PREFIX) or not is_library}

    def with_literals(self, name: str) -> dict[str, Any]:
        entry = self.outline(name)
        if not entry["bound"]:
            return entry
        binding, module = bind(self._reference, name), self._reference.module
        with standard_imports():
            signature = signature_of(binding.target) if name.startswith(ADAPTER_PREFIX) else None
            aliases = dict.fromkeys(_first_parameter(signature), module) if signature else {}
            definitions = Definitions(self._reference.sources)
            literals = Literals(definitions, aliases)
            written = definitions.of(binding.owner, name.removeprefix(ADAPTER_PREFIX).rpartition(".")[2])
            literals.collect(written)
        lacks = [
            asked for alias in aliases for asked in _asked_of(alias, written) if not hasattr(module, asked)
        ]
        uses = sorted(literals.uses) if entry["own"] else [re.sub(r"^(str|bytes)\.", ".", name)]
        return {
            **entry,
            "strings": literals.strings,
            "numbers": literals.numbers,
            "uses": uses,
            "lacks": lacks,
            "code": None if name.startswith(ADAPTER_PREFIX) else _code_of(binding.target),
        }

    def _method(self, cls: type, name: str) -> dict[str, Any]:
        """A method without its first parameter. A property is a constant."""
        member = inspect.getattr_static(cls, name)
        target = None if is_property(member) else getattr(cls, name)
        return {"name": name, "bound": True, **self._callable(target, skip_first=True)}

    def _callable(self, target: Any, skip_first: bool) -> dict[str, Any]:
        kind = "function" if callable(target) else "constant"
        with standard_imports():
            signature = signature_of(target)
        if signature is None:
            return {"kind": kind, "signature": None, "params": []}
        skipped = _first_parameter(signature) if skip_first else []
        parameters = [p for p in signature.parameters.values() if p.name not in skipped]
        return {
            "kind": kind,
            "signature": str(signature.replace(parameters=parameters)),
            "params": [self._parameter(parameter, target) for parameter in parameters],
        }

    def _parameter(self, parameter: inspect.Parameter, function: Any) -> dict[str, Any]:
        kind = _KINDS[parameter.kind]
        default = parameter.default
        plain = type(default) in (type(None), bool, int, str) or (
            type(default) is float and isfinite(default)
        )
        schema: Schema = {}
        if parameter.annotation is not parameter.empty:
            function = inspect.unwrap(getattr(function, "func", function))  # func, for a functools.partial
            schema = self._schemas.of_annotation(parameter.annotation, getattr(function, "__module__", ""))
        return {
            "name": parameter.name,
            "kind": kind,
            "required": default is parameter.empty and not kind.startswith("var"),
            "schema": schema or self._schemas.of_default(default),
            **({"default": default} if plain else {}),
        }


def _code_of(target: Any) -> dict[str, object] | None:
    """Where a function's def stands. None for a nested function, whose code may serve other names too."""
    code = getattr(inspect.unwrap(target), "__code__", None) if callable(target) else None
    if not isinstance(code, CodeType) or "<" in code.co_qualname:
        return None
    return {"file": code.co_filename, "name": code.co_qualname, "line": code.co_firstlineno}


def _first_parameter(signature: inspect.Signature) -> list[str]:
    """The name of the parameter that takes self, or an adapter's module, unless *args does."""
    return [p.name for p in list(signature.parameters.values())[:1] if p.kind is not p.VAR_POSITIONAL]


def _asked_of(alias: str, written: list[Definition]) -> list[str]:
    """The attributes that a function reads of one parameter, but for those it also names as hasattr would."""
    nodes = [node for definition in written for node in ast.walk(definition.node)]
    quoted = {node.value for node in nodes if isinstance(node, ast.Constant)}
    reads = [node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)]
    asked = {node.attr for node in reads if isinstance(node.value, ast.Name) and node.value.id == alias}
    return sorted(asked - quoted)


def signature_of(target: object) -> inspect.Signature | None:
    if not callable(target):
        return inspect.Signature()
    try:
        return inspect.signature(target, **_SIGNATURE_OPTIONS)
    except (AttributeError, NameError, TypeError, ValueError):
        return None
