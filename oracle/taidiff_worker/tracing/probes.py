"""What rewritten code calls. Each probe does what the code did before, and records it.

Probes run for every comparison and call of the reference, so they are short and keep their state in globals.
"""

from __future__ import annotations

import builtins
import json
import operator
import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from .clock import READERS, clock
from .functions import Functions
from .regexes import Regex
from .rewrite import LIBRARY_BIT, PROBE_PREFIX

MAX_HITS = 200_000

# The details of a feature.
YES, NO = 1, 2
SAME = 5  # two numbers were equal; the two details on each side of it say how near they were
MEMBER = 16  # and up: which one of several values was found

_MAX_PATTERNS, _MAX_PATTERNS_AT_SITE = 2000, 24
_MAX_MATCHES = 8
_PATTERN_SHIFT = 51

hits: list[int] = []  # the features of the current call, with repeats
events: list[tuple[Any, ...]] = []  # site, kind and operands; hints.py has a function for each kind
called: set[int] = set()  # the sites of the calls that any input has made
hit = hits.append
record = events.append

_held: list[object] = [None]
_regexes: dict[tuple[int, re.Pattern[Any]], Regex | None] = {}
_patterns_at: dict[int, int] = {}


class Stopped(BaseException):
    """A call has used up its steps or its time."""


def member_detail(value: object, choices: int) -> int:
    """Tells the members of a small table apart. Those of a large one are mostly handled alike."""
    if type(value) in (str, bytes, int):
        return MEMBER + hash(value) % (61 if choices <= 40 else 5)
    return YES


def place_detail(value: object, table: Any) -> int:
    """Is member_detail, but never the same for two members of a short sequence."""
    if type(table) in (list, tuple) and len(table) <= 40 and type(value) in (str, bytes, int):
        return MEMBER + int(table.index(value))
    return member_detail(value, len(table))


def likeness_detail(a: Any, b: Any) -> int:
    """Says how many items two sequences have in common, so that they can be made equal one by one."""
    pairs = islice(zip(a, b, strict=False), 40)
    return MEMBER + sum(type(one) in (str, bytes, int) and one == other for one, other in pairs)


def step() -> None:
    if len(hits) > MAX_HITS:
        raise Stopped


def truth(site: int, value: object) -> object:
    hit(site + YES if value else site + NO)
    return value


def hold(value: object) -> object:
    _held[0] = value
    return value


def held() -> object:
    return _held[0]


def measure(function: Callable[..., Any], *args: Any) -> Any:
    size = function(*args)
    record((0, "measured", args[0], size))
    return size


def _distance(site: int, a: Any, b: Any) -> None:
    gap = a - b
    hit(site + SAME + (-2 if gap < -1 else 2 if gap > 1 else int(gap)))
    record((site, "numbers", a, b))


def equal(site: int, a: Any, b: Any, a_is_fixed: bool, b_is_fixed: bool) -> Any:
    result = a == b
    if type(a) is int and type(b) is int:
        _distance(site, a, b)
    else:
        hit(site + YES if result is True else site + NO)
        if type(a) in (list, tuple) and type(b) is type(a):
            hit(site + likeness_detail(a, b))
        record((site, "equal", b, a, True) if a_is_fixed else (site, "equal", a, b, b_is_fixed))
    return result


def unequal(site: int, a: Any, b: Any, a_is_fixed: bool, b_is_fixed: bool) -> Any:
    if type(a) in (str, int, bytes, list, tuple) and type(b) is type(a):
        return not equal(site, a, b, a_is_fixed, b_is_fixed)
    result = a != b
    hit(site + NO if result is True else site + YES)
    record((site, "equal", a, b, b_is_fixed))
    return result


