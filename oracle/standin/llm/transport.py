"""One HTTP request, on a new connection, with no redirect followed and no compression asked for."""

import http.client
import socket
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from typing import TypeVar
from urllib.parse import urlsplit

from standin.llm.reply import ChatError, describe_error
from standin.text.jsontext import BadJSON, load_json

MAX_BODY_BYTES = 64 << 20

T = TypeVar("T")


def exchange(
    url: str, api_key: str, body: bytes | None, timeout: int, read: Callable[[Iterator[bytes]], T]
) -> T:
    """Posts a body, or else gets, and reads the reply. The timeout, in real seconds, covers both."""
    headers = {"Accept": "application/json", "User-Agent": "tai"}
    if body:
        headers |= {"Content-Type": "application/json", "Accept": "text/event-stream"}
    if api_key:
        headers["Authorization"] = f"Bearer {api_key}"
    deadline = time.monotonic() + timeout
    late = ChatError(f"no complete reply within {timeout} s")
    try:
        response = _opener(url).open(urllib.request.Request(url, body, headers), timeout=timeout)
    except (OSError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, TimeoutError):
            raise late from error
        raise ChatError(f"no reply from {url}: {_describe(cause)}", transient=True) from error
    with response:
        pieces = _pieces(response, deadline, late)
        if response.status != 200:
            raise _refusal(response.status, response.headers.get("Retry-After", ""), b"".join(pieces))
        return read(pieces)


def _opener(url: str) -> urllib.request.OpenerDirector:
    opener = urllib.request.OpenerDirector()
    if urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    if url.startswith("https:"):
        opener.add_handler(urllib.request.HTTPSHandler())
    return opener


def _describe(cause: object) -> str:
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    if isinstance(cause, socket.gaierror):
        return "host not found"
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "its certificate is not trusted"
    return "the connection failed"


def _pieces(response: http.client.HTTPResponse, deadline: float, late: ChatError) -> Iterator[bytes]:
    """Yields the body as it arrives. A broken connection just ends it: what came may be a whole reply."""
    size = 0
    while time.monotonic() < deadline:
        try:
            piece = response.read1(1 << 16)
        except TimeoutError:
            break
        except (OSError, http.client.HTTPException):
            return
        if not piece:
            return
        size += len(piece)
        if size > MAX_BODY_BYTES:
            raise ChatError(f"the reply is larger than {MAX_BODY_BYTES} bytes")
        yield piece
    raise late


def _refusal(status: int, retry_after: str, body: bytes) -> ChatError:
    raw = body.decode(errors="replace")
    try:
        message, code = describe_error(load_json(raw), raw)
    except BadJSON:
        message, code = describe_error(None, raw)
    return ChatError(
        f"HTTP {status}: {message}" if message else f"HTTP {status}",
        transient=status in (408, 429) or status >= 500,
        status=status,
        code=code,
        retry_after=retry_after,
    )
