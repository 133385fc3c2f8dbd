"""Looks inside regular expressions: which choices a match took, and what else a pattern would match."""

from __future__ import annotations

import re
import warnings
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

_parser: Any = import_module("re._parser")
_compiler: Any = import_module("re._compiler")

_MAX_MARKS = 200
_MAX_REPEATS = 300
_MAX_SAMPLE = 2000

_LETTERS = "abcdefghkmnpqrstuvwxyz"
_ANY = _LETTERS * 2 + "ABXZ0123456789    _-.,:;/=\"'\\()[]<>{}#*&%+@!?\t\n"
# For each category: its usual members, and members that Go's regexp leaves out.
_CATEGORIES = {
    "DIGIT": ("01234567890112", "٣５"),
    "SPACE": ("      \t\n", "\r\v\f\x1c\x85\xa0\u2003"),
    "WORD": (_LETTERS * 2 + "ABXZ0123456789_", "éß日٣"),
}
_ESCAPES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


def _parse(pattern: re.Pattern[Any]) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _parser.parse(pattern.pattern, pattern.flags)


class Regex:
    """A pattern, beside a copy that has an empty group in each alternative and in each optional part."""

    def __init__(self, pattern: re.Pattern[Any], base: int) -> None:
        """Its features are base + 3 and up."""
        self._base = base
        self._groups = pattern.groups
        self._is_bytes = isinstance(pattern.pattern, bytes)
        self._ignores_case = bool(pattern.flags & re.IGNORECASE)
        self._tree = _parse(pattern)
        marked = _parse(pattern)
        self._mark(marked)
        self.marked: re.Pattern[Any] = _compiler.compile(marked, pattern.flags)

    def _mark(self, items: Any) -> None:
        for operator, operand in items:
            name = operator.name
            parts = (
                [part for part in operand if isinstance(part, _parser.SubPattern)]
                if type(operand) is tuple
                else []
            )
            if name == "BRANCH":
                parts = operand[1]
            elif name == "ATOMIC_GROUP":
                parts = [operand]
            elif name == "POSSESSIVE_REPEAT":  # Some versions of re fail on a group within one.
                continue
            is_choice = name == "BRANCH" or (
                name.endswith("_REPEAT") and operand[0] == 0 and _is_compound(*operand[1:])
            )
            for part in parts:
                self._mark(part)
                if is_choice and items.state.groups < _MAX_MARKS:
                    group = items.state.opengroup()
                    empty = _parser.SubPattern(items.state)
                    items.state.closegroup(group, empty)
                    part.append((_parser.SUBPATTERN, (group, 0, 0, empty)))

    def features(self, match: re.Match[Any]) -> list[int]:
        """Whether each group of the marked copy took part. The user's own groups also show their length."""
        found = []
        for group, (start, end) in enumerate(match.regs):
            size = 0 if start < 0 else 1 + min(end - start, 3)
            found.append(self._base + (group << 8) + 3 + size)
        return found

    def features_of(self, text: str) -> list[int]:
        match = self.marked.search(text.encode("latin-1", "replace") if self._is_bytes else text)  # type: ignore[arg-type, unused-ignore]
        return self.features(match) if match else []

    def sample(self, random: Random, flaws: float = 0) -> str:
        """A text that probably matches. Each part strays over one of its borders with the chance `flaws`."""
        return _Sampler(random, flaws, self._ignores_case).sequence(self._tree)

    def sample_group(self, random: Random, group: int, flaws: float) -> str | None:
        tree = _group_in(self._tree, group)
        return None if tree is None else _Sampler(random, flaws, self._ignores_case).sequence(tree)


def _is_compound(most: int, part: Any) -> bool:
    """A repeat of one character is left as it is, because re runs those much faster."""
    return most == 1 or len(part) > 1 or part.getwidth() != (1, 1)


def _group_in(node: Any, group: int) -> Any:
    if type(node) is tuple and len(node) == 2 and node[0] is _parser.SUBPATTERN and node[1][0] == group:
        return node[1][3]
    if isinstance(node, (tuple, list, _parser.SubPattern)):
        for part in node:
            found = _group_in(part, group)
            if found is not None:
                return found
    return None