def _ordered(compare: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def probe(site: int, a: Any, b: Any, a_is_fixed: bool, b_is_fixed: bool) -> Any:
        result = compare(a, b)
        if type(a) is int and type(b) is int:
            _distance(site, a, b)
        elif type(a) is str and type(b) is str and len(a) == 1 == len(b):
            _distance(site, ord(a), ord(b))
        elif type(a) in (int, float) and type(b) in (int, float):
            hit(site + SAME + (0 if a == b else -2 if a < b else 2))
            record((site, "numbers", a, b))
        else:
            hit(site + YES if result is True else site + NO)
        return result

    return probe


def within(site: int, a: Any, b: Any, a_is_fixed: bool, b_is_fixed: bool) -> bool:
    found = a in b
    if not found:
        hit(site + NO)
    elif b_is_fixed and type(b) in _SIZED:
        hit(site + place_detail(a, b))
    else:
        hit(site + YES)
    record((site, "member", a, b, a_is_fixed, b_is_fixed))
    return found


_SIZED = frozenset((str, bytes, tuple, list, set, frozenset, dict))


def outside(site: int, a: Any, b: Any, a_is_fixed: bool, b_is_fixed: bool) -> bool:
    return not within(site, a, b, a_is_fixed, b_is_fixed)


def item(site: int, holder: Any, key: Any, key_is_fixed: bool, holder_is_fixed: bool) -> Any:
    if type(holder) is dict:
        within(site, key, holder, key_is_fixed, holder_is_fixed)
    return holder[key]


def part(site: int, whole: Any, start: Any, stop: Any) -> Any:
    """A slice with one end, such as text[:limit], compares the length with that end."""
    result = whole[start:stop]
    end = stop if start is None else start
    if type(end) is int and type(whole) in _SIZED:
        record((0, "measured", whole, len(whole)))
        _distance(site, len(whole), abs(end))
    return result


def subject(site: int, value: Any, constants: tuple[object, ...]) -> Any:
    """The subject of a match statement, with the constants in its patterns."""
    record((site, "subject", value, constants))
    return value


def _looks_for(site: int, method: Any, *args: Any, **kwargs: Any) -> Any:
    """A method of str or bytes that looks for its first argument."""
    text = method.__self__
    record((site, "looks_for", text, method.__name__, args))
    result = method(*args, **kwargs)
    kind = type(result)
    if kind is bool:
        hit(site + (_affix_detail(method, args) if result else NO))
    elif kind is int:
        hit(site + (NO if result < 0 else YES if result > 1 else 3 + result))
    elif kind is list:
        hit(site + 3 + min(len(result), 6))
        if result and not (result[0] and result[-1]):
            hit(site + (11 if result[0] else 12))
    elif kind is tuple:
        hit(site + 3 + bool(result[0]) + 2 * bool(result[1]) + 4 * bool(result[2]))
    else:
        hit(site + (NO if result == text else YES if result else 3))
        if result and method.__name__ == "strip":
            hit(site + 4 + (result[0] == text[0]) + 2 * (result[-1] == text[-1]))
    return result


def _affix_detail(method: Any, args: tuple[Any, ...]) -> int:
    affix = args[0]
    if type(affix) is tuple:
        affix = next(one for one in affix if method(one, *args[1:]))
    return member_detail(affix, 1)


def _converts(site: int, method: Any, *args: Any, **kwargs: Any) -> Any:
    """A method such as lower or isdigit."""
    text = method.__self__
    result = method(*args, **kwargs)
    hit(site + (NO if result is False or result == text else YES))
    record((site, "converts", text, method.__name__))
    return result


def _gets(site: int, method: Any, *args: Any, **kwargs: Any) -> Any:
    if args:
        holder, key = method.__self__, args[0]
        hit(site + (member_detail(key, 2 * len(holder)) if key in holder else NO))
        record((site, "gets", holder, *args[:2]))
    return method(*args, **kwargs)


def _finds(site: int, method: Any, *args: Any) -> Any:
    """The method index of a list or a tuple."""
    if args and type(args[0]) in (str, bytes, int):
        within(site, args[0], method.__self__, False, True)
    return method(*args)


def _parses(site: int, function: Any, *args: Any, **kwargs: Any) -> Any:
    """A function written in C that reads a text, such as int."""
    if not args or type(args[0]) not in (str, bytes):
        return function(*args, **kwargs)
    record((site, "parses", function.__name__, args))
    hit(site + NO)
    result = function(*args, **kwargs)
    hit(site + YES)
    if type(result) in (int, float):
        hit(site + SAME + (result > 0) - (result < 0))
    return result


def _is_instance(site: int, function: Any, value: Any, classes: Any) -> Any:
    result = function(value, classes)
    if not result:
        record((site, "instance", value, classes))
    hit(site + (member_detail(type(value).__name__, 1) if result else NO))
    return result


def _extreme(site: int, function: Any, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 2 and type(args[0]) is int and type(args[1]) is int:
        _distance(site, *args)
    return function(*args, **kwargs)


def _regex(site: int, pattern: re.Pattern[Any]) -> Regex | None:
    """A site that builds its pattern from the input would otherwise have new features without end."""
    key = (site, pattern)
    if key not in _regexes:
        count = _patterns_at[site] = _patterns_at.get(site, 0) + 1
        if count > _MAX_PATTERNS_AT_SITE or len(_regexes) >= _MAX_PATTERNS:
            return None
        number = len(_regexes) + 1
        _regexes[key] = None
        try:
            _regexes[key] = Regex(pattern, (number << _PATTERN_SHIFT) | (site & LIBRARY_BIT))
        except (re.error, OverflowError, RecursionError):
            return None
    return _regexes[key]


def _watch_pattern(site: int, pattern: re.Pattern[Any], name: str, text: Any, *span: int) -> None:
    regex = _regex(site, pattern)
    if regex is None or type(text) is not type(pattern.pattern):
        return
    name = name.removeprefix("prefix")  # From Python 3.15, match is another name of prefixmatch.
    if name in ("match", "fullmatch", "search"):
        first = getattr(regex.marked, name)(text, *span)
        matches = [first] if first else []
    else:
        matches = list(islice(regex.marked.finditer(text, *span), _MAX_MATCHES))
    hit(site + 3 + min(len(matches), 3))
    for match in matches:
        hits.extend(regex.features(match))
    record((site, "pattern", regex, name, text, span[0] if span else 0, matches, pattern.groups))


def _pattern_method(site: int, method: Any, *args: Any, **kwargs: Any) -> Any:
    name = method.__name__
    rest = args[1:2] if name.startswith("sub") else args[:1] if name == "split" else args
    if rest:
        _watch_pattern(site, method.__self__, name, *rest)
    return method(*args, **kwargs)


def _pattern_function(site: int, function: Any, *args: Any, **kwargs: Any) -> Any:
    name = function.__name__
    text_at, flags_at = (2, 4) if name.startswith("sub") else (1, 3) if name == "split" else (1, 2)
    if len(args) > text_at:
        flags = args[flags_at] if len(args) > flags_at else kwargs.get("flags", 0)
        _watch_pattern(site, re.compile(args[0], flags), name, args[text_at])
    return function(*args, **kwargs)


_PATTERN_METHODS = (
    "match",
    "prefixmatch",
    "fullmatch",
    "search",
    "findall",
    "finditer",
    "split",
    "sub",
    "subn",
)
_LOOKING = """startswith endswith removeprefix removesuffix find rfind index rindex count split rsplit
    splitlines partition rpartition replace strip lstrip rstrip expandtabs"""
_CONVERTING = """lower upper casefold title capitalize isdigit isdecimal isnumeric isalpha isalnum isspace
    isupper islower isascii isidentifier isprintable"""

# The watchers of built-in functions and methods, by name and by the type of their __self__.
_WATCHERS: dict[str, dict[type, Callable[..., Any]]] = {}
for _names, _types, _watcher in (
    (_LOOKING.split(), (str, bytes), _looks_for),
    (_CONVERTING.split(), (str, bytes), _converts),
    (("get", "pop", "setdefault"), (dict,), _gets),
    (("index",), (list, tuple), _finds),
    (_PATTERN_METHODS, (re.Pattern,), _pattern_method),
    (("isinstance",), (type(builtins),), _is_instance),
    (("min", "max"), (type(builtins),), _extreme),
    (("strptime", "fromisoformat"), (type,), _parses),
    (("now", "utcnow"), (type,), clock.read),
    (READERS, (type(builtins),), clock.read),
    (("sleep",), (type(builtins),), clock.sleep),
):
    for _name in _names:
        _WATCHERS.setdefault(_name, {}).update(dict.fromkeys(_types, _watcher))

# The watchers of other callables, by id.
_WATCHED: dict[int, Callable[..., Any]] = {
    **{id(getattr(re, name)): _pattern_function for name in _PATTERN_METHODS if hasattr(re, name)},
    **dict.fromkeys(map(id, (int, float, json.loads)), _parses),
}


def install(functions: Functions) -> None:
    """Makes the probes visible to all code."""
    settled = functions.settled

    def callee(site: int, function: Any) -> Any:
        called.add(site)
        kind = type(function)
        if kind is BuiltinFunctionType or kind is _BuiltinMethod:
            by_type = _WATCHERS.get(function.__name__)
            watcher = by_type and by_type.get(type(function.__self__))
            return partial(watcher, site, function) if watcher else function
        if id(function) in _WATCHED:
            return partial(_WATCHED[id(function)], site, function)
        plain = function.__func__ if kind is MethodType else function
        if type(plain) is FunctionType:
            if id(plain.__code__) not in settled:
                functions.enter(plain)
        elif issubclass(kind, type):
            if id(function) not in settled:
                functions.enter(function)
        elif kind.__module__ == "functools":
            if id(getattr(function, "__wrapped__", function)) not in settled:
                functions.enter(function)
        elif id(kind) not in settled:
            functions.enter(kind)
        if len(hits) > MAX_HITS:
            raise Stopped
        return function

    probes: dict[str, object] = {
        "hit": hit,
        "less": _ordered(operator.lt),
        "at_most": _ordered(operator.le),
        "greater": _ordered(operator.gt),
        "at_least": _ordered(operator.ge),
    }
    for probe in (
        step,
        truth,
        hold,
        held,
        measure,
        equal,
        unequal,
        within,
        outside,
        item,
        part,
        subject,
        callee,
    ):
        probes[probe.__name__] = probe
    vars(builtins).update({PROBE_PREFIX + name: probe for name, probe in probes.items()})


_BuiltinMethod = type(re.compile("").match)
