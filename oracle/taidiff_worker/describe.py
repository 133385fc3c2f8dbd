"""Answers $describe: whether each name binds, what it takes, and the literals that it uses."""

from __future__ import annotations

import ast
import inspect
import re
import sys
from importlib import import_module
from math import isfinite
from typing import Any

from .binding import ADAPTER_PREFIX, bind
from .definitions import Definition, Definitions
from .faults import Unbound, WorkerError
from .imports import standard_imports
from .literals import Literals
from .names import is_property, methods_of
from .reference import Reference
from .schemas import Schema, annotation_schema, default_schema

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
    return [_describe(reference, name) for name in names]


def _describe(reference: Reference, name: str) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": name, "bound": True, "why": "", "kind": "function", "signature": None}
    entry.update(params=[], strings=[], numbers=[], uses=[], lacks=[])
    try:
        binding = bind(reference, name)
    except (Unbound, WorkerError) as error:
        return {**entry, "bound": False, "why": str(error)}
    with standard_imports():
        signature = _signature(binding.target)
        aliases = {}
        if signature is not None:
            parameters = list(signature.parameters.values())
            if name.startswith(ADAPTER_PREFIX) and parameters and _KINDS[parameters[0].kind] != "varargs":
                aliases[parameters.pop(0).name] = reference.module
            entry["signature"] = str(signature.replace(parameters=parameters))
            entry["params"] = [_parameter(parameter, binding.target) for parameter in parameters]
        definitions = Definitions(reference.sources)
        literals = Literals(definitions, aliases)
        written = definitions.of(binding.owner, name.removeprefix(ADAPTER_PREFIX).rpartition(".")[2])
        literals.collect(written)
    for alias in aliases:
        entry["lacks"] = [
            asked for asked in _asked_of(alias, written) if not hasattr(reference.module, asked)
        ]
    kind = "function" if callable(binding.target) else "constant"
    first = getattr(reference.module, name.partition(".")[0], sys)
    entry["own"] = name.startswith(ADAPTER_PREFIX) or not inspect.ismodule(first)
    entry["uses"] = sorted(literals.uses) if entry["own"] else [re.sub(r"^(str|bytes)\.", ".", name)]
    if isinstance(binding.target, type):
        entry["methods"] = [_method(binding.target, method) for method in methods_of(binding.target)]
    return {**entry, "kind": kind, "strings": literals.strings, "numbers": literals.numbers}


def _method(cls: type, name: str) -> dict[str, Any]:
    """A method without its first parameter. A property is a constant."""
    member = inspect.getattr_static(cls, name)
    entry: dict[str, Any] = {"name": name, "bound": True, "kind": "function", "signature": None, "params": []}
    if is_property(member):
        return {**entry, "kind": "constant", "signature": "()"}
    function = getattr(cls, name)
    with standard_imports():
        signature = _signature(function)
        if signature is None:
            return entry
        parameters = list(signature.parameters.values())
        unbound = not isinstance(member, (staticmethod, classmethod))
        if unbound and parameters and _KINDS[parameters[0].kind] != "varargs":
            del parameters[0]
        entry["signature"] = str(signature.replace(parameters=parameters))
        entry["params"] = [_parameter(parameter, function) for parameter in parameters]
    return entry


def _asked_of(alias: str, written: list[Definition]) -> list[str]:
    """The attributes that a function reads of one parameter, but for those it also names as hasattr would."""
    nodes = [node for definition in written for node in ast.walk(definition.node)]
    quoted = {node.value for node in nodes if isinstance(node, ast.Constant)}
    reads = [node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)]
    asked = {node.attr for node in reads if isinstance(node.value, ast.Name) and node.value.id == alias}
    return sorted(asked - quoted)


def _signature(target: object) -> inspect.Signature | None:
    if not callable(target):
        return inspect.Signature()
    try:
        return inspect.signature(target, **_SIGNATURE_OPTIONS)
    except (AttributeError, NameError, TypeError, ValueError):
        return None


def _parameter(parameter: inspect.Parameter, function: Any) -> dict[str, Any]:
    kind = _KINDS[parameter.kind]
    default = parameter.default
    plain = type(default) in (type(None), bool, int, str) or (type(default) is float and isfinite(default))
    return {
        "name": parameter.name,
        "kind": kind,
        "required": parameter.default is parameter.empty and not kind.startswith("var"),
        "schema": _schema(parameter, function),
        **({"default": default} if plain else {}),
    }


def _schema(parameter: inspect.Parameter, function: Any) -> Schema:
    schema: Schema = {}
    if parameter.annotation is not parameter.empty:
        function = inspect.unwrap(getattr(function, "func", function))  # func, for a functools.partial
        module = sys.modules.get(getattr(function, "__module__", ""))
        schema = annotation_schema(parameter.annotation, getattr(module, "__dict__", {}))
    return schema or default_schema(parameter.default)
