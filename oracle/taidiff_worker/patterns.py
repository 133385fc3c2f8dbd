"""The literal runs and repeat counts of a regular expression."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from typing import Any

_parser = import_module("re._parser" if sys.version_info[:2] > (3, 10) else "sre_parse")


def pattern_literals(pattern: str, flags: int) -> list[str | int]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return list(_sequence(_parser.parse(pattern, flags)))
    except (_parser.error, ValueError, OverflowError, RecursionError):
        return []


def _sequence(items: Any, run: str = "") -> Iterator[str | int]:
    for operator, operand in items:
        if operator.name == "LITERAL":
            run += chr(operand)
            continue
        if operator.name == "BRANCH":
            # The parser moves a prefix that all alternatives share to before the branch.
            for alternative in operand[1]:
                yield from _sequence(alternative, run)
        elif run:
            yield run
        run = ""
        if operator.name == "NOT_LITERAL":
            yield chr(operand)
        elif operator.name == "IN":
            yield from (chr(member) for kind, member in operand if kind.name == "LITERAL")
        elif operator.name.endswith("_REPEAT"):
            yield from (int(count) for count in operand[:2] if 1 < count < _parser.MAXREPEAT)
        for part in operand if isinstance(operand, tuple) else (operand,):
            if isinstance(part, _parser.SubPattern):
                yield from _sequence(part)
    if run:
        yield run
