"""The shell tool."""

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.host.ports import Port
from standin.host.shell import Shell

DEFAULT_TIMEOUT = 120
MAX_STREAM_BYTES = 64 << 10

SHELL_PORT = Port("shell", Shell)


class _Head:
    """Keeps the start of a stream and counts the rest."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._total = 0

    def write(self, piece: bytes) -> None:
        self._kept += piece[: MAX_STREAM_BYTES - len(self._kept)]
        self._total += len(piece)

    def text(self) -> str:
        text = self._kept.decode(errors="replace")
        if self._total > MAX_STREAM_BYTES:
            return _add_line(text, f"[cut at {MAX_STREAM_BYTES} of {self._total} bytes]")
        return text


def shell(call: Call, args: Args) -> str:
    command, timeout = args["command"], args.get("timeout", DEFAULT_TIMEOUT)
    if "\0" in command:
        raise TaiError("a command cannot hold a NUL character")
    port = SHELL_PORT.of(call.host)
    call.host.approval.require(f"running {command!r}")
    stdout, stderr = _Head(), _Head()
    code = port.run(command, timeout, stdout.write, stderr.write)
    result = f"Exit code: {124 if code is None else code}\n{stdout.text()}"
    if errors := stderr.text():
        result = _add_line(result, f"--- stderr ---\n{errors}")
    if code is None:
        result = _add_line(result, f"[killed after {timeout} s]")
    return result


def _add_line(text: str, line: str) -> str:
    return text.removesuffix("\n") + "\n" + line


TOOLS = [
    Tool(
        "shell",
        "Run a command with /bin/sh in the workspace, with no input.",
        shell,
        required={"command": param("string", "The command line.", minLength=1)},
        optional={
            "timeout": param(
                "integer",
                f"Seconds until it is killed; {DEFAULT_TIMEOUT} by default.",
                minimum=1,
                maximum=3600,
            )
        },
        tags=["shell", "command"],
        core=True,
    ),
]
