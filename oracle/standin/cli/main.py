"""Parses the command line and wires a host."""

import os
import re
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from standin.agent.loop import Agent
from standin.agent.resume import load_session, resume_turn
from standin.cli.console import Console
from standin.cli.flags import Flag, HelpWanted, UsageError, parse
from standin.cli.output import Output
from standin.errors import TaiError
from standin.host.approval import Approval
from standin.host.board import LaneBoard
from standin.host.host import Host

VERSION_FILE = Path(__file__).resolve().parents[3] / "VERSION"

EXIT_FAILURE = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130
EXIT_READER_GONE = 141  # as a shell reports SIGPIPE

# Any other word belongs to the prompt, such as "-5" or "- an item".
_FLAG = re.compile("--?[A-Za-z][!-~]*")
_YES = re.compile("--yes|-r*y")
_FLAGS = [
    Flag("resume", "go on with this folder's latest session", letter="r"),
    Flag("version", "print the version"),
]


@dataclass(frozen=True)
class Command:
    """A sub-command. run gets the other words of the command line, and returns the exit code."""

    summary: str
    run: Callable[[Host, Output, list[str]], int]


COMMANDS: dict[str, Command] = {}

# Each is entered around the user's agent, in order of name, and told whether this is a chat on a terminal.
COMPANIONS: dict[str, Callable[[Host, bool], AbstractContextManager[object]]] = {}


def main(argv: list[str]) -> int:
    console = Console()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        code = _run(console, argv)
        if console.output.failure and not console.output.reader_gone:
            console.note(f"tai: cannot write the output: {console.output.failure}")
            code = EXIT_FAILURE
    except KeyboardInterrupt:
        code = EXIT_INTERRUPTED
    return EXIT_READER_GONE if console.output.reader_gone else code


def _run(console: Console, argv: list[str]) -> int:
    first = next((word for word in argv if word not in ("--yes", "-y")), "")
    try:
        host = Host(os.getcwd(), dict(os.environ), console, Approval(console))
        with closing(host.ports):
            if first not in COMMANDS:
                return _chat(host, console, argv)
            at = argv.index(first)
            return COMMANDS[first].run(host, console.output, argv[:at] + argv[at + 1 :])
    except HelpWanted as wanted:
        console.output.print(f"{wanted}\n")
        return 0
    except (TaiError, OSError) as error:
        console.note(f"tai: {error}")
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_FAILURE


def approving(host: Host, approve_all: bool) -> Host:
    return replace(host, approval=Approval(host.ui, approve_all))


def _usage() -> str:
    return "\n".join(
        [
            "[--yes] [--resume] [PROMPT]",
            "A stand-in for the tai agent. Set OPENAI_BASE_URL, OPENAI_API_KEY and TAI_MODEL.",
            "Without a prompt, tai reads standard input.",
            "",
            *(f"  {name}  {COMMANDS[name].summary}" for name in sorted(COMMANDS)),
        ]
    )


def _chat(host: Host, console: Console, argv: list[str]) -> int:
    cut = argv.index("--") if "--" in argv else len(argv)
    flags, _ = parse(_usage(), _FLAGS, [word for word in argv[:cut] if _FLAG.fullmatch(word)])
    words = [word for word in argv[:cut] if not _FLAG.fullmatch(word)] + argv[cut + 1 :]
    if flags.get("version"):
        console.output.print(f"tai version {VERSION_FILE.read_text().strip()}\n")
        return 0
    if flags.get("yes") and not any(map(_YES.match, takewhile(_FLAG.fullmatch, argv))):
        console.note("tai: a --yes or -y in the prompt approves every action; after -- it is only a word")
    host, resume = approving(host, flags.get("yes", False)), flags.get("resume", False)
    chat = not words and console.interactive
    prompt = "" if chat else _read_prompt(words)
    if not (chat or resume or prompt.strip()):
        raise UsageError("the prompt is empty")
    host = replace(host, board=LaneBoard(console.show, console.show))
    with closing(Agent(host)) as agent, ExitStack() as companions:
        if resume:
            load_session(agent)
        for name in sorted(COMPANIONS):
            companions.enter_context(COMPANIONS[name](host, chat))
        if chat:
            _converse(agent, console, resume=resume)
        else:
            console.answer(_answer(agent, prompt))
    return 0


def _read_prompt(words: list[str]) -> str:
    return (os.fsencode(" ".join(words)) if words else sys.stdin.buffer.read()).decode(errors="replace")


def _answer(agent: Agent, prompt: str) -> str:
    return agent.turn(prompt) if prompt.strip() else resume_turn(agent)


def _converse(agent: Agent, console: Console, *, resume: bool) -> None:
    def answer(prompt: str) -> None:
        try:
            console.answer(_answer(agent, prompt))
        except TaiError as error:
            console.note(f"tai: {error}")

    if resume:
        answer("")
    while (
        not console.output.failure and (prompt := console.prompt()) is not None and prompt.strip() != "/exit"
    ):
        if prompt.strip():
            answer(prompt)
