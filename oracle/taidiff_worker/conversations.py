"""A warm parent that never executes the reference, and forks a child for each request that needs it."""

from __future__ import annotations

import gc
import io
import marshal
import os
import random
import signal
import tempfile
import time
from collections.abc import Callable
from os import getpid
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from . import replies
from .decode import decode
from .encode import encode
from .faults import GuardRefusal, Unbound, WorkerError, log_traceback
from .guard import Guard
from .pipes import Pipes, leave, private_copy
from .preload import Preloader, Used
from .session import Session

_RANDOM_SEED = 0


class _Outcome(NamedTuple):
    reply: bytes
    fault: str  # why the reference did not load
    refused: bool


def serve_conversations(session: Session, pipes: Pipes) -> None:
    """Raises WorkerError if the reference cannot be imported."""
    parent = _Parent(session)
    trial = parent.fork(None, None)
    if trial.fault:
        raise WorkerError(trial.fault)
    for line in pipes.requests:
        if not line.isspace():
            pipes.send(parent.answer(line))


class _Parent:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._preloader = Preloader(session.reference.sources)

    def answer(self, line: bytes) -> bytes:
        text = line.decode("utf-8", "surrogatepass")
        try:
            request = decode(text)
        except WorkerError as error:
            return _reply(decode(text, tags=False), replies.failure(error))
        name, args = request["fn"], request.get("args") or []
        try:
            if name == "$hello":
                return _reply(request, replies.ok(self._session.hello(*args[:1])))
            if name == "$coverage":
                return _reply(request, replies.ok(self._session.report_coverage()))
            outcome = self.fork(line, self._conversation(args) if name == "$conversation" else None)
            if outcome.fault:
                raise (GuardRefusal if outcome.refused else WorkerError)(outcome.fault)
        except (GuardRefusal, Unbound, WorkerError) as error:
            return _reply(request, replies.failure(error))
        return outcome.reply

    def _conversation(self, args: list[Any]) -> dict[str, Any]:
        if not self._session.config.adapter:
            raise Unbound("the project has no adapter, which a conversation needs")
        if len(args) != 1 or not isinstance(args[0], dict):
            raise WorkerError("$conversation takes one object")
        return args[0]

    def fork(self, line: bytes | None, conversation: dict[str, Any] | None) -> _Outcome:
        """Loads the reference in a child, which answers the line if there is one."""
        # A file, unlike a pipe, needs no reader meanwhile and no end that a grandchild could hold open.
        with _unnamed_file(self._session.config.scratch) as file:
            pid = os.fork()
            if pid == 0:
                self._be_child(line, conversation, file.write, file.flush)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            file.seek(0)
            try:
                outcome, used, reached = marshal.loads(file.read())
            except (EOFError, ValueError):
                doing = "importing the reference" if line is None else "running the reference"
                return _Outcome(b"", f"the process {doing} {_ending(status)}", refused=False)
        if self._preloader.load(Used(*used)):
            gc.freeze()  # a child's collections would otherwise copy every page
        if self._session.coverage is not None:
            self._session.coverage.merge(reached)
        return _Outcome(*outcome)

    def _be_child(
        self,
        line: bytes | None,
        conversation: dict[str, Any] | None,
        write: Callable[[bytes], object],
        flush: Callable[[], None],
    ) -> None:
        pid, dumps = getpid(), marshal.dumps
        try:
            outcome = self._run(line, conversation)
            if getpid() == pid:  # and not a fork of the reference's that came back this way
                coverage = self._session.coverage
                reached = {} if coverage is None else coverage.reached()
                write(dumps((tuple(outcome), tuple(self._preloader.used()), reached)))
                flush()
        except BaseException as error:
            log_traceback(error)
            leave(1)
        finally:
            leave(0)

    def _run(self, line: bytes | None, conversation: dict[str, Any] | None) -> _Outcome:
        config = self._session.config
        folders, server = [config.scratch, config.cache], None
        sent: list[bytes] = []
        try:
            if conversation is not None:
                server = _enter(conversation)
                own = [conversation.get("home", ""), conversation["workspace"], os.environ.get("TMPDIR", "")]
                self._session.reference.sources.disown(own)
                folders += own
            random.seed(_RANDOM_SEED)
            guard = Guard(config.allow | {"subprocess"}, folders, server, config.port)
            self._session.load(guard)
        except (GuardRefusal, WorkerError) as error:
            return _Outcome(b"", str(error), isinstance(error, GuardRefusal))
        if line is not None:
            self._session.serve([line], sent.append, guard)
        return _Outcome(b"".join(sent), "", refused=False)


def _enter(conversation: dict[str, Any]) -> tuple[str, int] | None:
    """Takes on a conversation's environment and folder, and returns its server's address."""
    try:
        os.environ.clear()
        os.environ.update(conversation.get("env") or {})
        time.tzset()
        tempfile.tempdir = None
        os.chdir(conversation["workspace"])
        url = urlsplit(conversation.get("url", ""))
        return (url.hostname, url.port or 80) if url.hostname else None
    except (KeyError, OSError, TypeError, ValueError) as error:
        raise WorkerError(f"cannot set up the conversation: {error!r}") from None


def _unnamed_file(folder: str) -> io.BufferedRandom:
    with tempfile.TemporaryFile(dir=folder) as file:
        return open(private_copy(file.fileno()), "r+b")


def _ending(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status} before it was done"


def _reply(request: dict[str, Any], body: str) -> bytes:
    return f'{{"id":{encode(request["id"])},{body}}}\n'.encode()
