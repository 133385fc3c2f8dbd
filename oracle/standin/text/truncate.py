"""Shortens text and splits it into pieces. Lengths count code points, and only "\\n" ends a line."""

import re

__all__ = ["chunk_lines", "truncate", "truncate_lines", "truncate_middle", "truncate_tail"]

ELLIPSIS = "\u2026"

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def split_lines(text: str) -> list[str]:
    """Returns the lines with their ends. A final newline adds no line."""
    return _LINE.findall(text)


def truncate(text: str, limit: int) -> str:
    """Keeps the start. The ellipsis counts towards the limit."""
    return _elide(text, limit, limit - 1)


def truncate_tail(text: str, limit: int) -> str:
    """Keeps the end."""
    return _elide(text, limit, 0)


def truncate_middle(text: str, limit: int) -> str:
    """Keeps both ends, and of an odd number the start gets more."""
    return _elide(text, limit, limit // 2)


def _elide(text: str, limit: int, head: int) -> str:
    if len(text) <= limit:
        return text
    if limit <= 0:
        return ""
    return text[:head] + ELLIPSIS + text[len(text) - (limit - 1 - head) :]


def truncate_lines(text: str, max_lines: int) -> str:
    """Keeps the first lines, and counts the others in a line of its own."""
    lines = split_lines(text)
    kept = lines[: max(max_lines, 0)]
    if len(kept) == len(lines):
        return text
    return "".join(kept) + f"[and {len(lines) - len(kept)} more]"


def chunk_lines(text: str, max_chars: int) -> list[str]:
    """Packs whole lines into chunks that join to give the text. Only a line longer than a chunk is split."""
    if max_chars < 1:
        raise ValueError("max_chars must be at least 1")
    chunks: list[str] = []
    for line in split_lines(text):
        if chunks and len(chunks[-1]) + len(line) <= max_chars:
            chunks[-1] += line
        else:
            chunks += [line[start : start + max_chars] for start in range(0, len(line), max_chars)]
    return chunks
