"""Answers $survey: the reference's names for `diffrun init`, with all that is known of their parameters."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from .binding import bind
from .definitions import parse_file
from .describe import Describer, signature_of
from .guard import Guard
from .inference import refine
from .instances import Classes
from .names import list_names
from .reference import Reference
from .schemas import GUESS, NULL, Schema, Schemas, module_globals, union
from .usage import Summary, Usage


def survey(reference: Reference, guard: Guard, chosen: list[str]) -> dict[str, Any]:
    """Lists the reference's own names, and then those of chosen that it does not list."""
    listing = list_names(reference, guard)
    surveyor = _Surveyor(reference)
    entries = [surveyor.entry(name) for name in dict.fromkeys([*listing.names, *chosen])]
    guard.refusals.clear()  # of imports that only a type checker makes
    return {"names": entries, "skipped": listing.skipped}


class _Surveyor:
    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._schemas = Schemas(Classes(reference), cache(self._checker_globals))
        self._describer = Describer(reference, self._schemas)
        self._usage = Usage(reference.sources.compiled, self._declared)

    def entry(self, name: str) -> dict[str, Any]:
        entry = self._describer.outline(name)
        if not entry["bound"] or entry["kind"] == "constant":
            return entry
        target = bind(self._reference, name).target
        if not isinstance(target, type):
            owner = type(target.__self__) if inspect.ismethod(target) else None
            self._complete(entry, self._read(target, owner))
            return entry
        # All of a class is read first, since one method may store an argument that another uses.
        members = [(method, inspect.getattr_static(target, method["name"])) for method in entry["methods"]]
        constructor = self._read(inspect.getattr_static(target, "__init__"), target)
        summaries = [self._read(getattr(member, "fget", member), target) for _, member in members]
        self._complete(entry, constructor)
        for (method, member), summary in zip(members, summaries, strict=True):
            self._complete(method, summary)
            method["returns"] = self._returns(member, summary)
        return entry

    def _read(self, function: Any, owner: type | None) -> Summary | None:
        try:
            return self._usage.of(function, owner)
        except RecursionError:  # An expression is nested too deeply. The annotations still serve.
            return None

    def _complete(self, entry: dict[str, Any], summary: Summary | None) -> None:
        for param in entry["params"]:
            use = summary and summary.params.get(param["name"])
            schema = param["schema"]
            if use and param["kind"] == "varargs":
                schema = refine(schema, use.part("item"), param["name"])
            elif use and param["kind"] == "varkw" and "properties" not in schema:
                schema = refine({"type": "object", "additionalProperties": schema}, use, param["name"])
            elif use:
                schema = refine(schema, use, param["name"])
            if "default" in param and param["default"] is None and "unknown" not in schema:
                schema = union([schema or GUESS, NULL])
            param["schema"] = schema

    def _returns(self, member: Any, summary: Summary | None) -> Schema:
        signature = signature_of(member) if inspect.isfunction(member) else None
        if signature is not None and signature.return_annotation is not signature.empty:
            return self._schemas.of_annotation(signature.return_annotation, member.__module__)
        return {} if summary is not None and summary.returns_value else NULL

    def _declared(self, function: Any) -> dict[str, Schema]:
        signature = signature_of(function)
        return {
            p.name: self._schemas.of_annotation(p.annotation, function.__module__)
            for p in (signature.parameters.values() if signature else ())
            if p.annotation is not p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        }

    def _checker_globals(self, module: str) -> Mapping[str, Any]:
        """A module's names, with those that it defines under `if TYPE_CHECKING:`."""
        names = dict(module_globals(module))
        path = names.get("__file__")
        for node in parse_file(path).body if path in self._reference.sources.compiled else ():
            if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
                for statement in node.body:
                    with suppress(Exception):
                        exec(compile(ast.Module([statement], []), str(path), "exec"), names)
        return names
