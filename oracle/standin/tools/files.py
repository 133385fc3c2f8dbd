"""Reading, writing, editing and listing. Files are bytes: no line end is ever translated."""

import io
import os

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.text.veil import mask
from standin.tools.paths import full_path, readable_path, require_regular
from standin.tools.watch import show_change

MAX_FILE_BYTES = 16 << 20
MAX_PAGE_BYTES = 64 << 10
MAX_ENTRIES = 1000


def read_file(call: Call, args: Args) -> str:
    lines = io.BytesIO(shown_text(call, read_regular(readable_path(call, args["path"]))).encode()).readlines()
    first = args.get("offset", 1)
    if first > max(len(lines), 1):
        return f"[no line {first}: the file has {len(lines)}]"
    page, last = bytearray(), first - 1
    for line in lines[first - 1 :][: args.get("limit")]:
        if page and len(page) + len(line) > MAX_PAGE_BYTES:
            break
        page += line
        last += 1
    text = page[:MAX_PAGE_BYTES].decode(errors="replace")
    if len(page) > MAX_PAGE_BYTES:
        text += f"\n[line {last} is cut at {MAX_PAGE_BYTES} of {len(page)} bytes]\n"
    if last < len(lines):
        text += f"[lines {first}-{last} of {len(lines)}; go on with offset {last + 1}]"
    return text


def write_file(call: Call, args: Args) -> str:
    full, content = full_path(call, args["path"]), args["content"].encode()
    show_change(call, args["path"], lambda before: content)
    call.host.approval.require(f"writing {len(content)} bytes to {args['path']!r}")
    _keep_secrets(call, full, content)
    os.makedirs(os.path.dirname(full), exist_ok=True)
    _write(full, content)
    return f"wrote {len(content)} bytes to {args['path']}"


def edit_file(call: Call, args: Args) -> str:
    full, old = full_path(call, args["path"]), args["old"].encode()
    new, everywhere = args["new"].encode(), args.get("replace_all")
    show_change(
        call,
        args["path"],
        lambda text: text.replace(old, new) if everywhere or text.count(old) == 1 else text,
    )
    call.host.approval.require(f"editing {args['path']!r}")
    content = read_regular(full)
    count = content.count(old)
    if count == 0:
        raise TaiError(f"'old' does not occur in {args['path']}")
    if count > 1 and not everywhere:
        raise TaiError(f"'old' occurs {count} times in {args['path']}; give more of it, or set replace_all")
    _write(full, content.replace(old, new))
    return f"replaced {count} in {args['path']}"


def list_dir(call: Call, args: Args) -> str:
    full = readable_path(call, args.get("path", "."))
    names = sorted(map(os.fsencode, os.listdir(full)))
    lines = [
        name.decode(errors="replace") + ("/" if os.path.isdir(os.path.join(full, os.fsdecode(name))) else "")
        for name in names[:MAX_ENTRIES]
    ]
    if len(names) > MAX_ENTRIES:
        lines.append(f"[and {len(names) - MAX_ENTRIES} more]")
    return "\n".join(lines) or "[empty]"


def shown_text(call: Call, content: bytes) -> str:
    """Decodes and redacts a whole file, before a page or a line can cut a secret in two."""
    return call.agent.store.redact(content.decode(errors="replace"))


def _keep_secrets(call: Call, full: str, content: bytes) -> None:
    """Refuses to write back a file as it was shown, which would put a mask where a value is."""
    for name, value in call.agent.store.known_secrets():
        if mask(name).encode() in content and os.path.isfile(full) and value.encode() in read_regular(full):
            raise TaiError(f"that would overwrite the secret {name} with its mask; use edit_file around it")


def read_regular(full: str) -> bytes:
    require_regular(full)
    with open(full, "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TaiError(f"{full!r} is larger than {MAX_FILE_BYTES} bytes; use shell")
    return content


def _write(full: str, content: bytes) -> None:
    require_regular(full)
    with open(full, "wb") as file:
        file.write(content)


_PATH = param("string", "Absolute, or relative to the workspace.", minLength=1)

TOOLS = [
    Tool(
        "read_file",
        "Read a text file, or some of its lines.",
        read_file,
        required={"path": _PATH},
        optional={
            "offset": param("integer", "The first line, counted from 1.", minimum=1),
            "limit": param("integer", "The most lines to return.", minimum=1),
        },
        tags=["file", "read"],
        core=True,
    ),
    Tool(
        "write_file",
        "Create or replace a file, and any folders that it needs.",
        write_file,
        required={"path": _PATH, "content": param("string", "The whole new content.")},
        tags=["file", "write"],
        core=True,
    ),
    Tool(
        "edit_file",
        "Replace exact text in a file.",
        edit_file,
        required={
            "path": _PATH,
            "old": param("string", "The text to replace. It must occur exactly once.", minLength=1),
            "new": param("string", "The text to put in its place."),
        },
        optional={"replace_all": param("boolean", "Replace every occurrence, however many.")},
        tags=["file", "edit"],
        core=True,
    ),
    Tool(
        "list_dir",
        "List a folder, by default the workspace. The names of folders end with a slash.",
        list_dir,
        optional={"path": _PATH},
        tags=["file", "folder"],
        core=True,
    ),
]
