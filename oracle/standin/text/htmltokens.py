"""Splits HTML in one pass. html.parser is not used, because its results differ between patch releases."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_HIDDEN = {
    name: re.compile(rf"</{name}[ \t\n\r\f/>]", re.ASCII | re.IGNORECASE)
    for name in ("script", "style", "template")
}
_MARKUP = re.compile(r"<(?:(/?)([A-Za-z][^ \t\n\r\f/>]*)|!--|[!?])")
_ATTRIBUTE = re.compile(
    r"""[ \t\n\r\f/]*
        (?: ([^ \t\n\r\f/>][^ \t\n\r\f/>=]*)
            (?: [ \t\n\r\f]* = [ \t\n\r\f]* (?: "([^"]*)"? | '([^']*)'? | ([^ \t\n\r\f>]*) ) )?
        )?""",
    re.VERBOSE,
)
# Eight digits are already past the last code point, and int() refuses thousands.
_DECIMAL_REFERENCE = re.compile("&#0*([0-9]{1,8})[0-9]*")


@dataclass(frozen=True)
class Tag:
    """A start tag or an end tag."""

    name: str
    closing: bool
    attributes: dict[str, str] = field(default_factory=dict)


def tokens(source: str) -> Iterator[str | Tag]:
    """Yields unescaped text and tags. Markup that is never closed takes the rest of the source with it."""
    at = 0
    while found := _MARKUP.search(source, at):
        yield _unescape(source[at : found.start()])
        if not found[2]:
            at = _after(source, "-->" if found[0] == "<!--" else ">", found.start() + 2)
            continue
        tag = Tag(found[2].lower(), bool(found[1]))
        at = found.end()
        while (attribute := _ATTRIBUTE.match(source, at)) and attribute[1]:
            value = attribute[2] or attribute[3] or attribute[4] or ""
            tag.attributes.setdefault(attribute[1].lower(), _unescape(value))
            at = attribute.end()
        if not (at := source.find(">", at) + 1):
            return
        if tag.name in _HIDDEN and not tag.closing:
            end = _HIDDEN[tag.name].search(source, at)
            at = end.start() if end else len(source)
        else:
            yield tag
    yield _unescape(source[at:])


def _after(source: str, end: str, start: int) -> int:
    at = source.find(end, start)
    return len(source) if at < 0 else at + len(end)


def _unescape(text: str) -> str:
    return html.unescape(_DECIMAL_REFERENCE.sub(r"&#\1", text))
