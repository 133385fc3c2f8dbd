"""Go's standard library behaviour, as far as the bugs need it."""

import json as _json
import re as _re
from typing import Any as _Any

GO_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_ESCAPES = dict(zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True))


def go_trim(s: str) -> str:
    """strings.TrimSpace"""
    return s.strip(GO_SPACE)


def go_fields(s: str) -> list[str]:
    """strings.Fields"""
    return _re.findall(f"[^{GO_SPACE}]+", s)


def go_lines(s: str) -> list[str]:
    """bufio.Scanner with ScanLines"""
    return [line.removesuffix("\r") for line in s.removesuffix("\n").split("\n")]


def go_bytes(s: str) -> bytes:
    """[]byte(s)"""
    return s.encode("utf-8", "surrogatepass")


def go_len(s: str) -> int:
    """len(s)"""
    return len(go_bytes(s))


def go_slice(s: str, start: int | None, stop: int | None) -> str:
    """s[start:stop] in bytes, clamped, with U+FFFD for broken sequences"""
    return go_bytes(s)[start:stop].decode("utf-8", "replace")


def go_atoi(s: str) -> int:
    """strconv.Atoi"""
    if not _re.fullmatch(r"[+-]?[0-9]+", s) or not -(2**63) <= int(s) < 2**63:
        raise ValueError("invalid syntax")
    return int(s)


def go_upper(s: str) -> str:
    """strings.ToUpper, nearly: no character expands"""
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in s)


def go_quote(s: str) -> str:
    """The verb %q"""
    out = []
    for c in s:
        if c in _ESCAPES:
            out.append("\\" + _ESCAPES[c])
        elif c.isprintable():
            out.append(c)
        elif ord(c) < 0x80:
            out.append(f"\\x{ord(c):02x}")
        else:
            out.append(f"\\u{ord(c):04x}" if ord(c) < 0x10000 else f"\\U{ord(c):08x}")
    return '"' + "".join(out) + '"'


def go_map_order(value: _Any) -> _Any:
    """A JSON value after a trip through map[string]any"""
    return _json.loads(_json.dumps(value, sort_keys=True))
