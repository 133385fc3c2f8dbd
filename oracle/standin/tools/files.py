"""Reading, writing, editing and listing. Files are bytes, and keep their line ends."""

import io
import os

from standin.agent.tool import Args, Call, Tool, param
from standin.disk import naming
from standin.errors import TaiError
from standin.text.redact import TYPED, mask
from standin.text.spill import end_line
from standin.tools.paths import readable_path, require_regular
from standin.tools.target import Target, file_target
from standin.tools.watch import can_diff, show_change

MAX_FILE_BYTES = 16 << 20
MAX_EDITED_BYTES = 4 * MAX_FILE_BYTES
MAX_PAGE_BYTES = 64 << 10
MAX_ENTRIES = 1000
REPLACEMENT = "\ufffd"  # what the model sees for bytes that are not UTF-8


def read_file(call: Call, args: Args) -> str:
    content = read_regular(readable_path(call, args["path"]))
    lines = io.BytesIO(shown_text(call, content).encode()).readlines()
    page = _page(lines, args.get("offset", 1), args.get("limit"))
    if REPLACEMENT in page and not _is_utf8(content):
        return (
            end_line(page) + "[the file is not UTF-8: U+FFFD stands for other bytes, which edit_file keeps]"
        )
    return page


def _page(lines: list[bytes], first: int, limit: int | None) -> str:
    if first > max(len(lines), 1):
        return f"[no line {first}: the file has {len(lines)}]"
    page, last = bytearray(), first - 1
    for line in lines[first - 1 :][:limit]:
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
    file, content = file_target(call, args["path"]), args["content"].encode()
    old, failure = _read_before(file)
    if not (failure and file.existed):
        show_change(call, file.path, old, content)
    else:
        call.host.ui.note(f"{file.path!r}: this replaces old bytes that cannot be shown")
    result = f"wrote {len(content)} bytes to {file.path}"
    if warning := _encoding_warning(old, content):
        call.host.ui.note(f"{file.path!r}: {warning}")
        result += f"\n[{warning}]"
    file.approve(f"writing {len(content)} bytes to {file.label}")
    refuse_placeholders(call, old, content)
    file.write(content)
    return result


def edit_file(call: Call, args: Args) -> str:
    """Tells the model nothing of the file before the edit is approved."""
    file = file_target(call, args["path"])
    content, failure = _read_before(file)
    old, new = _in_line_ends(content, args["old"].encode(), args["new"].encode())
    count = content.count(old)
    applies = count == 1 or (count > 1 and args.get("replace_all"))
    fits = len(content) + count * (len(new) - len(old)) <= MAX_EDITED_BYTES
    changed = content.replace(old, new) if applies and fits else content
    damage = _damage(call, content, changed, old)
    if applies and fits and not damage:
        if can_diff(content, changed):
            show_change(call, file.path, content, changed)
        else:
            show_change(call, file.path, old + b"\n", new + b"\n")
    file.approve(f"editing {file.label}")
    if failure:
        raise failure
    if count == 0:
        raise TaiError(f"'old' does not occur in {file.path}")
    if not applies:
        raise TaiError(f"'old' occurs {count} times in {file.path}; give more of it, or set replace_all")
    if not fits:
        raise TaiError(f"that would make {file.path} larger than {MAX_EDITED_BYTES} bytes; use shell")
    refuse_placeholders(call, content, changed)
    if damage:
        raise TaiError(damage)
    file.write(changed)
    return f"replaced {count} in {file.path}"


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


def _read_before(file: Target) -> tuple[bytes, Exception | None]:
    try:
        return read_regular(file.full), None
    except (OSError, TaiError) as error:
        return b"", error


def _in_line_ends(content: bytes, old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Turns the LF of an edit into CRLF where the file has that. An edit that names a CR stays as it is."""
    old_crlf, new_crlf = (text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") for text in (old, new))
    if b"\r" in old or old_crlf not in content:
        return old, new
    mostly_crlf = 2 * content.count(b"\r\n") > content.count(b"\n")
    return (old_crlf, new_crlf) if mostly_crlf or old not in content else (old, new)


def _encoding_warning(old: bytes, content: bytes) -> str:
    if not _is_utf8(old):
        return "the old bytes are not UTF-8, and the new ones are"
    if _adds(old, content, REPLACEMENT):
        return "the new text holds U+FFFD, which may stand for bytes that were not UTF-8"
    return ""


def _damage(call: Call, old: bytes, changed: bytes, replaced: bytes) -> str:
    """Says how an edit would spoil bytes which the model has not seen as they are."""
    for name, value in call.agent.store.known_secrets():
        if _adds(changed, old, value) and value.encode() not in replaced:
            return f"that would change a part of the secret {name}; give more of the text around it"
    has_no_utf8 = old.decode(errors="ignore").isascii()
    if not _is_utf8(old) and has_no_utf8 and not changed.decode(errors="ignore").isascii():
        return "that would put UTF-8 into a file of another encoding; keep to ASCII, or use shell"
    return ""


def refuse_placeholders(call: Call, old: bytes, changed: bytes) -> None:
    """Refuses to write text as it was shown, with a mask for a secret or U+FFFD for a byte."""
    for name in [*dict(call.agent.store.known_secrets()), TYPED]:
        if _puts_mask(call, old, changed, mask(name)):
            raise TaiError(
                f"that would overwrite the secret {name} with its mask, or copy only the mask; "
                "use edit_file around it, or shell"
            )
    if _adds(old, changed, REPLACEMENT) and not _is_utf8(old):
        raise TaiError(
            "that would put U+FFFD for bytes that are not UTF-8; use edit_file around them, or shell"
        )


def _puts_mask(call: Call, old: bytes, changed: bytes, shown: str) -> bool:
    def values(content: bytes) -> int:
        return shown_text(call, content).count(shown) - content.count(shown.encode())

    # The old file may spell the mask out too, so that the number of masks alone proves nothing.
    return _adds(old, changed, shown) or (shown.encode() in changed and values(changed) < values(old))


def _adds(old: bytes, changed: bytes, piece: str) -> bool:
    return changed.count(piece.encode()) > old.count(piece.encode())


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def read_regular(full: str) -> bytes:
    require_regular(full)
    with naming(full), open(full, "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TaiError(f"{full!r} is larger than {MAX_FILE_BYTES} bytes; use shell")
    return content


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
