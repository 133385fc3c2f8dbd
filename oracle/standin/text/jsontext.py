"""JSON from outside, read with a limit that does not depend on the interpreter's stack."""

import json
from typing import Any

from standin.errors import TaiError

__all__ = ["load_json"]

MAX_DEPTH = 100


class BadJSON(TaiError):
    """Text that is not JSON, or is beyond the limits."""


def load_json(text: str) -> Any:
    if text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(text):
        raise BadJSON(f"nested deeper than {MAX_DEPTH} levels")
    try:
        return json.loads(text)
    except ValueError as error:
        raise BadJSON(str(error)) from error


def _too_deep(text: str) -> bool:
    depth, quoted, escaped = 0, False, False
    for char in text:
        if escaped:
            escaped = False
        elif char == '"':
            quoted = not quoted
        elif quoted:
            escaped = char == "\\"
        elif char in "]}":
            depth -= 1
        elif char in "[{":
            depth += 1
            if depth > MAX_DEPTH:
                return True
    return False
