"""HTTP connections that keep to a deadline, and that choose proxies and trust certificates as Go's do."""

import http.client
import io
import ipaddress
import socket
import ssl
import time
import urllib.request
from typing import Any
from urllib.parse import urlsplit


def new_opener(url: str, deadline: float) -> urllib.request.OpenerDirector:
    """Returns an opener that follows no redirect. The deadline, by time.monotonic, bounds every read."""
    opener = urllib.request.OpenerDirector()
    if not _is_loopback(urlsplit(url).hostname or ""):
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(_Handler(deadline))
    return opener


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _Handler(urllib.request.AbstractHTTPHandler):
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline = deadline

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self._open(http.client.HTTPConnection, request)

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        context = ssl.create_default_context()
        context.hostname_checks_common_name = False  # RFC 9525: only an alternative name identifies a server.
        return self._open(http.client.HTTPSConnection, request, context=context)

    def _open(
        self, kind: type[http.client.HTTPConnection], request: urllib.request.Request, **options: Any
    ) -> http.client.HTTPResponse:
        class Response(_Response):
            deadline = self._deadline

        def connect(host: str, **arguments: Any) -> http.client.HTTPConnection:
            connection = kind(host, **arguments)
            connection.response_class = Response
            return connection

        return self.do_open(connect, request, **options)


class _Response(http.client.HTTPResponse):
    deadline: float

    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self._reader = _DeadlineReader(sock, self.deadline)
        self.fp.close()
        self.fp = io.BufferedReader(self._reader)

    def begin(self) -> None:
        """By itself, http.client takes the end of the connection for the end of the headers."""
        super().begin()
        if self._reader.ended:
            raise http.client.RemoteDisconnected("Remote end closed connection without response")


class _DeadlineReader(io.RawIOBase):
    """A socket's own timeout starts anew with each byte, so a slow sender could outlast any limit."""

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self.ended = False
        self._socket = sock
        self._file = sock.makefile("rb", buffering=0)  # It keeps the socket open after urllib has closed it.
        self._deadline = deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        size = self._file.readinto(buffer)
        self.ended = size == 0
        return size

    def close(self) -> None:
        self._file.close()
        super().close()
