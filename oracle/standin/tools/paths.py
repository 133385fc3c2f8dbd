"""Turns a path from the model into one that a tool may use."""

import os
import stat

from standin.agent.tool import Call
from standin.disk import real_path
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
    require_regular(full)
    resolved, workspace, home = real_path(full), call.host.workspace, home_of(call)
    if not inside(workspace, resolved) or (inside(home, resolved) and not inside(home, workspace)):
        call.host.approval.require(f"reading {resolved!r}")
    return full


def require_regular(full: str) -> None:
    """Refuses a pipe or a device, on which a tool could wait for ever. Other faults are left to open."""
    try:
        mode = os.stat(full).st_mode
    except OSError:
        return
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise TaiError(f"{full!r} is not a regular file")


def home_of(call: Call) -> str:
    """Returns the full path of the folder of the agent's state."""
    return os.path.join(call.host.workspace, call.host.home)


def inside(folder: str, path: str) -> bool:
    """Tells whether path is folder or lies in it, once links are followed."""
    try:
        return (real_path(path) + "/").startswith(os.path.join(real_path(folder), ""))
    except OSError:
        return False
