"""A file that a tool is about to change, as it was before the user was asked."""

import os

from standin.agent.tool import Call
from standin.disk import make_dirs, real_path, write_safely
from standin.errors import TaiError
from standin.tools.paths import full_path, require_regular


class Target:
    """label is for a question: the path, and where it leads if it goes through a link."""

    def __init__(self, call: Call, path: str, full: str, resolved: str, *, follow: bool) -> None:
        self.path = path
        self.full = full
        self.label = repr(path)
        plain = os.path.normpath(os.path.join(real_path(call.host.workspace), path))
        if resolved != "/" + plain.lstrip("/"):
            self.label += f" (by a link, {resolved!r})"
        self._call = call
        self._follow = follow
        self._before = self._state()

    @property
    def existed(self) -> bool:
        return self._before is not None

    def approve(self, action: str) -> None:
        """Asks the user, whose yes holds only for the file as it was."""
        self._call.host.approval.require(action)
        self._require_unchanged()

    def write(self, content: bytes) -> None:
        """Makes the folders that the file needs."""
        self._require_unchanged()
        make_dirs(os.path.dirname(self.full))
        write_safely(self.full, content)

    def _require_unchanged(self) -> None:
        if self._state() != self._before:
            raise TaiError(f"{self.path!r} was changed meanwhile, so it is left as it is; look at it again")

    def _state(self) -> tuple[int, ...] | None:
        try:
            status = os.stat(self.full, follow_symlinks=self._follow)
        except OSError:
            return None
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def file_target(call: Call, path: str) -> Target:
    """Is for writing, which follows a link."""
    full = full_path(call, path)
    require_regular(full)
    return Target(call, path, full, real_path(full), follow=True)


def entry_target(call: Call, path: str, full: str) -> Target:
    """Is for deleting or replacing the name itself, even if it is a link."""
    folder, name = os.path.split(full)
    return Target(call, path, full, os.path.join(real_path(folder), name), follow=False)


def source_label(call: Call, path: str, full: str) -> str:
    """Names a file or folder that is to be copied, as a target's label does."""
    return Target(call, path, full, real_path(full), follow=True).label
