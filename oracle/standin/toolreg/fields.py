"""Reads typed members of JSON objects. A null member counts as absent."""

import json
from typing import Any

from standin.errors import TaiError
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

MAX_NUMBER = 2**53

_NOUNS = {str: "a string", bool: "true or false", int: "an integer", list: "a list", dict: "an object"}


def load_document(text: str) -> Any:
    """Parses JSON that can be written back as UTF-8."""
    try:
        document = load_json(text)
    except BadJSON as error:
        raise TaiError(f"it is not valid JSON: {error}") from error
    spelled = json.dumps(document, ensure_ascii=False)
    if well_formed(spelled) != spelled:
        raise TaiError("a string holds a lone surrogate")
    return document


def spell(document: Any) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def typed(value: Any, kind: type, where: str) -> Any:
    if type(value) is not kind:
        raise TaiError(f"{where} must be {_NOUNS[kind]}")
    return value


def member(holder: dict[str, Any], key: str, kind: type, prefix: str) -> Any:
    """Returns the member, or the empty value of its kind."""
    return kind() if holder.get(key) is None else typed(holder[key], kind, prefix + key)


def items(holder: dict[str, Any], key: str, kind: type, prefix: str) -> list[tuple[Any, str]]:
    """Returns each item of a list, with the prefix that names its members."""
    places = [
        (item, f"{prefix}{key}[{index}]") for index, item in enumerate(member(holder, key, list, prefix))
    ]
    return [(typed(item, kind, where), where + ".") for item, where in places]


def number(holder: dict[str, Any], key: str, prefix: str) -> float:
    value = 0 if holder.get(key) is None else holder[key]
    if type(value) not in (int, float) or not -MAX_NUMBER <= value <= MAX_NUMBER:
        raise TaiError(f"{prefix}{key} must be a number within 2^53 of zero")
    return float(value)
