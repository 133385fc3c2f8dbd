"""When a job is due. Times are whole seconds since 1970; docs/tai/scheduler.md gives the grammar."""

import re
from datetime import UTC, datetime, timedelta

from standin.errors import TaiError

__all__ = ["ScheduleError", "first_due", "format_time", "next_due", "one_line", "parse_duration"]

DAY = 86400
MAX_DURATION = 3660 * DAY
LINE_LENGTH = 80

_FORMS = "'in 10m', 'every 1h30m', 'at 2030-01-31 09:00' or 'cron 0 9 * * 1-5'"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_CRON_FIELDS = (("minute", 0, 59), ("hour", 0, 23), ("day", 1, 31), ("month", 1, 12), ("weekday", 0, 7))
_CRON_HORIZON = 8 * 366  # days; no 29 February is further from the next
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class ScheduleError(TaiError):
    """A schedule that cannot be read, or that names no time to come."""


def parse_duration(text: str) -> int:
    """Returns the seconds in a text such as 1h30m."""
    if not re.fullmatch("([0-9]{1,9}[smhdw])+", text):
        raise ScheduleError(f"{text!r} is not a duration such as 90s, 10m, 1h30m, 2d or 1w")
    seconds = sum(int(count) * _UNITS[unit] for count, unit in re.findall("([0-9]+)(.)", text))
    if not 1 <= seconds <= MAX_DURATION:
        raise ScheduleError(f"a duration must be from 1s to {MAX_DURATION // DAY}d")
    return seconds


def format_time(seconds: int) -> str:
    return f"{_EPOCH + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S} UTC"


def one_line(text: str) -> str:
    """Shortens a prompt or a result for a listing."""
    line = " ".join(text.split())
    return line if len(line) <= LINE_LENGTH else line[: LINE_LENGTH - 3] + "..."


def first_due(when: str, now: int) -> int:
    """Returns the first time of a new schedule, which is after now."""
    match when.lower().split():
        case ["in" | "every", duration]:
            return now + parse_duration(duration)
        case ["at", day, time, *zone] if len(zone) <= 1:
            due = _parse_time(f"{day} {time}") - _parse_offset(zone)
            if due <= now:
                raise ScheduleError(f"{format_time(due)} has passed; it is now {format_time(now)}")
            return due
        case ["cron", *fields] if len(fields) in (5, 6):
            offset = _parse_offset(fields[5:])
            return _next_cron(fields[:5], now + offset) - offset
    raise ScheduleError(f"{when!r} is not a schedule such as {_FORMS}")


def next_due(when: str, due: int, now: int) -> int | None:
    """Returns the first time after both due and now, or None for a job that runs once."""
    now = max(now, due)
    match when.lower().split():
        case ["in" | "at", *_]:
            return None
        case ["every", duration]:
            interval = parse_duration(duration)
            return now + interval - (now - due) % interval
    return first_due(when, now)


def _parse_time(text: str) -> int:
    error = ScheduleError(f"{text!r} is not a time such as '2030-01-31 09:00', from 1970 to 2999")
    if not re.fullmatch("(19[7-9]|2[0-9]{2})[0-9]-[0-9]{2}-[0-9]{2} ([01][0-9]|2[0-3]):[0-9]{2}", text):
        raise error
    try:
        return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())
    except ValueError:
        raise error from None


def _parse_offset(zone: list[str]) -> int:
    if zone in ([], ["utc"]):
        return 0
    if not (parts := re.fullmatch("([+-])(0[0-9]|1[0-4]):([0-5][0-9])", zone[0])):
        raise ScheduleError(f"{zone[0]!r} is not an offset from UTC such as +02:00")
    return (int(parts[2]) * 3600 + int(parts[3]) * 60) * (-1 if parts[1] == "-" else 1)


def _parse_cron_field(text: str, name: str, least: int, most: int) -> set[int]:
    error = ScheduleError(
        f"{text!r} is not a cron {name}: use *, N, N-M, */S or N-M/S, from {least} to {most}"
    )
    values: set[int] = set()
    for item in text.split(","):
        if re.fullmatch("[0-9]{1,2}", item):
            item = f"{item}-{item}"
        if not (parts := re.fullmatch(r"(?:\*|([0-9]{1,2})-([0-9]{1,2}))(?:/([1-9][0-9]?))?", item)):
            raise error
        low, high = int(parts[1] or least), int(parts[2] or most)
        if not least <= low <= high <= most:
            raise error
        values.update(range(low, high + 1, int(parts[3] or 1)))
    return values


def _next_cron(fields: list[str], after: int) -> int:
    minutes, hours, days, months, weekdays = (
        _parse_cron_field(text, *bounds) for text, bounds in zip(fields, _CRON_FIELDS, strict=True)
    )
    weekdays = {weekday % 7 for weekday in weekdays}
    # As in crontab, a day and a weekday that are both restricted need not both match.
    combine = all if fields[2].startswith("*") or fields[4].startswith("*") else any
    times = sorted(hour * 3600 + minute * 60 for hour in hours for minute in minutes)
    for number in range(after // DAY, after // DAY + _CRON_HORIZON):
        date = _EPOCH + timedelta(days=number)
        if date.month in months and combine((date.day in days, date.isoweekday() % 7 in weekdays)):
            for time in times:
                if number * DAY + time > after:
                    return number * DAY + time
    raise ScheduleError("no day in the next 8 years matches this cron schedule")
