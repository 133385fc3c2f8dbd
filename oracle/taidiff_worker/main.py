"""Starts the worker."""

from __future__ import annotations

import os
from typing import NoReturn

from .config import Config, parse_config
from .faults import GuardRefusal, WorkerError, log, log_traceback, summary_of
from .guard import Guard
from .imports import standard_imports
from .pipes import Pipes, leave
from .session import Session


def main(args: list[str]) -> NoReturn:
    pipes = Pipes()
    try:
        if len(args) != 1:
            raise ValueError("want one argument, a JSON object")
        config = parse_config(args[0])
    except (TypeError, ValueError) as error:
        log(f"bad CONFIG: {error}")
        leave(2)
    try:
        _serve(config, pipes)
    except (GuardRefusal, WorkerError) as error:
        log(f"cannot start: {error}")
        leave(1)
    except BrokenPipeError:  # the runner has gone
        leave(1)
    except BaseException as error:
        log_traceback(error)
        log(f"stopped outside a call, by a bad request or a signal: {summary_of(error)}")
        leave(1)
    leave(0)


def _serve(config: Config, pipes: Pipes) -> None:
    os.environ.setdefault("TMPDIR", config.scratch)
    session = Session(config)
    if pipes.reports_stdout:
        session.reports.append("stdout")
    if config.conversations:
        with standard_imports():
            from .conversations import serve_conversations
        serve_conversations(session, pipes)
        return
    if config.search:
        with standard_imports():
            from .tracing.server import serve_search
        serve_search(session, pipes)
        return
    guard = Guard(config.allow, [config.scratch, config.cache], server=None, port=config.port)
    session.load(guard)
    held: list[bytes] = []
    session.serve(pipes.gathering(held), held.append, guard)
