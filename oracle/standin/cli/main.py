"""Parses the command line and wires a host."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from standin.agent.loop import Agent
from standin.agent.resume import load_session, resume_turn
from standin.cli.console import Console
from standin.errors import TaiError
from standin.host.approval import Approval
from standin.host.board import LaneBoard
from standin.host.host import Host

VERSION_FILE = Path(__file__).resolve().parents[3] / "VERSION"

# Any other word belongs to the prompt, such as "-5" or "- an item".
_FLAG = re.compile("--?[A-Za-z][!-~]*")


@dataclass(frozen=True)
class Command:
    """A sub-command. run gets the words after its name, other than --yes, and returns the exit code."""

    summary: str
    run: Callable[[Host, list[str]], int]


COMMANDS: dict[str, Command] = {}

# Each is entered around the user's agent, in order of name, and told whether this is a chat on a terminal.
COMPANIONS: dict[str, Callable[[Host, bool], AbstractContextManager[object]]] = {}


def main(argv: list[str]) -> int:
    console = Console()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    cut = argv.index("--") if "--" in argv else len(argv)
    words = [word for word in argv[:cut] if word not in ("--yes", "-y")]
    try:
        host = Host(os.getcwd(), dict(os.environ), console, Approval(console, approve_all=len(words) < cut))
        with closing(host.ports):
            if words and words[0] in COMMANDS:
                return COMMANDS[words[0]].run(host, words[1:] + argv[cut:])
            return _chat(host, console, words, argv[cut + 1 :])
    except (TaiError, OSError) as error:
        console.note(f"tai: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


def _chat(host: Host, console: Console, argv: list[str], literal: list[str]) -> int:
    """literal holds the words after --, none of which is a flag."""
    parser = argparse.ArgumentParser(
        prog="tai",
        description="A stand-in for the tai agent. Set OPENAI_BASE_URL, OPENAI_API_KEY and TAI_MODEL.",
        epilog="\n".join(f"tai {name}: {COMMANDS[name].summary}" for name in sorted(COMMANDS)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("-y", "--yes", action="store_true", help="approve every action")
    parser.add_argument("-r", "--resume", action="store_true", help="go on with this folder's latest session")
    parser.add_argument("--version", action="store_true", help="print the version")
    parser.add_argument("prompt", nargs="*", help="without one, tai reads standard input")
    options = parser.parse_args([word for word in argv if _FLAG.fullmatch(word)])
    if options.version:
        print(f"tai version {VERSION_FILE.read_text().strip()}")
        return 0
    options.prompt = [word for word in argv if not _FLAG.fullmatch(word)] + literal
    if options.yes:
        host = replace(host, approval=Approval(console, approve_all=True))
    chat = not options.prompt and console.interactive
    prompt = "" if chat else _read_prompt(options.prompt)
    if not (chat or options.resume or prompt.strip()):
        console.note("tai: the prompt is empty")
        return 2
    host = replace(host, board=LaneBoard(console.show, console.show))
    with closing(Agent(host)) as agent, ExitStack() as companions:
        if options.resume:
            load_session(agent)
        for name in sorted(COMPANIONS):
            companions.enter_context(COMPANIONS[name](host, chat))
        if chat:
            _converse(agent, console, resume=options.resume)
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
    while (prompt := console.ask(">")) is not None and prompt.strip() != "/exit":
        if prompt.strip():
            answer(prompt)
