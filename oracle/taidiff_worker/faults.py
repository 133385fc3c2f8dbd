"""What can go wrong in the worker itself. The class names are the error types of its replies."""

from __future__ import annotations

from os import write
from types import TracebackType

from .imports import standard_imports


class Unbound(Exception):
    """There is no such function."""


class GuardRefusal(Exception):
    """The reference tried something that the project file does not allow."""


class Untransportable(Exception):
    """A value has no faithful form in the protocol."""


class WorkerError(Exception):
    """The case could not be run: a bad request, a broken adapter or a conversation that died."""


class Interrupted(Exception):
    """A generator raised. It is never an error type of a reply, which gives the generator's own."""

    def __init__(self, error: BaseException, items: list[object]) -> None:
        self.error = error
        self.items = items


def log(text: str) -> None:
    """Writes to the real stderr, whatever became of sys.stderr."""
    write(2, f"taidiff worker: {text}\n".encode("utf-8", "backslashreplace"))


def message_of(error: BaseException) -> str:
    try:
        return str(error)
    except BaseException as failure:
        return f"<str() of the exception raised {type(failure).__name__}>"


def summary_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {message_of(error)}"


def log_traceback(error: BaseException) -> None:
    """Logs the traceback from the first frame that is the user's."""
    frames = error.__traceback__
    while frames is not None and _is_machinery(frames):
        frames = frames.tb_next
    with standard_imports():
        import traceback

        log("".join(traceback.format_exception(type(error), error, frames)).rstrip())


def _is_machinery(entry: TracebackType) -> bool:
    name = str(entry.tb_frame.f_globals.get("__name__"))
    return name.partition(".")[0] in (__package__, "importlib", "_frozen_importlib")
