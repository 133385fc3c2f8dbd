"""Deleting a file or a folder."""

import os
import stat

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.tools.paths import full_path, home_of, inside
from standin.tools.target import entry_target


def delete_file(call: Call, args: Args) -> str:
    path = args["path"]
    full = full_path(call, path).rstrip("/")  # with a final slash, a link would stand for its target
    if os.path.basename(full) in ("", ".", ".."):
        raise TaiError(f"{path!r} cannot be deleted; give the folder's own name")
    is_folder = stat.S_ISDIR(os.lstat(full).st_mode)
    entry = entry_target(call, path, full)
    if is_folder and (inside(full, call.host.workspace) or inside(full, home_of(call))):
        raise TaiError(f"{path!r} holds the workspace or the agent's state, and cannot be deleted")
    if is_folder and not args.get("recursive") and os.listdir(full):
        raise TaiError(f"{path!r} is a folder that is not empty; set recursive to delete all of it")
    entry.approve(f"deleting {entry.label}{' and all that is in it' if is_folder else ''}")
    _remove(call, full)
    return f"deleted {path}"


def _remove(call: Call, full: str) -> None:
    """Goes in byte order, to any depth, and stops at the first failure."""
    pending = [(full, False)]
    while pending:
        call.host.stop.check()
        path, emptied = pending.pop()
        if emptied:
            os.rmdir(path)
        elif stat.S_ISDIR(os.lstat(path).st_mode):
            names = sorted(os.listdir(path), key=os.fsencode, reverse=True)
            pending += [(path, True), *((os.path.join(path, name), False) for name in names)]
        else:
            os.unlink(path)


TOOLS = [
    Tool(
        "delete_file",
        "Delete a file, a link or a folder.",
        delete_file,
        required={"path": param("string", "Absolute, or relative to the workspace.", minLength=1)},
        optional={"recursive": param("boolean", "Also delete a folder that is not empty.")},
        tags=["delete", "remove", "file", "folder"],
    ),
]
