"""Decimal text for integers of any size, without touching the interpreter's limit on digits."""

from __future__ import annotations

# The limit cannot be set below 640.
_SAFE_DIGITS = 600
_SAFE_BOUND = 10**_SAFE_DIGITS


def parse_int(text: str) -> int:
    if len(text) <= _SAFE_DIGITS:
        return int(text)
    if text[0] == "-":
        return -parse_int(text[1:])
    half = len(text) // 2
    scale: int = 10**half
    return parse_int(text[:-half]) * scale + parse_int(text[-half:])


def format_int(number: int) -> str:
    if -_SAFE_BOUND < number < _SAFE_BOUND:
        return f"{number}"
    if number < 0:
        return "-" + format_int(-number)
    half = number.bit_length() * 3 // 20  # a bit is a little over 3/10 of a digit
    high, low = divmod(number, 10**half)
    return format_int(high) + format_int(low).zfill(half)
