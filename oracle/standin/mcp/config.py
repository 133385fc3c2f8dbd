"""The servers that a workspace's .mcp.json names."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from standin.errors import TaiError
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

__all__ = ["expand_variables", "mcp_entries", "mcp_server"]

_NAME = "[A-Za-z_][A-Za-z0-9_]*"
_VARIABLE = re.compile(rf"\$\{{({_NAME})(?::-([^}}]*))?\}}")


@dataclass(frozen=True)
class Server:
    """A server as the file has it. Variables are expanded at its start, so their values are not shown."""

    name: str
    argv: list[str]
    env: dict[str, str]

    def command_line(self) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        return " ".join([*settings, shlex.join(self.argv)])


def mcp_entries(text: str) -> dict[str, Any]:
    """Returns each server's entry unchecked, so that a bad one does not spoil the others."""
    try:
        entries = _member(load_json(text.removeprefix("\ufeff")), "mcpServers")
    except BadJSON as error:
        raise TaiError(f".mcp.json is not valid JSON: {error}") from error
    if not isinstance(entries, dict):
        raise TaiError(".mcp.json must hold an object 'mcpServers'")
    return {well_formed(name): entry for name, entry in entries.items()}


def mcp_server(name: str, entry: Any) -> Server:
    if fault := _fault(entry):
        raise TaiError(f"MCP server {name!r} {fault}")
    argv = [well_formed(word) for word in [entry["command"], *entry.get("args", [])]]
    return Server(name, argv, {key: well_formed(value) for key, value in entry.get("env", {}).items()})


def expand_variables(text: str, env: Mapping[str, str]) -> str:
    """Replaces ${NAME} and ${NAME:-default} in one pass."""

    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        if default is not None:
            return env.get(name) or default
        if name not in env:
            raise TaiError(f".mcp.json uses the variable {name}, which is not set")
        return env[name]

    return _VARIABLE.sub(value, text)


def _fault(entry: Any) -> str:
    if _member(entry, "type") not in (None, "stdio") or _member(entry, "url") is not None:
        return "is not a stdio server, the only kind that is supported"
    if not _member(entry, "command") or not _is_word(entry["command"]):
        return "needs a 'command'"
    args, env = entry.get("args", []), entry.get("env", {})
    if not isinstance(args, list) or not all(map(_is_word, args)):
        return "needs 'args' to be a list of strings"
    if not isinstance(env, dict) or not all(re.fullmatch(_NAME, key) and _is_word(env[key]) for key in env):
        return "needs 'env' to map variable names to strings"
    return ""


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def _member(holder: Any, key: str) -> Any:
    return holder.get(key) if isinstance(holder, dict) else None
