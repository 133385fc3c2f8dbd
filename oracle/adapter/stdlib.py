"""Suites of CPython's own library whose arguments or results cannot travel as they are."""

import difflib
import operator
import posixpath
import re
from datetime import date, datetime, timedelta, timezone
from typing import Any


def _shown_match(match: re.Match[str] | None) -> Any:
    if match is None:
        return None
    spans = [match.span(group) for group in range(match.re.groups + 1)]
    return [match[0], match.groups(), match.groupdict(), spans, match.lastindex, match.lastgroup]


def first_matches(_: Any, pattern: str, text: str, flags: int, *bounds: int) -> Any:
    compiled = re.compile(pattern, flags)
    return [
        _shown_match(find(text, *bounds)) for find in (compiled.search, compiled.match, compiled.fullmatch)
    ]


def finditer(_: Any, pattern: str, text: str, flags: int, *bounds: int) -> Any:
    return [_shown_match(match) for match in re.compile(pattern, flags).finditer(text, *bounds)]


def percent(_: Any, template: str, args: list[Any]) -> str:
    """One argument stands for itself, and any other number of them is a tuple."""
    return template % (args[0] if len(args) == 1 else tuple(args))


def sorted_by_first(_: Any, pairs: list[list[Any]], reverse: bool) -> list[list[Any]]:
    return sorted(pairs, key=operator.itemgetter(0), reverse=reverse)


def ratio(_: Any, a: str, b: str) -> float:
    return difflib.SequenceMatcher(None, a, b).ratio()


def relpath(_: Any, path: str, start: str, folder: str) -> str:
    """As if folder were the working folder."""
    return posixpath.relpath(path and posixpath.join(folder, path), posixpath.join(folder, start))


def _shown_time(moment: datetime) -> list[str]:
    return [moment.isoformat(), moment.tzname() or ""]


def _moment(seconds: int, microsecond: int, offset: int | None) -> datetime:
    zone = None if offset is None else timezone(timedelta(seconds=offset))
    return datetime(1970, 1, 1, tzinfo=zone) + timedelta(seconds=seconds, microseconds=microsecond)


def isoformat(_: Any, moment: list[Any], sep: str, timespec: str) -> list[str]:
    value = _moment(*moment)
    return [str(value), value.isoformat(), value.isoformat(sep, timespec)]


def strftime(_: Any, moment: list[Any], form: str) -> str:
    return _moment(*moment).strftime(form)


def strptime(_: Any, pieces: dict[str, str]) -> list[str]:
    """Each key is a piece of the format, and its value is the piece of the text."""
    return _shown_time(datetime.strptime("".join(pieces.values()), "".join(pieces)))


def fromisoformat(_: Any, text: str) -> list[str]:
    return _shown_time(datetime.fromisoformat(text))


def date_fromisoformat(_: Any, text: str) -> str:
    return date.fromisoformat(text).isoformat()


def fromtimestamp(_: Any, seconds: float, offset: int) -> list[str]:
    return _shown_time(datetime.fromtimestamp(seconds, timezone(timedelta(seconds=offset))))
