"""Turns the events of a call into edits of its input that would make the reference do something else."""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from .probes import NO, SAME, YES, likeness_detail, member_detail, place_detail
from .regexes import Regex
from .rewrite import paired

_EVENTS_AT_SITE = 3
_MAX_MEMBERS = 40
_MAX_TEXT = 2000  # a longer text is not sent whole
_WINDOW = 40  # so many characters find a place in the input
_MAX_NODES = 200
_MAX_NEW, _MAX_OTHERS = 150, 30
_LAST_EVENTS, _MAX_REPAIRS = 2, 4
_PATIENCE = 3  # after so many looks at a site gave nothing new, it is seldom looked at

_CLASS_EXAMPLES: dict[str, tuple[str, ...]] = {
    "isdigit": ("7", "12", "2024", "0"),
    "isdecimal": ("7", "12", "2024", "0"),
    "isnumeric": ("7", "12", "2024", "0"),
    "isalpha": ("k", "word"),
    "isalnum": ("k", "a1"),
    "isspace": (" ", "\t", "\n"),
    "isupper": ("K", "WORD"),
    "islower": ("k", "word"),
    "isidentifier": ("k", "a_1"),
}
_PARSED_EXAMPLES: dict[str, tuple[str, ...]] = {
    "int": ("0", "1", "7", "12", "30", "-3", "100", "2024"),
    "float": ("0", "1", "2.5", "-0.5", "1e3"),
    "loads": ("{}", "{}", "[]", '{"k": "v"}', '["k"]', '"k"', "7"),
    "fromisoformat": ("2024-02-29", "2023-12-31T23:59:59", "2024-03-10T02:30:00.5+05:30", "12:30:45"),
}


class Hint(NamedTuple):
    """Where `seen` stands in the input, `wanted` would probably give the feature `goal`."""

    goal: int
    seen: object
    wanted: object
    token: str = ""  # the text that matters, for when `seen` cannot be found


def _text(value: Any) -> Any:
    """Bytes travel as the text of their Latin-1 characters."""
    return value.decode("latin-1") if type(value) is bytes else value


def _is_plain(value: object) -> bool:
    """Whether a value is small, and is made only of what JSON has."""
    stack = [value]
    for _ in range(_MAX_NODES):
        if not stack:
            return True
        item = stack.pop()
        if type(item) is dict and all(type(key) is str for key in item):
            stack += item.values()
        elif type(item) in (list, tuple):
            stack += item  # type: ignore[arg-type]
        elif type(item) is int:
            if item.bit_length() > 256:
                return False
        elif item is not None and type(item) not in (str, bool, float):
            return False
    return False


