"""Text that is safe to encode, store and show."""

import re

__all__ = ["printable", "well_formed"]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def well_formed(text: str) -> str:
    """Joins surrogate pairs, and puts U+FFFD for each surrogate that is left."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def printable(text: str) -> str:
    """Spells out control characters other than tab and newline, so that text cannot drive a terminal."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", well_formed(text))
