"""Writes values as the protocol's JSON, in ASCII, without recursion."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from json.encoder import encode_basestring_ascii as quote_plain
from typing import Any

from .faults import Untransportable
from .integers import format_int
from .shapes import Tagged, simplify

__all__ = ["SCALARS", "Encoded", "encode", "quote"]

MAX_DEPTH = 1 << 17
_FIRST_CYCLE_CHECK = 16

find_pair = re.compile("[\ud800-\udbff][\udc00-\udfff]").search
_split_pairs = re.compile("(?<=[\ud800-\udbff])(?=[\udc00-\udfff])").split
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}

# A container's items, each with the text that goes before it.
Items = Iterator["tuple[str, Any]"]


class Encoded(str):
    """Text that is the protocol's JSON already."""


def quote(text: str) -> str:
    if text.isascii() or not find_pair(text):
        return quote_plain(text)
    return '{"$py":"str","v":[' + ",".join(map(quote_plain, _split_pairs(text))) + "]}"


def _float(number: float) -> str:
    text = f"{number!r}"
    return _NOT_FINITE.get(text, text)


SCALARS: dict[type, Callable[[Any], str]] = {
    str: quote,
    Encoded: str,
    int: format_int,
    float: _float,
    bool: {True: "true", False: "false"}.__getitem__,
    type(None): {None: "null"}.__getitem__,
}


def encode(value: object) -> str:
    """Raises Untransportable, or whatever an iterator within the value raises."""
    out: list[str] = []
    stack: list[tuple[Items, str, object]] = []
    items: Items = iter([("", value)])
    closing = ""
    check_at = _FIRST_CYCLE_CHECK
    while True:
        for before, item in items:
            scalar = SCALARS.get(type(item))
            if scalar is not None:
                out.append(before + scalar(item))
                continue
            stack.append((items, closing, item))
            if len(stack) == check_at:
                _check_nesting([entry[2] for entry in stack])
                check_at *= 2
            opening, items, closing = _open(item)
            out.append(before + opening)
            break
        else:
            out.append(closing)
            if not stack:
                return "".join(out)
            items, closing, _ = stack.pop()


def _check_nesting(containers: list[object]) -> None:
    if len(set(map(id, containers))) < len(containers):
        raise Untransportable("the value contains itself")
    if len(containers) >= MAX_DEPTH:
        raise Untransportable(f"the value is nested {MAX_DEPTH} levels deep or more")


def _open(value: Any) -> tuple[str, Items, str]:
    """Returns the text before a value's items, the items, and the text after them."""
    cls = type(value)
    if cls is list or cls is tuple:
        return "[", zip(chain(("",), repeat(",")), value), "]"  # noqa: B905 (strict= needs Python 3.10)
    if cls is dict:
        if all(map(_is_plain_key, value)):
            keys = [f",{quote_plain(key)}:" for key in value]
            if keys:
                keys[0] = keys[0][1:]
            return "{", zip(keys, list(value.values())), "}"  # noqa: B905
        value = Tagged("dict", list(value.items()))
    elif cls is not Tagged:
        return "", iter([("", simplify(value))]), ""
    if value.kind == "set":
        return '{"$py":"set","v":[' + _members(value.value), iter(()), "]}"
    return f'{{"$py":"{value.kind}","v":', iter([("", value.value)]), "}"


def _is_plain_key(key: object) -> bool:
    return isinstance(key, str) and key != "$py" and (key.isascii() or not find_pair(key))


def _members(members: list[object]) -> str:
    """Sorted, so that equal sets are equal text."""
    try:
        return ",".join(sorted(map(encode, members)))
    except RecursionError:
        raise Untransportable("a set contains itself, or sets are nested too deeply") from None