class Hinter:
    def __init__(self, random: Random, scratch: str) -> None:
        self.reads_json = False
        self._known: set[int] = set()
        self._random = random
        self._scratch = scratch
        self._idle: dict[int, int] = {}
        self._measured: dict[int, Any] = {}

    def hints(self, events: list[tuple[Any, ...]], known: set[int], dead_end: int) -> list[Hint]:
        """The hints whose goals are not among the known features, and a few of the others.

        At a dead end, the last things that the call looked at get new goals, since they are why it failed.
        """
        self._known = known
        by_site: dict[int, list[tuple[Any, ...]]] = {}
        for event in events:
            by_site.setdefault(event[0], []).append(event)
        self._measured = {size: value for _, _, value, size in by_site.pop(0, ()) if type(size) is int}
        new: list[Hint] = []
        others: list[Hint] = []
        for site, at_site in by_site.items():
            if self._idle.get(site, 0) >= _PATIENCE and self._random.random() > 0.15:
                continue
            before = len(new)
            for _, kind, *operands in self._some(at_site[:-1], _EVENTS_AT_SITE - 1) + at_site[-1:]:
                for hint in getattr(self, "_" + kind)(site, *operands):
                    (others if hint.goal in self._known else new).append(hint)
            self._idle[site] = 0 if len(new) > before else self._idle.get(site, 0) + 1
        chosen = self._some(new, _MAX_NEW) + self._some(others, _MAX_OTHERS)
        last = (
            [event for event in events[-2 * _LAST_EVENTS :] if event[0]][-_LAST_EVENTS:] if dead_end else []
        )
        for site, kind, *operands in last:
            hints = self._some(list(getattr(self, "_" + kind)(site, *operands)), _MAX_REPAIRS)
            chosen += (hint._replace(goal=paired(dead_end, hint.goal)) for hint in hints)
        return [hint for hint in chosen if self._can_travel(hint)]

    def _can_travel(self, hint: Hint) -> bool:
        seen, wanted = hint.seen, hint.wanted
        if type(wanted) is str and self._scratch in wanted:  # That folder has another name in each run.
            return False
        if type(seen) is str and type(wanted) is str:
            return len(seen) <= _MAX_TEXT and seen != wanted
        return _is_plain(seen) and _is_plain(wanted)

    def _some(self, items: list[Any], count: int) -> list[Any]:
        return items if len(items) <= count else self._random.sample(items, count)

    def _word(self) -> str:
        """A short word that is unlikely to be in the input already, so that later hints can find it."""
        return "".join(self._random.choices("bcdgjkmpqvwz", k=2))

    def _example(self, kind: object) -> Iterator[object]:
        if type(kind) is tuple:
            for one in kind:
                yield from self._example(one)
        elif hasattr(kind, "__args__"):  # a union
            yield from self._example(kind.__args__)
        elif isinstance(kind, type):
            examples: dict[str, object] = {
                "str": self._word(),
                "int": self._random.randrange(2, 100),
                "float": self._random.randrange(100) + 0.5,
                "bool": self._random.random() < 0.5,
                "NoneType": None,
                **dict.fromkeys(("list", "tuple", "Sequence"), self._random.choice(([self._word()], [{}]))),
                **dict.fromkeys(("dict", "Mapping"), {}),
            }
            if kind.__name__ in examples:
                yield examples[kind.__name__]

    def _inserted(self, goal: int, text: str, token: str, where: str = "") -> Hint:
        """Puts a token at the start of a text, at its end, or somewhere in it."""
        at = 0 if where == "start" else len(text) if where == "end" else self._random.randint(0, len(text))
        head, tail = text[max(0, at - _WINDOW) : at], text[at : at + _WINDOW]
        return Hint(goal, head + tail, head + token + tail, token)

    def _replaced(self, goal: int, seen: Any, wanted: Any) -> Hint:
        wanted = _text(wanted)
        return Hint(goal, _text(seen), wanted, wanted if type(wanted) is str else "")

    def _numbers(self, site: int, a: Any, b: Any) -> Iterator[Hint]:
        if any(type(n) is float and not math.isfinite(n) for n in (a, b)):
            return
        for seen, other, sign in ((a, b, 1), (b, a, -1)):
            whole: Any = self._measured.get(seen)
            for gap in (-2, -1, 0, 1, 2):
                goal = site + SAME + gap
                if goal in self._known and (abs(gap) > 1 or sign < 0):
                    continue
                wanted = other + sign * gap
                if type(whole) in (str, bytes, list) and type(wanted) is int and 0 <= wanted <= _MAX_TEXT:
                    filler = _text(whole[-1:]) or ([self._word()] if type(whole) is list else "k")
                    yield Hint(goal, _text(whole), (_text(whole) + filler * wanted)[:wanted])
                if sign > 0 or abs(seen) > 1:
                    yield Hint(goal, seen, wanted)

    def _equal(self, site: int, seen: Any, wanted: Any, is_fixed: bool) -> Iterator[Hint]:
        if type(seen) in (list, tuple) and type(wanted) in (list, tuple):
            for one, other in islice(zip(seen, wanted, strict=False), _MAX_MEMBERS):
                yield self._replaced(site + likeness_detail(seen, wanted) + 1, one, other)
        yield self._replaced(site + YES, seen, wanted)
        if not is_fixed and type(seen) is type(wanted):
            yield self._replaced(site + YES, wanted, seen)
        if type(seen) is str and type(wanted) is str and seen == wanted:
            yield Hint(site + NO, seen, self._word())

    def _members(self, holder: Any) -> list[Any]:
        """Some members of a table, in an order that does not depend on addresses."""
        members: Iterable[Any] = islice(holder, 3000)
        if type(holder) in (set, frozenset):
            members = sorted((m for m in members if type(m) in (str, bytes, int)), key=repr)
        return self._some(list(members), _MAX_MEMBERS if len(holder) <= _MAX_MEMBERS else 6)

    def _member(self, site: int, key: Any, holder: Any, key_is_fixed: bool, is_fixed: bool) -> Iterator[Hint]:
        kind = type(holder)
        if kind is range:
            yield from self._numbers(site, key, self._random.choice((holder.start, holder.stop)))
        elif kind in (str, bytes) and type(key) is kind and not is_fixed:
            yield self._inserted(site + YES, _text(holder), _text(key))
        elif kind is dict and type(key) is str and not is_fixed:
            yield from self._added(site + YES, holder, key, ())
        elif kind in (list, set, tuple) and key_is_fixed and not is_fixed:
            yield Hint(site + YES, holder, [*holder, key])
        if kind not in (str, bytes, tuple, list, set, frozenset, dict) and not isinstance(holder, dict):
            return
        if not key_is_fixed or is_fixed:
            for member in self._members(holder):
                if kind is bytes and type(key) is bytes:
                    member = bytes([member])
                detail = place_detail(member, holder) if is_fixed else YES
                yield self._replaced(site + detail, key, member)
            if type(key) is str:
                yield Hint(site + NO, key, self._word()[: max(1, len(key))])
        elif kind not in (str, bytes):
            for member in self._some(self._members(holder), 2):
                yield self._replaced(site + YES, member, key)

    def _added(self, goal: int, holder: dict[Any, Any], key: str, default: tuple[Any, ...]) -> Iterator[Hint]:
        """Gives a dict a key that it lacks, with values of several types."""
        if key in holder:
            yield Hint(goal - goal % 256 + NO, holder, {k: v for k, v in holder.items() if k != key})
            return
        kinds = (type(default[0]),) if default and default[0] is not None else (str, dict, list, int)
        for value in self._example(kinds):
            yield Hint(goal, holder, {**holder, key: value}, key)

    def _gets(self, site: int, holder: dict[Any, Any], key: Any, *default: Any) -> Iterator[Hint]:
        choices = 2 * len(holder)
        if type(key) is str and len(holder) < _MAX_MEMBERS:
            yield from self._added(site + member_detail(key, choices + 2), holder, key, default)
        for member in self._members(holder):
            yield self._replaced(site + member_detail(member, choices), key, member)

    def _subject(self, site: int, value: Any, constants: tuple[object, ...]) -> Iterator[Hint]:
        parts = [value]
        if type(value) in (list, tuple, dict):
            parts = list(value.values() if type(value) is dict else value)
        for constant in constants:
            goal = site + member_detail(constant, 1)
            if parts:
                yield self._replaced(goal, self._random.choice(parts), constant)
            if type(value) is dict and type(constant) is str:
                yield from self._added(goal, value, constant, ())

    def _instance(self, site: int, value: Any, classes: Any) -> Iterator[Hint]:
        for example in self._example(classes):
            yield Hint(site + member_detail(type(example).__name__, 1), value, example)

    def _looks_for(self, site: int, text: Any, name: str, args: tuple[Any, ...]) -> Iterator[Hint]:
        sought = args[0] if args and type(args[0]) in (str, bytes, tuple) else None
        text = _text(text)
        if name in ("startswith", "find", "index") and len(args) > 1 and type(args[1]) is int:
            text = text[args[1] :]
        if name in ("startswith", "endswith") and sought is not None:
            for affix in sought if type(sought) is tuple else (sought,):
                goal, token = site + member_detail(affix, 1), _text(affix)
                yield self._inserted(goal, text, token, "start" if name == "startswith" else "end")
                overwritten = text[: len(token)] if name == "startswith" else text[-len(token) :]
                if self._random.random() < 0.3:
                    yield Hint(goal, overwritten, token, token)
            return
        usual = {"splitlines": "\n", "expandtabs": "\t"}.get(name, " ")
        token = _text(sought) if type(sought) in (str, bytes) and sought else usual
        if name.endswith("strip"):
            token = self._random.choice(token)
        where = {"lstrip": "start", "removeprefix": "start", "rstrip": "end", "removesuffix": "end"}.get(
            name, ""
        )
        goal = site + YES
        if name == "strip":
            where = self._random.choice(("start", "end"))
        elif "split" in name:
            goal = site + 3 + min(text.count(token) + 2, 6)
            if self._random.random() < 0.5:
                yield self._inserted(goal, text, token + self._word(), "end")
        elif "partition" in name:
            goal = site + 10
        yield self._inserted(goal, text, token, where)

    def _converts(self, site: int, text: Any, name: str) -> Iterator[Hint]:
        text = _text(text)
        if name in _CLASS_EXAMPLES:
            yield Hint(site + YES, text, self._random.choice(_CLASS_EXAMPLES[name]))
        elif not name.startswith("is"):
            yield Hint(site + YES, text, text.swapcase())

    def _parses(self, site: int, name: str, args: tuple[Any, ...]) -> Iterator[Hint]:
        self.reads_json |= name == "loads"
        examples = _PARSED_EXAMPLES.get(name, ())
        if name == "int" and args[1:] == (16,):
            examples = ("1f", "00", "e9", "0041", "d800", "10ffff")
        elif name == "strptime" and len(args) > 1 and type(args[1]) is str and args[1].isprintable():
            moment = datetime.datetime.fromtimestamp(self._random.randrange(1 << 31), datetime.UTC)
            examples = (moment.strftime(args[1]),)
        for example in self._some(list(examples), 3):
            yield self._replaced(site + YES, args[0], example)

    def _pattern(
        self,
        site: int,
        regex: Regex,
        name: str,
        text: Any,
        start: int,
        matches: list[re.Match[Any]],
        groups: int,
    ) -> Iterator[Hint]:
        text = _text(text)[start:]
        match = self._random.choice(matches) if matches else None
        for _ in range(2 if self._idle.get(site, 0) else 6):
            flaws = self._random.choice((0, 0, 0, 0.05))
            sample = regex.sample(self._random, flaws)
            features = regex.features_of(sample)
            goal = next((f for f in features if f not in self._known), site + (4 if features else 3))
            way = self._random.random()
            if match is not None and way < 0.6:
                yield self._replaced(goal, match[0], sample)
            elif name == "fullmatch" or (way > 0.8 if match else way < 0.6):
                yield self._replaced(goal, text, sample)
            else:
                yield self._inserted(goal, text, sample, "start" if name == "match" else "")
        if match is not None and groups:
            group = self._random.randint(1, groups)
            other = regex.sample_group(self._random, group, 0.05)
            if match[group] is not None and other is not None:
                whole, (begin, end) = _text(match[0]), match.span(group)
                begin, end = max(0, begin - match.start()), max(0, end - match.start())
                yield Hint(site + 4, whole, whole[:begin] + other + whole[end:], other)
