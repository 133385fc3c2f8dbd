"""Finds and starts the workspace's servers."""

import contextlib
import os
from collections.abc import Callable
from typing import Any

from standin.errors import TaiError
from standin.host.host import Host
from standin.host.stop import Stop
from standin.mcp.client import HANDSHAKE_VERSION, STATELESS_VERSION, Client, Refused
from standin.mcp.config import Server, expand_variables, mcp_entries
from standin.mcp.process import Process
from standin.text.redact import Redactor

__all__ = ["McpPort"]


class McpPort:
    def __init__(self, host: Host) -> None:
        self._workspace = host.workspace
        self._env = {name: value for name, value in host.env.items() if name != "OPENAI_API_KEY"}

    def entries(self) -> dict[str, Any]:
        """Reads .mcp.json afresh. Without one there are no servers."""
        path = os.path.join(self._workspace, ".mcp.json")
        if not os.path.isfile(path):
            return {}
        with open(path, "rb") as file:
            return mcp_entries(file.read().decode())

    def start(self, server: Server, stop: Stop, redactor: Callable[[], Redactor]) -> Client:
        """Returns a session that is ready for requests. The caller closes it."""
        argv = [expand_variables(word, self._env) for word in server.argv]
        env = self._env | {name: expand_variables(value, self._env) for name, value in server.env.items()}

        def connect(version: str) -> Client:
            client = Client(server, Process(argv, env, self._workspace, redactor), stop, redactor)
            try:
                client.connect(version)
            except BaseException:
                client.close()
                raise
            return client

        # The handshake is offered first, although the specification advises server/discover: many older
        # servers meet an unknown method with silence or a crash. If both fail, the first refusal is the one
        # that gives the reason.
        try:
            return connect(HANDSHAKE_VERSION)
        except Refused:
            with contextlib.suppress(TaiError):
                return connect(STATELESS_VERSION)
            raise
