"""Puts masks for secret values, in whole texts and in text that arrives in pieces."""

import codecs
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

__all__ = ["Redactor", "RedactingWriter", "RedactingStream"]

MIN_SECRET_CHARS = 6
TYPED = "(typed)"  # names a line that the user typed unseen, which is hidden however short it is
MASK_START = "[secret:"

# With the schemas, these are the words that a request cannot do without.
PROTOCOL_WORDS = (
    "system assistant summary content tool_calls tool_call_id arguments"
    " reasoning_content reasoning_details reasoning_items encrypted_content"
)

_ESCAPE = re.compile(
    r'\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]'
)
_UNIT = re.compile(_ESCAPE.pattern + "|.", re.DOTALL)


def mask(name: str) -> str:
    return f"{MASK_START}{name}]"


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Returns a copy of a JSON value in which each string and key has passed change."""
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    if isinstance(value, dict):
        return {change(key): map_strings(item, change) for key, item in value.items()}
    return change(value) if isinstance(value, str) else value


class Redactor:
    """Hides each (name, value), and each long enough line of one.

    The leftmost value wins, then the longest, then the latest name.
    """

    def __init__(self, secrets: Iterable[tuple[str, str]] = ()) -> None:
        secrets = list(secrets)
        # To hide a line that is part of a request's frame, or of a mask, would garble that.
        reserved = " ".join([PROTOCOL_WORDS, "function", *(mask(name) for name, _ in secrets)])
        lines = [
            (name, line)
            for name, value in secrets
            if "\n" in value.strip()
            for line in map(str.strip, value.split("\n"))
            if len(line) >= MIN_SECRET_CHARS and line not in reserved
        ]
        self._masks = {form: mask(name) for name, value in lines + secrets for form in _forms(name, value)}
        longest_first = sorted(self._masks, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))

    def hide(self, text: str) -> str:
        """Also finds a value that is spelled with any mix of JSON escapes."""
        if not self._masks:
            return text
        return self._pattern.sub(lambda found: self._masks[found[0]], self._hide_escaped(text))

    def settle(self, text: str) -> tuple[str, str]:
        """Splits text into a hidden start, and an end that more text could turn into a value."""
        done, position = [], 0
        unsure = self._unsure_from(text, 0)
        while self._holds_value(text, position) and (found := self._pattern.search(text, position)):
            if found.start() >= unsure:
                break
            done += [text[position : found.start()], self._masks[found[0]]]
            position = found.end()
            if position > unsure:
                unsure = self._unsure_from(text, position)
        return "".join(done) + text[position:unsure], text[unsure:]

    def _holds_value(self, text: str, position: int) -> bool:
        # Most output holds none, and a plain search says so many times faster than the pattern does.
        return position > 0 or any(form in text for form in self._masks)

    def _unsure_from(self, text: str, position: int) -> int:
        unsure = len(text)
        for form in self._masks:
            start = text.find(form[0], max(position, len(text) - len(form) + 1), unsure)
            while start >= 0 and not form.startswith(text[start:]):
                start = text.find(form[0], start + 1, unsure)
            if start >= 0:
                unsure = start
        return unsure

    def _hide_escaped(self, text: str) -> str:
        plain = _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)
        if plain == text or not self._pattern.search(plain):
            return text
        units = _UNIT.findall(text)  # one for each character of plain
        for found in self._pattern.finditer(plain):
            units[found.start() : found.end()] = [self._masks[found[0]]] + [""] * (len(found[0]) - 1)
        return "".join(units)


class RedactingStream:
    """Passes text on as soon as it cannot be the start of a value. redactor is asked anew for each piece."""

    def __init__(self, redactor: Callable[[], Redactor], sink: Callable[[str], None]) -> None:
        self._redactor = redactor
        self._sink = sink
        self._held = ""

    def write(self, piece: str) -> None:
        done, self._held = self._redactor().settle(self._held + piece)
        if done:
            self._sink(done)

    def flush(self) -> None:
        held, self._held = self._held, ""
        if held:
            self._sink(self._redactor().hide(held))


class RedactingWriter:
    """A RedactingStream for a program's output, which it decodes as UTF-8."""

    def __init__(self, redactor: Callable[[], Redactor], sink: Callable[[str], None]) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._stream = RedactingStream(redactor, sink)

    def write(self, piece: bytes) -> None:
        self._stream.write(self._decoder.decode(piece))

    def finish(self) -> None:
        self._stream.write(self._decoder.decode(b"", final=True))
        self._stream.flush()


def _forms(name: str, value: str) -> list[str]:
    """Returns the value as it is, as JSON spells it and as repr does, in each layout of its white space."""
    forms = []
    core = value.strip()
    for text in (value, core, " ".join(core.split()), core.replace("\n", "\r\n")):
        if len(text) >= (1 if name == TYPED else MIN_SECRET_CHARS):
            forms += [text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]]
            forms += [repr(text)[1:-1], repr(text + '"')[1:-2]]
    return forms
