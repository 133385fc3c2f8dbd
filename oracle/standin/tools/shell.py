"""The shell tool."""

from standin.agent.tool import Args, Call, Tool, param
from standin.tools.command import DEFAULT_TIMEOUT, run_command


def shell(call: Call, args: Args) -> str:
    timeout = args.get("timeout", DEFAULT_TIMEOUT)
    return run_command(call, args["command"], timeout, secrets=args.get("secrets", ())).envelope


TOOLS = [
    Tool(
        "shell",
        "Run a command with /bin/sh in the workspace, with no input. Write $NAME to use a stored secret.",
        shell,
        required={"command": param("string", "The command line.", minLength=1)},
        optional={
            "timeout": param(
                "integer",
                f"Seconds until it is killed; {DEFAULT_TIMEOUT} by default.",
                minimum=1,
                maximum=3600,
            ),
            "secrets": param(
                "array", "Names of further secrets to put in its environment.", items={"type": "string"}
            ),
        },
        tags=["shell", "command"],
        core=True,
    ),
]
