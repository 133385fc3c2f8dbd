"""The URLs that the agent may fetch."""

import re
from urllib.parse import quote, urlencode, urljoin, urlsplit

from standin.errors import TaiError

__all__ = ["normalize_url", "search_url", "url_origin"]

MAX_URL_CHARS = 4096
MAX_PORT = 65535

_DEFAULT_PORTS = {"http": 80, "https": 443}
_AUTHORITY = re.compile(r"((?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[0-9a-fA-F:.]+\])(?::(\d{0,5}))?", re.ASCII)
_BARE_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")


class BadURL(TaiError):
    """Text that is no http or https URL."""


def normalize_url(url: str, base: str = "") -> str:
    """Returns the ASCII URL to request, without its fragment. A relative one is joined to base."""
    try:
        parts = urlsplit(urljoin(base, url.strip()))
    except ValueError as error:
        raise BadURL("the URL's host is malformed") from error
    if parts.scheme not in _DEFAULT_PORTS:
        raise BadURL("the URL must begin with http:// or https://")
    if "@" in parts.netloc:
        raise BadURL("the URL must not hold a user name or password")
    if not (authority := _AUTHORITY.fullmatch(parts.netloc)):
        raise BadURL("the URL needs a host in ASCII, and a port in digits if it has one")
    port = int(authority[2] or _DEFAULT_PORTS[parts.scheme])
    if not 0 < port <= MAX_PORT:
        raise BadURL(f"the URL's port must be from 1 to {MAX_PORT}")
    origin = f"{parts.scheme}://{authority[1].lower()}"
    if port != _DEFAULT_PORTS[parts.scheme]:
        origin += f":{port}"
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    whole = origin + quote(_BARE_PERCENT.sub("%25", target), safe="%/?:@!$&'()*+,;=")
    if len(whole) > MAX_URL_CHARS:
        raise BadURL(f"the URL is longer than {MAX_URL_CHARS} characters")
    return whole


def url_origin(url: str) -> str:
    """Returns the scheme, host and port."""
    return "/".join(normalize_url(url).split("/")[:3])


def search_url(endpoint: str, query: str) -> str:
    """Adds a SearXNG query to whatever parameters the endpoint has."""
    url = normalize_url(endpoint)
    return url + ("&" if "?" in url else "?") + urlencode({"q": query, "format": "json"})
