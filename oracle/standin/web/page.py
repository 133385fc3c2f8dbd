"""Turns the bytes of a page into text."""

import codecs
import re

from standin.errors import TaiError
from standin.text.htmltext import html_to_text

__all__ = ["page_text"]

META_BYTES = 1024

_HTML = ("text/html", "application/xhtml+xml")
_TEXT = re.compile(r"|text/.*|application/(.*\+)?(json|xml|javascript|yaml|toml)")
_CHARSET = re.compile(r"""charset *= *["']?([\w.:-]+)""", re.ASCII | re.IGNORECASE)
_META_CHARSET = re.compile(r"<meta[^>]*" + _CHARSET.pattern, re.ASCII | re.IGNORECASE)
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}

# Browsers read these as Windows-1252, and so pages that name them use its quotes and dashes.
_WESTERN = ("ascii", "us-ascii", "latin1", "latin-1", "iso-8859-1")
_CHARSETS = re.compile(r"utf-?8|utf-16[lb]e|windows-125[0-467]|iso-8859-(2|5|7|9|15)|koi8-r")


def page_text(body: bytes, content_type: str, url: str) -> str:
    """Decodes a page, and makes HTML plain. Refuses what is not text."""
    kind = content_type.partition(";")[0].strip().lower()
    if kind not in _HTML and not _TEXT.fullmatch(kind):
        raise TaiError(f"the page is {kind!r}, which is not text")
    body, charset = _charset(body, content_type, kind in _HTML)
    note = ""
    if charset in _WESTERN:
        charset = "windows-1252"
    elif not _CHARSETS.fullmatch(charset):
        charset, note = "utf-8", f"[the charset {charset!r} is not supported; read as UTF-8]\n"
    text = body.decode(charset, errors="replace")
    return note + (html_to_text(text, url) if kind in _HTML else text)


def _charset(body: bytes, content_type: str, is_html: bool) -> tuple[bytes, str]:
    """Returns the body without its byte order mark, and the name of its charset."""
    for mark, charset in _MARKS.items():
        if body.startswith(mark):
            return body.removeprefix(mark), charset
    found = _CHARSET.search(content_type)
    if is_html and not found:
        found = _META_CHARSET.search(body[:META_BYTES].decode("latin-1"))
    return body, found[1].lower() if found else "utf-8"
