"""YAML's scalars, since the standard library has no reader of YAML."""

import re
import sys

from standin.text.unicode import well_formed

_BEFORE_VALUE = re.compile(r"\A(?:[ \t\n]|#.*|(?:!!str|&[\w-]+)[ \t\n])*", re.ASCII)
_BLOCK_HEADER = re.compile(r"[|>][+-]?([1-9])?[+-]?(?:[ \t]+#.*|[ \t]*)(?:\n|\Z)")
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_DOUBLE_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_COMMENT = re.compile(r"[ \t\n]#.*")
_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|\n[ \t]*|.)")
_NAMED_ESCAPES = dict(
    zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029', strict=True)
)


def yaml_scalar(source: str) -> str:
    """Reads what follows the colon of a top-level key, and leaves its white space for the caller to fold.

    What YAML would refuse is read as plain text.
    """
    source = _BEFORE_VALUE.sub("", source)
    if header := _BLOCK_HEADER.match(source):
        return _block_text(source[header.end() :], int(header[1] or 0))
    if (inner := _quoted_text(_SINGLE_QUOTED, source)) is not None:
        return inner.replace("''", "'")
    if (inner := _quoted_text(_DOUBLE_QUOTED, source)) is not None:
        return well_formed(_ESCAPE.sub(_unescape, inner))
    plain = _without_comments(source)
    return "" if plain in ("~", "null", "Null", "NULL") else plain


def _block_text(body: str, indent: int) -> str:
    """A comment ends a block if it is indented less than the block's lines."""
    lines = []
    for line in body.split("\n"):
        content = line.lstrip(" \t")
        depth = len(line) - len(content)
        if not indent and content:
            indent = max(depth, 1)
        if depth < indent and content.startswith("#"):
            break
        lines.append(line)
    return "\n".join(lines)


def _quoted_text(form: re.Pattern[str], source: str) -> str | None:
    """Returns what is between the quotes, if only comments follow them."""
    match = form.match(source)
    return match[1] if match and not _without_comments(source[match.end() :]) else None


def _without_comments(text: str) -> str:
    return _COMMENT.sub("", text).strip()


def _unescape(match: re.Match[str]) -> str:
    """An escape that YAML does not know is left as it is."""
    name = match[1]
    if name.startswith("\n"):
        return ""
    if len(name) > 1 and (code := int(name[1:], 16)) <= sys.maxunicode:
        return chr(code)
    return _NAMED_ESCAPES.get(name, match[0])
