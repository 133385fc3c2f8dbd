"""Parses the regular expressions of docs/tai/tools.md, and refuses all others."""

import re
import string
from dataclasses import dataclass

from standin.errors import TaiError

MAX_SIZE = 1000
MAX_DEPTH = 50
LAST_CODE_POINT = 0x10FFFF

Ranges = list[tuple[int, int]]

_CLASSES = {"d": [(48, 57)], "s": [(9, 13), (32, 32)], "w": [(48, 57), (65, 90), (95, 95), (97, 122)]}
_CONTROLS = {"t": "\t", "r": "\r"}
_REPEAT = re.compile(r"[*+?]|\{([0-9]+)(,([0-9]*))?\}")


@dataclass(frozen=True)
class Chars:
    """One character within the ranges, or outside them if negated."""

    ranges: Ranges
    negated: bool = False


@dataclass(frozen=True)
class Anchor:
    """A test of position, which takes no character."""

    kind: str


@dataclass(frozen=True)
class Repeat:
    """An item several times over. With no most, there is no limit."""

    item: "Node"
    least: int
    most: int | None


@dataclass(frozen=True)
class Choice:
    """Any one of several sequences."""

    branches: list[list["Node"]]


Node = Chars | Anchor | Repeat | Choice


def fold_case(text: str) -> str:
    """Gives each character one lower-case character, whatever stands beside it."""
    return text.replace("\u0130", "i").lower().replace("\u03c2", "\u03c3")


def parse_pattern(pattern: str, ignore_case: bool) -> Choice:
    """With ignore_case, the result is for text that has passed fold_case."""
    parser = _Parser(pattern, ignore_case)
    tree = parser.choice(0)
    if parser.rest:
        raise _refusal("a ) has no (")
    if _size(tree) > MAX_SIZE:
        raise _refusal(f"with its repeats spelled out it has more than {MAX_SIZE} parts")
    return tree


def _refusal(reason: str) -> TaiError:
    return TaiError(f"bad pattern: {reason}")


def _size(node: Node) -> int:
    if isinstance(node, Choice):
        return sum(max(sum(map(_size, branch)), 1) for branch in node.branches)
    if isinstance(node, Repeat):
        return _size(node.item) * max(node.least, node.most or 1)
    return 1


class _Parser:
    def __init__(self, pattern: str, ignore_case: bool) -> None:
        self.rest = pattern
        self._ignore_case = ignore_case

    def choice(self, depth: int) -> Choice:
        branches: list[list[Node]] = [[]]
        while self.rest and self.rest[0] != ")":
            if self._take("|"):
                branches.append([])
            else:
                branches[-1].append(self._repeated(self._atom(depth)))
        return Choice(branches)

    def _take(self, prefix: str) -> bool:
        found, self.rest = self.rest.startswith(prefix), self.rest.removeprefix(prefix)
        return found

    def _atom(self, depth: int) -> Node:
        if _REPEAT.match(self.rest):
            raise _refusal("a repeat has nothing to repeat; put \\ before a plain *, +, ? or {")
        if self.rest.startswith("{,"):
            raise _refusal("write {0,n} for {,n}")
        for kind in ("^", "$", "\\b", "\\B"):
            if self._take(kind):
                return Anchor(kind)
        if self._take("("):
            return self._group(depth + 1)
        if self._take("["):
            return self._set()
        if self._take("."):
            return Chars([], negated=True)
        member = self._member()
        return Chars(self._span(member, member) if isinstance(member, str) else member)

    def _group(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise _refusal(f"groups are nested deeper than {MAX_DEPTH}")
        if not self._take("?:") and self.rest.startswith("?"):
            raise _refusal("of the (? forms only (?: is supported: no flags, names or look-around")
        inner = self.choice(depth)
        if not self._take(")"):
            raise _refusal("a ( has no )")
        return inner

    def _repeated(self, item: Node) -> Node:
        found = _REPEAT.match(self.rest)
        if not found or isinstance(item, Anchor):
            return item
        self.rest = self.rest[found.end() :].removeprefix("?")
        if not found[1]:
            return Repeat(item, int(found[0] == "+"), 1 if found[0] == "?" else None)
        least, most = found[1], found[3] if found[2] else found[1]
        if max(len(least), len(most)) > 4 or most and int(most) < int(least):
            raise _refusal(f"{found[0]} is not a valid count")
        return Repeat(item, int(least), int(most) if most else None)

    def _set(self) -> Chars:
        negated, ranges = self._take("^"), Ranges()
        while not (ranges and self._take("]")):
            if not self.rest:
                raise _refusal("a [ has no ]")
            if self.rest.startswith("[:"):
                raise _refusal("classes such as [:alpha:] are not supported")
            low = high = self._member()
            if self.rest[:2] not in ("-", "-]") and self._take("-"):
                high = self._member()
                if not (isinstance(low, str) and isinstance(high, str) and low <= high):
                    raise _refusal("a range must go from one character up to another")
            ranges += self._span(low, str(high)) if isinstance(low, str) else low
        return Chars(ranges, negated)

    def _member(self) -> str | Ranges:
        """Reads one character, or a class such as \\d."""
        escaped = self._take("\\")
        char, self.rest = self.rest[:1], self.rest[1:]
        if not char:
            raise _refusal("it ends with \\")
        if not escaped or char in string.punctuation + " ":
            return char
        if char in "dsw":
            return _CLASSES[char]
        if char in "DSW":
            ranges = _CLASSES[char.lower()]
            starts, ends = [0, *(high + 1 for _, high in ranges)], [low - 1 for low, _ in ranges]
            return list(zip(starts, [*ends, LAST_CODE_POINT], strict=True))
        if char not in _CONTROLS:
            raise _refusal(f"\\{char} is not supported")
        return _CONTROLS[char]

    def _span(self, low: str, high: str) -> Ranges:
        ranges = [(ord(low), ord(high))]
        if self._ignore_case and low == high:
            ranges.append((ord(fold_case(low)), ord(fold_case(low))))
        elif self._ignore_case and low <= "Z" and high >= "A":
            ranges.append((ord(max(low, "A").lower()), ord(min(high, "Z").lower())))
        return ranges
