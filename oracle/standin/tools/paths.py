"""Turns a path from the model into one that a tool may use."""

import os
import stat

from standin.agent.tool import Call
from standin.errors import TaiError
from standin.text.unicode import well_formed


def full_path(call: Call, path: str) -> str:
    """Joins a path to the workspace. Nothing is expanded or normalised."""
    if "\0" in path:
        raise TaiError("a path cannot hold a NUL character")
    if path.partition("/")[0] == "~":
        home = well_formed(call.host.env.get("HOME") or "the home folder")
        raise TaiError(f"~ is not expanded in a path; write out {home}, or ./~ for a folder of that name")
    return os.path.join(call.host.workspace, path)


def readable_path(call: Call, path: str) -> str:
    """Returns the full path of something that exists.

    That takes approval outside the workspace, and in a TAI_HOME that lies within it, as ~/.tai does in ~.
    """
    full = full_path(call, path)
    os.stat(full)
    workspace, home = call.host.workspace, call.host.home
    if not inside(workspace, full) or (inside(home, full) and not inside(home, workspace)):
        call.host.approval.require(f"reading {os.path.realpath(full)!r}")
    return full


def require_regular(full: str) -> None:
    """Refuses a pipe or a device, on which a tool could wait for ever. Other faults are left to open."""
    try:
        mode = os.stat(full).st_mode
    except OSError:
        return
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise TaiError(f"{full!r} is not a regular file")


def inside(folder: str, path: str) -> bool:
    folder = os.path.realpath(folder)
    return os.path.commonpath([folder, os.path.realpath(path)]) == folder
