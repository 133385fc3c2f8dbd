"""The files of one skill."""

import os
import shutil
import stat
from collections.abc import Iterator

from standin.errors import TaiError
from standin.skills.archive import check_size

SKILL_FILE = "SKILL.md"


def is_skill(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, SKILL_FILE))


def walk(folder: str, below: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Yields relative paths in byte order, a folder before its content. Links are not followed."""
    for name in sorted(os.listdir(os.path.join(folder, below)), key=os.fsencode):
        if name != ".git":
            path = os.path.join(below, name)
            status = os.lstat(os.path.join(folder, path))
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                yield from walk(folder, path)


def read_inside(folder: str, path: str, limit: int) -> bytes:
    """Reads the start of a regular file. No link leads out of the folder, so this needs no approval."""
    full, root = os.path.join(folder, path), os.path.realpath(folder)
    if not os.path.isfile(full) or not os.path.realpath(full).startswith(os.path.join(root, "")):
        raise TaiError(f"the skill has no file {path!r}")
    with open(full, "rb") as file:
        return file.read(limit)


def copy_skill(source: str, target: str) -> None:
    """Fills an empty folder. Of a file's mode, only whether its owner may run it is kept."""
    entries, size = [], 0
    for path, status in walk(source):
        if stat.S_ISREG(status.st_mode):
            size += status.st_size
        elif not stat.S_ISDIR(status.st_mode):
            raise TaiError(f"{path!r} is a link or a special file, which a skill cannot hold")
        entries.append((path, status.st_mode))
        check_size(len(entries), size)
    for path, mode in entries:
        copy = os.path.join(target, path)
        if stat.S_ISDIR(mode):
            os.mkdir(copy)
        else:
            shutil.copyfile(os.path.join(source, path), copy)
            os.chmod(copy, 0o755 if mode & stat.S_IXUSR else 0o644)
