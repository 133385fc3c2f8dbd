"""HTML as plain text for a model to read, in time that is linear in its length."""

import contextlib
from enum import IntEnum

from standin.text.htmltokens import Tag, tokens
from standin.text.urls import BadURL, normalize_url

__all__ = ["html_to_text"]

MAX_LINK_CHARS = 500


class _Gap(IntEnum):
    """What parts two pieces of text. Of several in a row, the widest counts."""

    NONE = 0
    SPACE = 1
    CELL = 2
    LINE = 3
    PARAGRAPH = 4


_SPELLINGS = ("", " ", " | ", "\n", "\n\n")
_MARKERS = {"li": "- "} | {f"h{level}": "#" * level + " " for level in range(1, 7)}
_LINES = (
    "address article aside caption dd details div dt figcaption footer form header li main nav option"
    " section summary tr"
)
_PARAGRAPHS = "blockquote dl figure h1 h2 h3 h4 h5 h6 hr ol p pre table title ul"
_GAPS = (
    dict.fromkeys(("td", "th"), _Gap.CELL)
    | dict.fromkeys(_LINES.split(), _Gap.LINE)
    | dict.fromkeys(_PARAGRAPHS.split(), _Gap.PARAGRAPH)
)


def html_to_text(source: str, base: str = "") -> str:
    """Returns the text of a page, with headings, list items and links marked. Links are joined to base."""
    writer = _Writer(base)
    for token in tokens(source.replace("\r\n", "\n").replace("\r", "\n")):
        if isinstance(token, Tag):
            writer.tag(token)
        else:
            writer.text(token)
    return "".join(writer.pieces)


class _Writer:
    def __init__(self, base: str) -> None:
        self.pieces: list[str] = []
        self._base = base
        self._gap = _Gap.NONE
        self._marker = ""
        self._preformatted = False
        self._href = ""
        self._link_start = 0

    def text(self, text: str) -> None:
        if self._preformatted:
            self._verbatim(text)
            return
        if text[:1].isspace():
            self._widen(_Gap.SPACE)
        self._put(" ".join(text.split()))
        if text[-1:].isspace():
            self._widen(_Gap.SPACE)

    def tag(self, tag: Tag) -> None:
        self._widen(_GAPS.get(tag.name, _Gap.NONE))
        if tag.name in _MARKERS:
            self._marker = "" if tag.closing else _MARKERS[tag.name]
        elif tag.name == "br":
            self._new_line()
        elif tag.name == "pre":
            self._preformatted = not tag.closing
        elif tag.name == "img" and (words := tag.attributes.get("alt", "").split()):
            self._put(f"[{' '.join(words)}]")
        elif tag.name == "a":
            self._end_link()
            self._href = "" if tag.closing else tag.attributes.get("href", "").strip()
            self._link_start = len(self.pieces)

    def _verbatim(self, text: str) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                self._new_line()
            self._put(line)

    def _end_link(self) -> None:
        if self._href[:1] in ("", "#") or len(self.pieces) == self._link_start:
            return
        with contextlib.suppress(BadURL):
            if len(url := normalize_url(self._href, self._base)) <= MAX_LINK_CHARS:
                self.pieces.append(f" ({url})")

    def _new_line(self) -> None:
        self._gap = _Gap.LINE if self._gap < _Gap.LINE else _Gap.PARAGRAPH

    def _widen(self, gap: _Gap) -> None:
        self._gap = max(self._gap, gap)

    def _put(self, text: str) -> None:
        if text:
            self.pieces.append((_SPELLINGS[self._gap] if self.pieces else "") + self._marker + text)
            self._gap, self._marker = _Gap.NONE, ""
