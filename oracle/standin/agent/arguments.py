"""Checks a call's arguments against its schema, so that no handler meets a surprise."""

import json
import math
from typing import Any

from standin.errors import TaiError
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

__all__ = ["check_arguments"]

MAX_INTEGER = 2**53

_KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    "string": ("a string", (str,)),
    "integer": ("an integer", (int,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
    "array": ("an array", (list,)),
    "object": ("an object", (dict,)),
}


def check_arguments(schema: dict[str, Any], text: str) -> dict[str, Any]:
    """Parses arguments and returns them without those that are null, or raises for the first fault.

    Enforces type, enum, minimum, maximum, minLength, items, properties, required and additionalProperties.
    """
    try:
        args = load_json(text)
    except BadJSON as error:
        raise TaiError(f"arguments are not valid JSON: {error}") from error
    if not isinstance(args, dict):
        raise TaiError("arguments must be a JSON object")
    spelled = json.dumps(args, ensure_ascii=False)
    if well_formed(spelled) != spelled:
        raise TaiError("arguments hold a lone surrogate, which is not text")
    args = {name: value for name, value in args.items() if value is not None}
    _check_members(schema, args, "")
    return args


def _check_members(schema: dict[str, Any], members: dict[str, Any], prefix: str) -> None:
    properties = schema.get("properties", {})
    for name in schema.get("required", ()):
        if name not in members:
            raise TaiError(f"missing argument {prefix + name!r}")
    for name, value in members.items():
        if name in properties:
            _check(properties[name], value, prefix + name)
        elif schema.get("additionalProperties") is False:
            raise TaiError(f"unknown argument {prefix + name!r}; known: {', '.join(properties) or 'none'}")


def _check(schema: dict[str, Any], value: Any, where: str) -> None:
    if wanted := _unmet(schema, value):
        raise TaiError(f"argument {where!r} must {wanted}")
    if isinstance(value, dict):
        _check_members(schema, value, where + ".")
    elif isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            _check(schema["items"], item, f"{where}[{index}]")


def _unmet(schema: dict[str, Any], value: Any) -> str:
    """Returns the first demand on the value itself that it does not meet."""
    if "type" in schema:
        noun, types = _KINDS[schema["type"]]
        if type(value) not in types:
            return f"be {noun}"
    if "enum" in schema and json.dumps(value) not in map(json.dumps, schema["enum"]):
        return f"be one of {json.dumps(schema['enum'])}"
    if isinstance(value, str) and len(value) < schema.get("minLength", 0):
        return f"have a length of at least {schema['minLength']}"
    if isinstance(value, float) and not math.isfinite(value):
        return "be finite"
    if type(value) in (int, float):
        if value < (least := schema.get("minimum", -MAX_INTEGER)):
            return f"be at least {least}"
        if value > (most := schema.get("maximum", MAX_INTEGER)):
            return f"be at most {most}"
    return ""
