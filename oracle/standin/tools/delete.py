"""Deleting a file or a folder."""

import os
import stat

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.tools.paths import full_path, inside


def delete_file(call: Call, args: Args) -> str:
    path = args["path"]
    full = full_path(call, path).rstrip("/")  # with a final slash, a link would stand for its target
    if os.path.basename(full) in ("", ".", ".."):
        raise TaiError(f"{path!r} cannot be deleted; give the folder's own name")
    is_folder = stat.S_ISDIR(os.lstat(full).st_mode)
    if is_folder and (inside(full, call.host.workspace) or inside(full, call.host.home)):
        raise TaiError(f"{path!r} holds the workspace or the agent's state, and cannot be deleted")
    if is_folder and not args.get("recursive") and os.listdir(full):
        raise TaiError(f"{path!r} is a folder that is not empty; set recursive to delete all of it")
    call.host.approval.require(f"deleting {path!r}{' and all that is in it' if is_folder else ''}")
    _remove(full)
    return f"deleted {path}"


def _remove(full: str) -> None:
    if not stat.S_ISDIR(os.lstat(full).st_mode):
        os.unlink(full)
        return
    for name in sorted(os.listdir(full), key=os.fsencode):
        _remove(os.path.join(full, name))
    os.rmdir(full)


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
