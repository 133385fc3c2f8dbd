"""Text on its way into a full-text search, and out of one."""

import re
import time

from standin.errors import TaiError

__all__ = ["excerpt", "fts_query"]

MAX_QUERY_WORDS = 64

# Only ASCII and white space are split here. FTS5 splits the rest, as it did the indexed text.
_WORD = re.compile(r"[^\s\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x9f]+")


def fts_query(text: str, operator: str) -> str:
    """Joins a text's words and "quoted phrases" with AND or OR. Nothing in the text is FTS5 syntax."""
    parts = text.split('"')
    phrases: list[list[str]] = []
    for index, part in enumerate(parts):
        words = [word for word in _WORD.findall(part) if any(char.isalnum() for char in word)]
        quoted = index % 2 == 1 and index < len(parts) - 1
        phrases += [words] if quoted and words else [[word] for word in words]
    count = sum(map(len, phrases))
    if count == 0:
        raise TaiError("the query has no word in it; search for letters or digits")
    if count > MAX_QUERY_WORDS:
        raise TaiError(f"the query has {count} words; use at most {MAX_QUERY_WORDS}")
    return f" {operator} ".join(dict.fromkeys(f'"{" ".join(words)}"' for words in phrases))


def excerpt(text: str, limit: int) -> str:
    """Returns the text on one line, with ... in place of what follows its first limit characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[:limit] + "..."


def utc_minute(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))
