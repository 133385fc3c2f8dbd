"""GET requests with urllib, within limits of time and size."""

import http.client
import ssl
import string
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from standin.errors import TaiError
from standin.host.connection import new_opener
from standin.host.host import Host
from standin.text.urls import BadURL, normalize_url, url_origin

DEFAULT_TIMEOUT = 30
MAX_PAGE_BYTES = 2 << 20
MAX_REDIRECTS = 10

_REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {"User-Agent": "tai", "Accept": "text/html, application/json, text/*;q=0.9, */*;q=0.1"}


class StatusError(TaiError):
    """A reply that is neither a page nor a redirect."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Page:
    """A response, whose body may have been cut at the limit."""

    url: str
    content_type: str
    body: bytes
    cut: bool


class Web:
    def __init__(self, host: Host) -> None:
        self._timeout = host.setting("TAI_WEB_TIMEOUT", DEFAULT_TIMEOUT)

    def get(self, url: str, allow: Callable[[str], None]) -> Page:
        """Fetches a normalised URL. allow may refuse, by raising, a redirect to another origin."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._request(url)
            if isinstance(reply, Page):
                return reply
            try:
                target = normalize_url(reply, url)
            except BadURL as error:
                raise TaiError(f"the page redirects to {reply!r}, but {error}") from error
            if url_origin(target) != url_origin(url):
                allow(target)
            url = target
        raise TaiError(f"more than {MAX_REDIRECTS} redirects")

    def _request(self, url: str) -> Page | str:
        """Returns the page, or where it has moved to."""
        deadline = time.monotonic() + self._timeout
        try:
            request = urllib.request.Request(url, headers=_HEADERS)
            with _opener(url, deadline).open(request, timeout=self._timeout) as response:
                return _read(response, url)
        except urllib.error.HTTPError as error:
            with error:
                if error.code in _REDIRECTS and (location := error.headers.get("Location", "").strip(" \t")):
                    return quote(location, safe=string.punctuation, encoding="latin-1")
            raise StatusError(str(error), error.code) from error
        except (OSError, http.client.HTTPException) as error:
            raise TaiError(self._describe(error)) from error

    def _describe(self, error: Exception) -> str:
        """Keeps urllib's words, except those that depend on timing or on the build of OpenSSL."""
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, TimeoutError):
            return f"no complete page within {self._timeout} s"
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "the server's certificate is not trusted"
        if isinstance(cause, OSError) and not isinstance(cause, ssl.SSLError):
            return str(error)
        return "the server does not speak the URL's protocol"


def _opener(url: str, deadline: float) -> urllib.request.OpenerDirector:
    opener = new_opener(url, deadline)
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    return opener


def _read(response: http.client.HTTPResponse, url: str) -> Page:
    encoding = response.headers.get("Content-Encoding", "").strip(" \t")
    if encoding.lower() not in ("", "identity"):
        raise TaiError(f"the page is compressed with {encoding!r}, which was not asked for")
    broken = TaiError("the connection broke off before the end of the page")
    body = bytearray()
    try:
        while len(body) <= MAX_PAGE_BYTES and (piece := response.read1(1 << 16)):
            body += piece
    except (ConnectionError, ssl.SSLError, http.client.HTTPException) as error:
        raise broken from error
    cut = len(body) > MAX_PAGE_BYTES
    if response.length and not cut:
        raise broken
    return Page(url, response.headers.get("Content-Type", ""), bytes(body[:MAX_PAGE_BYTES]), cut)
