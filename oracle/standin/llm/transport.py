"""One HTTP request, on a new connection, with no redirect followed and no compression asked for."""

import http.client
import socket
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from typing import TypeVar

from standin.host.connection import new_opener
from standin.llm.refusal import ChatError, status_error
from standin.llm.settings import Endpoint

MAX_BODY_BYTES = 64 << 20

T = TypeVar("T")


def exchange(
    to: Endpoint, path: str, body: bytes | None, timeout: int, read: Callable[[Iterator[bytes]], T]
) -> T:
    """Posts a body, or else gets, and reads the reply. The timeout, in real seconds, covers both."""
    headers = {"Accept": "application/json", "User-Agent": "tai"}
    if body:
        headers |= {"Content-Type": "application/json", "Accept": "text/event-stream"}
    if to.api_key:
        headers["Authorization"] = f"Bearer {to.api_key}"
    url = to.base_url + path
    opener = new_opener(url, time.monotonic() + timeout)
    late = ChatError(f"no complete reply within {timeout} s")
    try:
        response = opener.open(urllib.request.Request(url + to.query, body, headers), timeout=timeout)
    except (OSError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, TimeoutError):
            raise late from error
        untrusted = isinstance(cause, ssl.SSLCertVerificationError)
        raise ChatError(f"no reply from {url}: {_describe(cause)}", transient=not untrusted) from error
    with response:
        pieces = _pieces(response, late)
        if response.status != 200:
            raise status_error(response.status, response.headers, b"".join(pieces).decode(errors="replace"))
        return read(pieces)


def _describe(cause: object) -> str:
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    if isinstance(cause, socket.gaierror):
        return "host not found"
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "its certificate is not trusted"
    return "the connection failed"


def _pieces(response: http.client.HTTPResponse, late: ChatError) -> Iterator[bytes]:
    """Yields the body as it arrives. A broken connection just ends it: what came may be a whole reply."""
    size = 0
    while True:
        try:
            piece = response.read1(1 << 16)
        except TimeoutError as error:
            raise late from error
        except (OSError, http.client.HTTPException):
            return
        if not piece:
            return
        size += len(piece)
        if size > MAX_BODY_BYTES:
            raise ChatError(f"the reply is larger than {MAX_BODY_BYTES} bytes")
        yield piece
