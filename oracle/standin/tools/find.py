"""Finding files by name and by content."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.text.matcher import Matcher
from standin.text.truncate import split_lines, truncate, truncate_lines
from standin.tools.capture import spill_result
from standin.tools.files import MAX_ENTRIES, read_regular, shown_text
from standin.tools.paths import readable_path

MAX_GLOBS = 100
MAX_MATCHES = 200
MAX_LINE_CHARS = 300

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")

# What is left to match of each alternative of a glob, a segment an item.
Globs = set[tuple[str, ...]]


def glob(call: Call, args: Args) -> str:
    globs, root = _parse_glob(args["pattern"]), readable_path(call, args.get("path", "."))
    lines = [
        name + ("/" if entry.is_dir(follow_symlinks=False) else "")
        for name, entry in _walk(call, root, _prefix(args), globs)
    ]
    return spill_result(call, truncate_lines("\n".join(lines), MAX_ENTRIES) or "[no matches]")


def grep(call: Call, args: Args) -> str:
    matcher = Matcher(args["pattern"], args.get("ignore_case", False))
    pattern = args.get("glob", "*")
    globs = _parse_glob(pattern if "/" in pattern else "**/" + pattern)
    lines: list[str] = []
    skipped = 0
    for name, content in _contents(call, args, globs):
        if content is None or b"\0" in content:
            skipped += 1
            continue
        for number, ended in enumerate(split_lines(shown_text(call, content)), 1):
            if not matcher.search(line := ended.removesuffix("\n").removesuffix("\r")):
                continue
            if len(lines) == MAX_MATCHES:
                return spill_result(call, "\n".join([*lines, f"[stopped at {MAX_MATCHES} matches]"]))
            lines.append(f"{name}:{number}:{truncate(line, MAX_LINE_CHARS)}")
    lines = lines or ["[no matches]"]
    if skipped:
        lines.append(f"[binary, too large or unreadable files not searched: {skipped}]")
    return spill_result(call, "\n".join(lines))


def _contents(call: Call, args: Args, globs: Globs) -> Iterator[tuple[str, bytes | None]]:
    root = readable_path(call, args.get("path", "."))
    if not os.path.isdir(root):
        yield args["path"], read_regular(root)
        return
    for name, entry in _walk(call, root, _prefix(args), globs):
        if entry.is_file(follow_symlinks=False):
            try:
                content = read_regular(entry.path)
            except (OSError, TaiError):
                content = None
            yield name, content


def _prefix(args: Args) -> str:
    path: str = args.get("path", ".")
    return "" if path == "." else os.path.join(path, "")


def _parse_glob(pattern: str) -> Globs:
    patterns, globs = [pattern], Globs()
    made = 1
    while patterns:
        pattern = patterns.pop()
        if braces := _BRACES.search(pattern):
            choices = braces[1].split(",")
            if (made := made + len(choices) - 1) > MAX_GLOBS:
                raise TaiError(f"the braces of a glob may give at most {MAX_GLOBS} alternatives")
            patterns += [pattern[: braces.start()] + choice + pattern[braces.end() :] for choice in choices]
        elif pattern.startswith("/") or ".." in pattern.split("/"):
            raise TaiError("a glob cannot begin with / or hold ..; give the folder as path")
        else:
            globs.add(tuple(segment for segment in pattern.split("/") if segment not in ("", ".")))
    return globs


def _advance(globs: Globs, name: str) -> Globs:
    after = Globs()
    for rest in globs:
        while rest[:1] == ("**",):
            after.add(rest)
            rest = rest[1:]
            if not rest:
                after.add(rest)
        if rest and fnmatchcase(name, rest[0]):
            after.add(rest[1:])
    return after


def _walk(call: Call, root: str, prefix: str, globs: Globs) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    """Yields the matches in byte order. It enters no link, .git, TAI_HOME or folder that cannot be read."""
    pending = [(entry, prefix, globs) for entry in _last_first(root)]
    while pending:
        call.host.stop.check()
        entry, prefix, globs = pending.pop()
        name = os.fsencode(entry.name).decode(errors="replace")
        after = _advance(globs, name)
        if () in after:
            yield prefix + name, entry
        if any(after) and name != ".git" and entry.is_dir(follow_symlinks=False):
            with suppress(OSError):
                if not os.path.samefile(entry, call.host.home):
                    pending += [(below, f"{prefix}{name}/", after) for below in _last_first(entry.path)]


def _last_first(folder: str) -> list["os.DirEntry[str]"]:
    with os.scandir(folder) as listing:
        return sorted(listing, key=lambda entry: os.fsencode(entry.name), reverse=True)


_WHERE = param("string", "Where to look; the workspace by default.", minLength=1)

TOOLS = [
    Tool(
        "glob",
        "Find files and folders by name.",
        glob,
        required={"pattern": param("string", "With *, ?, [a-z], {a,b}, and ** for any depth.", minLength=1)},
        optional={"path": _WHERE},
        tags=["file", "files", "find"],
        core=True,
    ),
    Tool(
        "grep",
        "Find the lines of files that match a regular expression.",
        grep,
        required={"pattern": param("string", "Without back-references, look-around or flags.", minLength=1)},
        optional={
            "path": _WHERE,
            "glob": param("string", "Only such files, as in *.py.", minLength=1),
            "ignore_case": param("boolean", "Take upper and lower case as alike."),
        },
        tags=["file", "files", "find", "search"],
        core=True,
    ),
]
