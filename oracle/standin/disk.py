"""Paths and writes that hold up where those of os do not: in deep folders, and on a full disk."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MAX_LINKS = 40


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Has a failure in the block name path. That of a read or a write would name no file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error


def real_path(path: str) -> str:
    """Follows the links of an absolute path, which need not exist.

    Unlike os.path.realpath it fails where it cannot tell the end: in a loop, or past the system's limit on a
    path's length.
    """
    resolved, names, links = "/", path.split("/")[::-1], 0
    while names:
        step = os.path.normpath(os.path.join(resolved, names.pop()))
        try:
            target = os.readlink(step)
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                raise OSError(error.errno, error.strerror, path) from error
            resolved = step
            continue
        if links == MAX_LINKS:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
        if target.startswith("/"):
            resolved = "/"
        names += target.split("/")[::-1]
        links += 1
    return resolved


def make_dirs(path: str) -> None:
    """Is os.makedirs with exist_ok, at any depth."""
    missing, parent = [], path
    while (parent := os.path.dirname(parent.rstrip("/"))) and not os.path.exists(parent):
        missing.append(parent)
    for parent in reversed(missing):
        with suppress(FileExistsError):
            os.mkdir(parent)
    os.makedirs(path, exist_ok=True)


def write_safely(path: str, content: bytes) -> None:
    """Creates or replaces the file that the absolute path leads to. After a failure the file is as it was.

    It keeps its mode, its owner, its extended attributes and every link to it.
    """
    target = real_path(path)
    with naming(path):
        try:
            # Opening it refuses a folder or a read-only file, which a rename would not.
            os.close(os.open(path, os.O_WRONLY))
        except FileNotFoundError:
            _replace(target, content, None)
            return
        old = os.stat(path)
        if old.st_nlink == 1 and not _has_attributes(path):
            try:
                _replace(target, content, old)
                return
            except OSError as error:
                # The folder may be read-only, the file another user's, or a mount of its own.
                if error.errno not in (errno.EACCES, errno.EPERM, errno.EBUSY, errno.EROFS):
                    raise
        _overwrite(path, content)


def _has_attributes(path: str) -> bool:
    try:
        return bool(os.listxattr(path))
    except (AttributeError, OSError):  # The system, or the file system, has none.
        return False


def _replace(target: str, content: bytes, old: os.stat_result | None) -> None:
    """Renames a complete new file to target. old is the file that is there."""
    staged = os.path.join(os.path.dirname(target), ".tai-" + secrets.token_hex(8))
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    try:
        _write_at_start(descriptor, content)
        if old:
            os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
        os.fsync(descriptor)
        os.rename(staged, target)
    finally:
        os.close(descriptor)
        with suppress(FileNotFoundError):
            os.unlink(staged)


def _overwrite(path: str, content: bytes) -> None:
    """Writes in place, and puts the old bytes back if that fails.

    It cuts the file last, so that they still have their room.
    """
    with open(path, "r+b") as file:
        descriptor = file.fileno()
        size, covered = os.fstat(descriptor).st_size, file.read(len(content))
        try:
            _write_at_start(descriptor, content)
            os.fsync(descriptor)
            os.ftruncate(descriptor, len(content))
        except BaseException:
            with suppress(OSError):  # It gets as far as the write did.
                os.ftruncate(descriptor, size)
                _write_at_start(descriptor, covered)
            raise


def _write_at_start(descriptor: int, content: bytes) -> None:
    written = 0
    while written < len(content):
        written += os.pwrite(descriptor, memoryview(content)[written:], written)