class _Sampler:
    def __init__(self, random: Random, flaws: float, ignores_case: bool) -> None:
        self._random = random.random
        self._flaws = flaws
        self._ignores_case = ignores_case
        self._groups: dict[int, str] = {}
        self._left = _MAX_SAMPLE
        # Some samples take most optional parts, and some take few.
        self._optional = (0.2, 0.5, 0.5, 0.85)[int(4 * self._random())]

    def _pick(self, items: Any) -> Any:
        return items[int(len(items) * self._random())]

    def _strays(self) -> bool:
        return self._random() < self._flaws

    def sequence(self, items: Any) -> str:
        return "".join([self._item(operator.name, operand) for operator, operand in items.data])

    def _item(self, name: str, operand: Any) -> str:
        self._left -= 1
        if name == "LITERAL":
            char = chr(operand)
            if self._random() < self._flaws / 4:
                return self._pick(("", char * 2, char.swapcase()))  # type: ignore[no-any-return]
            return char.swapcase() if self._ignores_case and self._random() < 0.15 else char
        if name == "IN":
            return self._member(operand)
        if name in ("ANY", "NOT_LITERAL"):
            excluded = "\n" if name == "ANY" else chr(operand)
            return excluded if self._strays() else str(self._pick(_ANY).replace(excluded, "x"))
        if name == "BRANCH":
            return self.sequence(self._pick(operand[1]))
        if name == "SUBPATTERN":
            text = self._groups[operand[0]] = self.sequence(operand[3])
            return text
        if name.endswith("_REPEAT"):
            return "".join([self.sequence(operand[2]) for _ in range(self._count(operand[0], operand[1]))])
        if name == "ATOMIC_GROUP":
            return self.sequence(operand)
        if name == "GROUPREF":
            return self._groups.get(operand, "")
        if name == "GROUPREF_EXISTS":
            branch = operand[1] if operand[0] in self._groups else operand[2]
            return self.sequence(branch) if branch else ""
        if name == "ASSERT":  # What follows may or may not supply the text that it looks for.
            return self.sequence(operand[1]) if self._random() < 0.6 else ""
        if name == "ASSERT_NOT" and self._strays():
            return self.sequence(operand[1])
        return ""

    def _count(self, least: int, most: int) -> int:
        if self._left < 0:
            return min(least, 1)
        least = min(least, _MAX_REPEATS)
        if self._strays():
            return int(self._pick((max(least - 1, 0), most + 1 if most < _MAX_REPEATS else least + 8)))
        if least == 0 and self._random() > self._optional:
            return 0
        if most < _MAX_REPEATS and self._random() < 0.3:
            return most
        return min(most, max(least, 1) + int(self._pick((0, 0, 0, 1, 1, 2, 3))))

    def _member(self, members: list[tuple[Any, Any]]) -> str:
        if members[0][0].name == "NEGATE":
            if self._strays():
                return self._member(members[1:])
            return str(self._pick(_outside(tuple(members[1:]))))
        kind, member = self._pick(members)
        if kind.name == "LITERAL":
            return chr(member)
        if kind.name == "RANGE":
            low, high = member
            if self._strays():
                return chr(self._pick((max(low - 1, 0), min(high + 1, 0x10FFFF))))
            return chr(self._pick((low, high, *[low + int((high - low + 1) * self._random())] * 4)))
        category = member.name.rpartition("_")[2]
        if "_NOT_" in member.name:
            return str(self._pick(_outside(((kind, getattr(_parser, "CATEGORY_" + category)),))))
        usual, unusual = _CATEGORIES[category]
        return str(self._pick(unusual if self._strays() else usual))


@cache
def _outside(members: tuple[tuple[Any, Any], ...]) -> str:
    """Everyday characters that are not among a class's members."""
    parts = []
    for kind, member in members:
        if kind.name == "CATEGORY":
            escape = _ESCAPES[member.name.rpartition("_")[2]]
            parts.append(escape.upper() if "_NOT_" in member.name else escape)
        else:
            low, high = member if kind.name == "RANGE" else (member, member)
            parts.append(f"\\U{low:08x}-\\U{high:08x}")
    return re.sub(f"[{''.join(parts)}]", "", _ANY + "\x00é日") or "\U0001f40d"
