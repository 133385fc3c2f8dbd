"""Whether to try a request again, and how long to wait."""

import re
from email.utils import parsedate_to_datetime

__all__ = ["retry_delay"]

MAX_ATTEMPTS = 4
MAX_DELAY = 60.0

_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_DATE = re.compile(
    r"(Mon|Tue|Wed|Thu|Fri|Sat|Sun), [0-9]{2} (Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r" [1-9][0-9]{3} [0-9]{2}:[0-9]{2}:[0-9]{2} GMT"
)


def retries_status(status: int, should_retry: str) -> bool:
    """Follows OpenAI's SDKs, in which the header x-should-retry overrules the status."""
    if should_retry in ("true", "false"):
        return should_retry == "true"
    return status in (408, 409, 429) or status >= 500


def retry_delay(retry_after: str, attempt: int, now: float, retry_after_ms: str = "") -> float:
    """Returns the seconds to wait after a failed attempt, counted from 1, given the headers so named."""
    if _NUMBER.fullmatch(milliseconds := retry_after_ms.strip(" \t")):
        return min(float(milliseconds) / 1000, MAX_DELAY)
    asked = _asked_delay(retry_after.strip(" \t"), now)
    return min(2.0 ** (attempt - 1) if asked is None else asked, MAX_DELAY)


def _asked_delay(value: str, now: float) -> float | None:
    if _NUMBER.fullmatch(value):
        return float(value)
    if not _DATE.fullmatch(value):
        return None
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - now)
    except ValueError:
        return None
