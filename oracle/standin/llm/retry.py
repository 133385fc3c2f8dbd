"""How long to wait before trying a request again."""

import re
from email.utils import parsedate_to_datetime

__all__ = ["retry_delay"]

MAX_ATTEMPTS = 4
MAX_DELAY = 60.0

_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")
_DATE = re.compile(
    r"(Mon|Tue|Wed|Thu|Fri|Sat|Sun), [0-9]{2} (Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r" [1-9][0-9]{3} [0-9]{2}:[0-9]{2}:[0-9]{2} GMT"
)


def retry_delay(retry_after: str, attempt: int, now: float) -> float:
    """Returns the seconds to wait after a failed attempt, counted from 1, given its Retry-After header."""
    asked = _asked_delay(retry_after.strip(" \t"), now)
    return min(2.0 ** (attempt - 1) if asked is None else asked, MAX_DELAY)


def _asked_delay(value: str, now: float) -> float | None:
    if _SECONDS.fullmatch(value):
        return float(value)
    if not _DATE.fullmatch(value):
        return None
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - now)
    except ValueError:
        return None
