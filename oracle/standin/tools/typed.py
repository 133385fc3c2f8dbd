"""shell_ask: a command gets a line that the user types unseen, and that is kept only in memory."""

from contextlib import suppress

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.host.host import Host
from standin.host.ports import Port
from standin.host.ui import ask_unseen
from standin.text.redact import TYPED, Redactor
from standin.tools.command import DEFAULT_TIMEOUT, approve_command, run_live
from standin.tools.secrets import check_value
from standin.vault.store import REDACTORS

MAX_TYPED_BYTES = 4000


class TypedLines:
    """Hides all that was typed for as long as the process lasts, since a command may have saved it."""

    def __init__(self, host: Host) -> None:
        self._lines: list[str] = []
        self.redactor = Redactor()

    def add(self, line: str) -> None:
        self._lines.append(line)
        self.redactor = Redactor((TYPED, line) for line in self._lines)


TYPED_PORT = Port("typed", TypedLines)


def shell_ask(call: Call, args: Args) -> str:
    env = approve_command(call, args["command"])
    # Even with --yes, the user sees what is about to get the line.
    question = f"{args['prompt']} [unseen, for {call.agent.store.redact(args['command'])!r}]"
    line = ask_unseen(call.host.ui, question)
    if line is None:
        raise TaiError("nobody is there to type it, so the command was not run")
    if not 0 < len(line.encode()) <= MAX_TYPED_BYTES:
        raise TaiError(f"the user typed nothing, or over {MAX_TYPED_BYTES} bytes, so the command was not run")
    with suppress(TaiError):
        check_value(call.agent.store, TYPED, line)
        TYPED_PORT.of(call.host).add(line)
    return run_live(call, args["command"], env, args.get("timeout", DEFAULT_TIMEOUT), line).envelope


REDACTORS["typed"] = lambda store, text: TYPED_PORT.of(store.host).redactor.hide(text)

TOOLS = [
    Tool(
        "shell_ask",
        "Run a command that reads a password on its stdin, such as sudo -S. The user types it unseen.",
        shell_ask,
        required={
            "command": param("string", "The command line.", minLength=1),
            "prompt": param("string", "What to ask the user for.", minLength=1),
        },
        optional={"timeout": param("integer", "Seconds until it is killed.", minimum=1, maximum=3600)},
        tags=["password", "passphrase", "sudo"],
    ),
]
