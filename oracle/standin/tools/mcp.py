"""Listing and calling the tools of MCP servers. Each agent has its own servers, which end with it."""

import json

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.host.ports import Port
from standin.mcp.client import DEFAULT_TIMEOUT, Client
from standin.mcp.config import mcp_server
from standin.mcp.port import McpPort
from standin.mcp.results import mcp_result_text, mcp_tool_text
from standin.tools.capture import spill_result

MCP_PORT = Port("mcp", McpPort)


def mcp_list(call: Call, args: Args) -> str:
    if "server" in args:
        tools = _client(call, args["server"]).list_tools()
        return spill_result(call, "\n".join(map(mcp_tool_text, tools)) or "[no tools]")
    lines = []
    for name, entry in MCP_PORT.of(call.host).entries().items():
        try:
            lines.append(f"{name}: {mcp_server(name, entry).command_line()}")
        except TaiError as error:
            lines.append(f"{name}: [{error}]")
    return "\n".join(lines) or "[no MCP servers in .mcp.json]"


def mcp_call(call: Call, args: Args) -> str:
    arguments = args.get("arguments", {})
    try:
        json.dumps(arguments, allow_nan=False)
    except ValueError:
        raise TaiError("argument 'arguments' must hold only finite numbers") from None
    client = _client(call, args["server"])
    result = client.call_tool(args["tool"], arguments, args.get("timeout", DEFAULT_TIMEOUT))
    text = spill_result(call, mcp_result_text(result))
    if result.get("isError") is True:
        raise TaiError(text)
    return text


def _client(call: Call, name: str) -> Client:
    """Returns the running server. One that has ended, or whose entry has changed, needs approval anew."""
    port = MCP_PORT.of(call.host)
    entries = port.entries()
    if name not in entries:
        raise TaiError(f"no MCP server {name!r} in .mcp.json; known: {', '.join(entries) or 'none'}")
    server = mcp_server(name, entries[name])
    clients: dict[str, Client] = call.agent.state.setdefault("mcp", {})
    running = clients.get(name)
    if running and not running.closed and running.server.command_line() == server.command_line():
        return running
    call.host.approval.require(
        f"starting MCP server {name!r} as {server.command_line()!r} and using its tools"
    )
    if running:
        running.close()
    clients[name] = port.start(server, call.host.stop, call.agent.store.redactor)
    call.agent.exit_stack.callback(clients[name].close)
    return clients[name]


_SERVER = param("string", "A server's name in the workspace's .mcp.json.", minLength=1)

TOOLS = [
    Tool(
        "mcp_list",
        "List the MCP servers, or the tools of one with the schemas of their arguments.",
        mcp_list,
        optional={"server": _SERVER},
        tags=["mcp", "server"],
    ),
    Tool(
        "mcp_call",
        "Call a tool of an MCP server.",
        mcp_call,
        required={"server": _SERVER, "tool": param("string", "A name from mcp_list.", minLength=1)},
        optional={
            "arguments": param("object", "The tool's arguments."),
            "timeout": param(
                "integer",
                f"Seconds to wait for the result; {DEFAULT_TIMEOUT} by default.",
                minimum=1,
                maximum=3600,
            ),
        },
        tags=["mcp", "server"],
    ),
]
