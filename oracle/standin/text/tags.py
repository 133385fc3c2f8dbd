"""Tags: short lower-case labels with no white space."""

import re
from collections.abc import Iterable

from standin.errors import TaiError

__all__ = ["extract_tags", "format_tags", "normalize_tag", "normalize_tags"]

MAX_TAG_LENGTH = 40
MAX_TAGS = 20

_GAP = re.compile(r"[\s\x00-\x1f\x7f-\x9f,-]+")


def normalize_tag(text: str) -> str:
    """Turns "#Release  Notes" into "release-notes". The result may be empty, or too long for a tag."""
    return _GAP.sub("-", text.lower()).lstrip("#-").rstrip("-")


def normalize_tags(texts: Iterable[str]) -> list[str]:
    """Returns the distinct tags in order, or raises for the first text that makes none."""
    tags = set()
    for text in texts:
        tag = normalize_tag(text)
        if not 0 < len(tag) <= MAX_TAG_LENGTH:
            raise TaiError(f"a tag needs 1 to {MAX_TAG_LENGTH} characters, and {text!r} gives {len(tag)}")
        tags.add(tag)
    if len(tags) > MAX_TAGS:
        raise TaiError(f"that makes {len(tags)} tags; use at most {MAX_TAGS}")
    return sorted(tags)


def extract_tags(text: str) -> list[str]:
    """Returns the distinct tags that are written as a word: # and a letter, then anything."""
    words = (word for word in text.split() if word[0] == "#" and word[1:2].isalpha())
    tags = {normalize_tag(word.rstrip(".,;:!?)")) for word in words}
    return sorted(tag for tag in tags if len(tag) <= MAX_TAG_LENGTH)


def format_tags(tags: Iterable[str]) -> str:
    return " ".join(f"#{tag}" for tag in tags)
