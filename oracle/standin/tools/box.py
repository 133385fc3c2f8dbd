"""Work in the box. Files go in and out by commands inside it, so a link there leads to nothing outside."""

import os

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.terminal.box import BOX_PORT, Box
from standin.tools.command import DEFAULT_TIMEOUT, SHELL_PORT, run_live
from standin.tools.files import MAX_FILE_BYTES
from standin.tools.paths import home_of, inside, readable_path
from standin.tools.target import file_target

_PUT = 'mkdir -p -- "$(dirname -- "$1")" && cp -RTf -- /source "$1"'
_GET = 'test -f "$1" || { echo "it is not a regular file" >&2; exit 1; }; head -c "$2" < "$1"'
_RESET = "chmod -R u+rwX /box; find /box -mindepth 1 -delete"


def box_run(call: Call, args: Args) -> str:
    line = _box(call).command(_no_nul(args["command"]))
    return run_live(call, line, {}, args.get("timeout", DEFAULT_TIMEOUT)).envelope


def box_put(call: Call, args: Args) -> str:
    box, source = _box(call), readable_path(call, args["path"])
    if inside(source, home_of(call)) or inside(home_of(call), source):
        raise TaiError("tai's own folder, with the vault, stays out of the box")
    target = _no_nul(args.get("to") or os.path.basename(args["path"].rstrip("/")))
    _quietly(call, box.command(_PUT, target, source=source), f"cannot copy to {target!r} in the box")
    return f"copied {args['path']} to {target} in the box"


def box_get(call: Call, args: Args) -> str:
    box, path, file = _box(call), _no_nul(args["path"]), file_target(call, args["to"])
    content = _quietly(
        call, box.command(_GET, path, str(MAX_FILE_BYTES + 1)), f"cannot read {path!r} in the box"
    )
    if len(content) > MAX_FILE_BYTES:
        raise TaiError(f"{path!r} is larger than {MAX_FILE_BYTES} bytes")
    file.approve(f"writing {len(content)} bytes from the box to {file.label}")
    file.write(content)
    return f"wrote {len(content)} bytes to {args['to']}"


def box_reset(call: Call, args: Args) -> str:
    _quietly(call, _box(call).command(_RESET), "cannot empty the box")
    return "the box is empty"


def _box(call: Call) -> Box:
    """Tries the sandbox first, since its own failure would look like that of a command."""
    box = BOX_PORT.of(call.host)
    box.prepare()
    if not box.works:
        _quietly(call, box.command(":"), "the box cannot start, so nothing was run")
        box.works = True
    return box


def _quietly(call: Call, line: str, failure: str) -> bytes:
    """Returns the output of a command of our own."""
    out, err = bytearray(), bytearray()
    code = SHELL_PORT.of(call.host).run(line, {}, DEFAULT_TIMEOUT, out.extend, err.extend, call.host.stop)
    call.host.stop.check()
    if code != 0:
        reason = err.decode(errors="replace").partition("\n")[0]
        raise TaiError(f"{failure}: {reason or 'it failed or ran out of time'}")
    return bytes(out)


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise TaiError("a command or a path cannot hold a NUL character")
    return text


_OUTSIDE = param("string", "Absolute, or relative to the workspace.", minLength=1)
_INSIDE = param("string", "Relative to the box.", minLength=1)
_TAGS = ["sandbox", "untrusted", "isolated"]

TOOLS = [
    Tool(
        "box_run",
        "Run a command in the box, a sandbox with no network. It sees only system programs and its folder.",
        box_run,
        required={"command": param("string", "The command line.", minLength=1)},
        optional={"timeout": param("integer", "Seconds until it is killed.", minimum=1, maximum=3600)},
        tags=_TAGS,
    ),
    Tool(
        "box_put",
        "Copy a file or a folder into the box.",
        box_put,
        {"path": _OUTSIDE},
        {"to": _INSIDE},
        _TAGS,
    ),
    Tool("box_get", "Copy a file out of the box.", box_get, {"path": _INSIDE, "to": _OUTSIDE}, tags=_TAGS),
    Tool("box_reset", "Delete everything in the box.", box_reset, tags=_TAGS),
]
