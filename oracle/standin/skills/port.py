"""Finds, creates and installs skills."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator

from standin.errors import TaiError
from standin.host.host import Host
from standin.skills.archive import MAX_BYTES, unpack_zip
from standin.skills.folder import SKILL_FILE, copy_skill, is_skill, read_inside
from standin.skills.header import Skill, parse_skill

__all__ = ["SkillsPort"]

MAX_TEXT_BYTES = 256 << 10
MAX_ZIP_BYTES = 2 * MAX_BYTES
SHARED_FOLDER = ".agents/skills"  # where agents of any make keep skills, below a home or a project

_NAME = re.compile("[a-z0-9][a-z0-9_-]{0,63}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise TaiError(
            f"a skill's name is 1 to 64 of a-z, 0-9, '-' and '_', led by a letter or digit, not {name!r}"
        )


def read_text(folder: str, path: str) -> str:
    content = read_inside(folder, path, MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES:
        raise TaiError(f"{path!r} is larger than {MAX_TEXT_BYTES} bytes")
    return content.decode(errors="replace")


def read_skill(folder: str) -> Skill:
    return parse_skill(read_text(folder, SKILL_FILE))


class SkillsPort:
    def __init__(self, host: Host) -> None:
        self._home = host.home
        self._installed = os.path.join(self._home, "skills")
        user = host.env.get("HOME")
        self._roots = [  # a later one hides an earlier
            *([os.path.join(user, SHARED_FOLDER)] if user else []),
            self._installed,
            os.path.join(host.workspace, SHARED_FOLDER),
            os.path.join(host.workspace, ".tai/skills"),
        ]

    def folders(self) -> dict[str, str]:
        """Returns each skill's folder, by name in order. The workspace's hide the user's."""
        found = {}
        for root in self._roots:
            with contextlib.suppress(OSError):
                for name in os.listdir(root):
                    if _NAME.fullmatch(name) and is_skill(os.path.join(root, name)):
                        found[name] = os.path.join(root, name)
        return dict(sorted(found.items()))

    def create(self, name: str, text: str, *, replace: bool) -> str:
        """Returns the new folder."""
        with self._stage() as staged:
            with open(os.path.join(staged, SKILL_FILE), "wb") as file:
                file.write(text.encode())
            return self._move_into_place(staged, name, replace=replace)

    def install(self, source: str, name: str, *, replace: bool) -> str:
        """Returns the new folder. Without a name, the skill's own counts."""
        with self._stage() as staged:
            if is_skill(source):
                copy_skill(source, staged)
            elif os.path.isfile(source):
                with open(source, "rb") as file:
                    content = file.read(MAX_ZIP_BYTES + 1)
                if len(content) > MAX_ZIP_BYTES:
                    raise TaiError(f"a zip file may be at most {MAX_ZIP_BYTES} bytes")
                unpack_zip(content, staged)
            return self._move_into_place(_skill_root(staged), name, replace=replace)

    @contextlib.contextmanager
    def _stage(self) -> Iterator[str]:
        """Gives an empty folder from which one rename installs a skill. What is left of it is removed."""
        with tempfile.TemporaryDirectory(prefix=".skill-", dir=self._home) as stage:
            os.mkdir(staged := os.path.join(stage, "new"))
            yield staged

    def _move_into_place(self, staged: str, name: str, *, replace: bool) -> str:
        own_name = read_skill(staged).name
        if not (name := name or own_name):
            raise TaiError(f"{SKILL_FILE} gives no name; pass one")
        check_name(name)
        target = os.path.join(self._installed, name)
        if os.path.lexists(target) and not replace:
            raise TaiError(f"skill {name!r} is already installed; set replace to overwrite it")
        os.makedirs(self._installed, 0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".skill-", dir=self._home) as backup:
            old = os.path.join(backup, "old")
            with contextlib.suppress(FileNotFoundError):
                os.rename(target, old)
            try:
                os.rename(staged, target)
            except BaseException:
                with contextlib.suppress(FileNotFoundError):
                    os.rename(old, target)
                raise
        return target


def _skill_root(staged: str) -> str:
    if is_skill(staged):
        return staged
    inner = [folder for name in os.listdir(staged) if is_skill(folder := os.path.join(staged, name))]
    if len(inner) != 1:
        raise TaiError(f"the source needs a {SKILL_FILE} at its top, or in just one top folder of a zip file")
    return inner[0]
