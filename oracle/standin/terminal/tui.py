"""A client for the control socket of a text user interface. docs/tai/terminal.md has the protocol."""

import json
import os
import socket
import time
from collections.abc import Mapping
from typing import Any

from standin.errors import TaiError
from standin.text.jsontext import load_json
from standin.text.unicode import well_formed

__all__ = ["grr_control_call", "grr_control_path", "grr_control_result"]

FORMAT = 1
MAX_PATH_BYTES = 103
MAX_REPLY_BYTES = 1 << 20


def grr_control_path(env: Mapping[str, str]) -> str | None:
    if env.get("GRR_CONTROL"):
        return env["GRR_CONTROL"]
    for name, rest in (("XDG_RUNTIME_DIR", "grr/control.sock"), ("HOME", ".grr/control.sock")):
        if env.get(name, "").startswith("/"):
            return os.path.join(env[name], rest)
    return None


def grr_control_call(path: str, method: str, params: Mapping[str, Any], timeout: int) -> Any:
    """Makes one call on a connection of its own, within timeout real seconds in all."""
    if len(os.fsencode(path)) > MAX_PATH_BYTES:
        raise TaiError(f"the path of a socket has at most {MAX_PATH_BYTES} bytes, and {path!r} has more")
    request = json.dumps({"format": FORMAT, "method": method, "params": params}) + "\n"
    deadline = time.monotonic() + timeout
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(timeout)
        try:
            connection.connect(path)
        except OSError as error:
            raise TaiError(f"no TUI listens at {path!r}: {error}") from error
        try:
            connection.sendall(request.encode())
            line = _read_line(connection, deadline)
        except TimeoutError:
            raise TaiError(f"the TUI did not reply in {timeout} s") from None
        except OSError:
            raise TaiError("the TUI hung up before it had replied") from None
    return grr_control_result(line.decode(errors="replace"))


def grr_control_result(line: str) -> Any:
    """Returns the result in a reply, or raises its error."""
    try:
        reply = load_json(line)
    except TaiError as error:
        raise TaiError(f"the TUI's reply is not JSON: {error}") from error
    if not isinstance(reply, dict):
        raise TaiError("the TUI's reply is not an object")
    if (version := json.dumps(reply.get("format", FORMAT))) != str(FORMAT):
        raise TaiError(f"the TUI speaks format {version}, and this tai knows only {FORMAT}")
    if (refusal := reply.get("error")) is not None:
        raise TaiError(f"the TUI refused: {as_text(refusal)}")
    if "result" not in reply:
        raise TaiError("the TUI's reply has neither result nor error")
    return reply["result"]


def as_text(value: Any) -> str:
    return well_formed(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _read_line(connection: socket.socket, deadline: float) -> bytes:
    data = b""
    while b"\n" not in data:
        if len(data) == MAX_REPLY_BYTES:
            raise TaiError(f"the TUI's reply is longer than {MAX_REPLY_BYTES} bytes")
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        connection.settimeout(left)
        if not (piece := connection.recv(MAX_REPLY_BYTES - len(data))):
            raise ConnectionError
        data += piece
    return data.partition(b"\n")[0]
