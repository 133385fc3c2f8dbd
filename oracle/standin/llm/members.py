"""Reads the members of JSON from a server, which may have any shape."""

from typing import Any

MAX_COUNT = 2**53


def member(holder: Any, key: str) -> Any:
    """Returns holder[key] if holder is an object that has it, else None."""
    return holder.get(key) if isinstance(holder, dict) else None


def string_at(holder: Any, key: str) -> str:
    """Returns the member if it is a string, else the empty string."""
    value = member(holder, key)
    return value if isinstance(value, str) else ""


def count_at(holder: Any, key: str) -> int | None:
    """Returns the member if it is a whole number from 0 to MAX_COUNT."""
    value = member(holder, key)
    return value if type(value) is int and 0 <= value <= MAX_COUNT else None


def objects_at(holder: Any, key: str) -> list[dict[str, Any]]:
    """Returns the objects in a member that is a list."""
    value = member(holder, key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def without(holder: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in holder.items() if key not in keys}
