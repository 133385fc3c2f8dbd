"""Terminals for programs that keep running or need input, and their history."""

import errno
import os
import re
import time

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.terminal.plexer import Plexer, Screen, plexer_of
from standin.text.screen import clean_terminal_history
from standin.tools.capture import spill_result
from standin.tools.target import file_target

DEFAULT_LINES = 100
UNTIL_SECONDS = 30
POLL_SECONDS = 0.02


def plexer_open(call: Call, args: Args) -> str:
    plexer, name, command = plexer_of(call.host), args["name"], args.get("command", "/bin/sh")
    if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9_-]{0,31}", name):
        raise TaiError(
            "a session's name is up to 32 ASCII letters, digits, _ and -, and begins with neither sign"
        )
    if "\0" in command:
        raise TaiError("a command cannot hold a NUL character")
    call.host.approval.require(f"running {call.agent.store.redact(command)!r} in the terminal {name}")
    plexer.open(name, command)
    return _watch(call, plexer, args, seen=0, wait=1)


def plexer_send(call: Call, args: Args) -> str:
    plexer, name = _session(call, args), args["name"]
    text, key = args.get("text", ""), args.get("key", "Enter")
    call.host.approval.require(
        f"typing {call.agent.store.redact(text)!r} and key {key} in the terminal {name}"
    )
    before = _capture(call, plexer, name)
    if before.code is not None:
        raise TaiError(f"session {name} has {_state(before)}")
    plexer.send(name, text, "" if key == "none" else key)
    return _watch(call, plexer, args, seen=before.text.count(args.get("until", "")), wait=1)


def terminal_history(call: Call, args: Args) -> str:
    return _watch(call, _session(call, args), args, seen=0, wait=0)


def plexer_list(call: Call, args: Args) -> str:
    plexer = plexer_of(call.host)
    lines = [
        f"{name} ({_listed_state(plexer, name)}): {call.agent.store.redact(command)!r}"
        for name, command in plexer.sessions().items()
    ]
    return "\n".join(lines) or "no session"


def plexer_close(call: Call, args: Args) -> str:
    _session(call, args).kill(args["name"])
    return f"closed {args['name']}"


def export_terminal_log(call: Call, args: Args) -> str:
    plexer, file = _session(call, args), file_target(call, args["path"])
    file.approve(f"writing the history of the terminal {args['name']} to {file.label}")
    log = (clean_terminal_history(_capture(call, plexer, args["name"]).text) + "\n").encode()
    if os.path.lexists(file.full):
        raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), file.full)
    file.write(log)
    return f"wrote {len(log)} bytes to {file.path}"


def _session(call: Call, args: Args) -> Plexer:
    plexer = plexer_of(call.host)
    plexer.require(args["name"])
    return plexer


def _capture(call: Call, plexer: Plexer, name: str) -> Screen:
    """Redacts first, so that neither a cut nor a search for a piece can give a secret away."""
    screen = plexer.capture(name)
    return Screen(call.agent.store.redact(screen.text), screen.code)


def _state(screen: Screen) -> str:
    return "running" if screen.code is None else f"ended with code {screen.code}"


def _listed_state(plexer: Plexer, name: str) -> str:
    """A session that tmux has lost must not hide the others."""
    try:
        return _state(plexer.capture(name))
    except TaiError as error:
        return str(error)


def _watch(call: Call, plexer: Plexer, args: Args, *, seen: int, wait: int) -> str:
    """Returns the history once the command ends, until shows more than seen times, or time is up."""
    name, until = args["name"], args.get("until")
    deadline = time.monotonic() + args.get("wait", UNTIL_SECONDS if until else wait)
    while True:
        screen = _capture(call, plexer, name)
        found = until is not None and screen.text.count(until) > seen
        if found or screen.code is not None or time.monotonic() >= deadline:
            break
        call.host.stop.check()
        time.sleep(POLL_SECONDS)
    # Whether a command has ended just after it showed the text is a matter of chance, so that is left unsaid.
    state = f"saw {until!r}" if found else _state(screen) + (f", and did not show {until!r}" if until else "")
    lines, limit = clean_terminal_history(screen.text).split("\n"), args.get("lines", DEFAULT_LINES)
    if len(lines) > limit:
        state += f"; the last {limit} of {len(lines)} lines"
    return spill_result(call, "\n".join([f"[{name}: {state}]", *lines[-limit:]]))


_NAME = {"name": param("string", "The session's name.")}
_WATCH = {
    "until": param("string", "Return as soon as this text appears.", minLength=1),
    "wait": param("integer", "The most seconds to wait for that, or for the end.", minimum=0, maximum=600),
    "lines": param(
        "integer", f"How many of the last lines to return; {DEFAULT_LINES} by default.", minimum=1
    ),
}
_KEYS = ["Enter", "none", "Tab", "Escape", "Space", "BSpace", "Up", "Down", "Left", "Right", "C-c", "C-d"]
_TAGS = ["terminal", "tmux", "repl", "interactive"]

TOOLS = [
    Tool(
        "plexer_open",
        "Start a program that keeps running or needs input, in a terminal session. It ends when you do.",
        plexer_open,
        required=_NAME,
        optional={"command": param("string", "The command line; a shell by default.", minLength=1), **_WATCH},
        tags=_TAGS,
    ),
    Tool(
        "plexer_send",
        "Type text and then a key in a terminal session.",
        plexer_send,
        required=_NAME,
        optional={
            "text": param("string", "Typed as it is."),
            "key": param("string", "Enter by default.", enum=_KEYS),
            **_WATCH,
        },
        tags=_TAGS,
    ),
    Tool(
        "terminal_history", "Read what a terminal session has shown.", terminal_history, _NAME, _WATCH, _TAGS
    ),
    Tool("plexer_list", "List the terminal sessions.", plexer_list, tags=_TAGS),
    Tool("plexer_close", "End a terminal session and its program.", plexer_close, _NAME, tags=_TAGS),
    Tool(
        "export_terminal_log",
        "Save the whole history of a terminal session in a new file.",
        export_terminal_log,
        required={**_NAME, "path": param("string", "Absolute, or relative to the workspace.", minLength=1)},
        tags=_TAGS,
    ),
]
