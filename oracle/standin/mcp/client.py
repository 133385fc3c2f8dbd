"""A session with one server: JSON-RPC over its stdin and stdout, one request at a time."""

import json
import queue
import threading
from collections.abc import Callable
from typing import Any

from standin.errors import TaiError
from standin.host.stop import Stop
from standin.mcp.config import Server
from standin.mcp.process import Process
from standin.mcp.results import cut, string
from standin.text.jsontext import BadJSON, load_json
from standin.text.redact import Redactor
from standin.text.unicode import well_formed

STATELESS_VERSION = "2026-07-28"  # the current version of the protocol, which has no handshake
HANDSHAKE_VERSION = "2025-11-25"  # the last one that has
VERSIONS = (STATELESS_VERSION, HANDSHAKE_VERSION, "2025-06-18", "2025-03-26", "2024-11-05")
DEFAULT_TIMEOUT = 120
MAX_LINE_BYTES = 16 << 20
MAX_PAGES = 100
MAX_ROUNDS = 10
MAX_ID = 2**53
METHOD_NOT_FOUND = {"code": -32601, "message": "Method not found"}
CLIENT_INFO = {"name": "tai", "version": "1"}
STATELESS_META = {
    "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
    "io.modelcontextprotocol/clientCapabilities": {},
}


class BadReply(TaiError):
    """A reply without a result. The server is still there."""


class Refused(BadReply):
    """A reply with an error."""


class Client:
    def __init__(
        self, server: Server, process: Process, stop: Stop, redactor: Callable[[], Redactor]
    ) -> None:
        self.server = server
        self.closed = False
        self._process = process
        self._stop = stop
        self._redactor = redactor
        self._id = 0
        self._stateless = False
        self._long_line = False
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()  # None is the end
        threading.Thread(target=self._read, daemon=True).start()

    def connect(self, offered: str) -> None:
        """Offered the stateless version, it sends initialize only if server/discover does not name that."""
        if offered == STATELESS_VERSION and STATELESS_VERSION in self._discover():
            self._stateless = True
            return
        params = {"protocolVersion": HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": CLIENT_INFO}
        version = string(self._request("initialize", params, DEFAULT_TIMEOUT), "protocolVersion")
        if version not in VERSIONS:
            raise self._failure(f"speaks the unsupported protocol version {version!r}")
        self._send(method="notifications/initialized", params={})
        self._stateless = version == STATELESS_VERSION

    def _discover(self) -> list[Any]:
        try:
            result = self._request("server/discover", {"_meta": STATELESS_META}, DEFAULT_TIMEOUT)
        except BadReply:
            return []
        versions = result.get("supportedVersions")
        return versions if isinstance(versions, list) else []

    def list_tools(self) -> list[Any]:
        tools: list[Any] = []
        cursor = ""
        for _ in range(MAX_PAGES):
            page = self._request("tools/list", {"cursor": cursor} if cursor else {}, DEFAULT_TIMEOUT)
            if not isinstance(page.get("tools"), list):
                raise self._failure("sent no list of tools")
            tools += page["tools"]
            if not (cursor := string(page, "nextCursor")):
                return tools
        raise self._failure(f"lists more than {MAX_PAGES} pages of tools")

    def call_tool(self, name: str, arguments: dict[str, Any], timeout: int) -> dict[str, Any]:
        """A server that has not finished may ask for the call again, with a state of its own."""
        params = {"name": name, "arguments": arguments}
        state = ""
        for _ in range(MAX_ROUNDS):
            result = self._request(
                "tools/call", (params | {"requestState": state}) if state else params, timeout
            )
            if result.get("resultType") != "input_required":
                return result
            if isinstance(questions := result.get("inputRequests"), dict) and questions:
                raise self._failure("asks for input, which tai cannot give")
            state = string(result, "requestState")
        raise self._failure(f"did not finish in {MAX_ROUNDS} rounds")

    def close(self) -> tuple[int, str]:
        self.closed = True
        return self._process.stop()

    def _request(self, method: str, params: dict[str, Any], timeout: int) -> dict[str, Any]:
        self._id += 1
        if self._stateless:
            params = {"_meta": STATELESS_META, **params}
        self._send(id=self._id, method=method, params=params)
        try:
            with self._stop.calling(self._process.kill):
                while (reply := self._replies.get(timeout=timeout)) and reply["id"] != self._id:
                    pass  # a second reply to an earlier request
        except queue.Empty:
            raise self._kill(f"did not answer in {timeout} s") from None
        self._stop.check()
        if reply is None:
            if self._long_line:
                raise self._kill(f"sent a line longer than {MAX_LINE_BYTES} bytes")
            code, stderr = self.close()
            raise self._failure(f"ended with code {code}" + (f": {stderr}" if stderr else ""))
        if (error := reply.get("error")) is not None:
            reason = cut(self._redactor().hide(string(error, "message")))
            raise self._failure(f"refused {method}: {reason or 'no reason given'}", Refused)
        result = reply.get("result")
        if not isinstance(result, dict):
            raise self._failure(f"sent no result for {method}", BadReply)
        return result

    def _failure(self, what: str, kind: type[TaiError] = TaiError) -> TaiError:
        return kind(f"MCP server {self.server.name!r} {what}")

    def _kill(self, why: str) -> TaiError:
        self._process.kill()
        self.close()
        return self._failure(f"{why}, and was stopped")

    def _send(self, **message: Any) -> None:
        self._process.send(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def _read(self) -> None:
        with self._process.stdout as lines:
            while line := lines.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    self._long_line = True
                    break
                for message in _messages(line):
                    self._receive(message)
        self._replies.put(None)

    def _receive(self, message: Any) -> None:
        """Answers a request or passes on the awaited reply. Notifications and junk are dropped."""
        if string(message, "jsonrpc") != "2.0":
            return
        key = message.get("id")
        if isinstance(key, str):
            key = well_formed(key)
        elif type(key) is not int or abs(key) > MAX_ID:
            return
        if message.get("method") == "ping":
            self._send(id=key, result={})
        elif "method" in message:
            self._send(id=key, error=METHOD_NOT_FOUND)
        elif key == self._id:
            self._replies.put(message)


def _messages(line: bytes) -> list[Any]:
    """Takes a batch apart."""
    try:
        value = load_json(line.decode(errors="replace"))
    except BadJSON:
        return []
    return value if isinstance(value, list) else [value]
