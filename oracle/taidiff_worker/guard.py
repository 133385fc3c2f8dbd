"""An audit hook that refuses connections, writes and subprocesses. It stops accidents and is no sandbox."""

from __future__ import annotations

import _posixsubprocess
import fcntl
import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NoReturn

from .faults import GuardRefusal, log
from .imports import is_within

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_DEVICE = re.compile(r"/dev/(null|zero|full|stdout|stderr|fd/[12]|ptmx|pts/\d+|tty|ttys\d+)")

# For each event: what it does, whether it follows a final link, and where each path and its dir_fd stand.
_CHANGES: dict[str, tuple[str, bool, list[tuple[int, int | None]]]] = {
    "os.chflags": ("change the flags of", True, [(0, None)]),
    "os.chmod": ("change the mode of", True, [(0, 2)]),
    "os.chown": ("change the owner of", True, [(0, 3)]),
    "os.link": ("link", False, [(0, 2), (1, 3)]),
    "os.mkdir": ("create", False, [(0, 2)]),
    "os.remove": ("delete", False, [(0, 1)]),
    "os.removexattr": ("change the attributes of", True, [(0, None)]),
    "os.rename": ("rename", False, [(0, 2), (1, 3)]),
    "os.rmdir": ("delete", False, [(0, 1)]),
    "os.setxattr": ("change the attributes of", True, [(0, None)]),
    "os.symlink": ("create", False, [(1, 2)]),
    "os.truncate": ("truncate", True, [(0, None)]),
    "os.utime": ("change the times of", True, [(0, 3)]),
}
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
_SPAWNS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty")


class Guard:
    """Each refusal is raised and also kept, so that a reference that catches it still fails its case."""

    def __init__(
        self, allow: Iterable[str], folders: Iterable[str], server: tuple[str, int] | None, port: bool = False
    ) -> None:
        self._port = port
        self.refusals: list[GuardRefusal] = []
        self._allow = frozenset(allow)
        self._folders = [os.path.realpath(folder) for folder in folders if folder]
        self._server = server
        self._forking = False

    def install(self) -> None:
        rules: dict[str, Callable[[Any], None]] = {}
        if "write" not in self._allow:
            rules.update({event: partial(self._change, event) for event in _CHANGES})
            rules["open"] = self._open
            rules["socket.bind"] = self._bind
        if "network" not in self._allow:
            rules.update(dict.fromkeys(_SENDS, self._send))
            rules.update(dict.fromkeys(_LOOKUPS, self._look_up))
        if "subprocess" not in self._allow:
            rules.update({event: partial(self._spawn, event) for event in _SPAWNS})
            # multiprocessing's spawn and forkserver call this, and Python audits it only from 3.14.
            vars(_posixsubprocess)["fork_exec"] = lambda *args: self._spawn("fork_exec", args)

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in rules:
                rules[event](args)

        if rules:
            sys.addaudithook(hook)

    def fork(self) -> int:
        """Forks the worker itself, which the reference may not do."""
        self._forking = True
        try:
            return os.fork()
        finally:
            self._forking = False

    def take(self) -> GuardRefusal:
        """Returns the first refusal, and forgets them all."""
        first = self.refusals[0]
        self.refusals.clear()
        return first

    def _refuse(self, action: str, permission: str) -> NoReturn:
        side = "port" if self._port else "reference"
        message = (
            f"the {side} tried to {action}. To permit this, "
            f'put `allow = ["{permission}"]` under [{side}] in the project file'
        )
        if not self._port:
            message += f", or add --allow {permission}"
        if not self.refusals:
            log(message)
            self.refusals.append(GuardRefusal(message))
        raise GuardRefusal(message)

    def _is_ours(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._folders)

    def _check_write(self, verb: str, path: str | None) -> None:
        if path is not None and not self._is_ours(path):
            self._refuse(f"{verb} {path}, outside the scratch folder", "write")

    def _open(self, args: tuple[Any, ...]) -> None:
        target, _, flags = args
        if isinstance(target, int) or not flags & _WRITE_FLAGS or _DEVICE.fullmatch(os.fsdecode(target)):
            return
        path = _resolve(target, None, follow=True)
        if not _DEVICE.fullmatch(path or ""):
            self._check_write("write", path)

    def _change(self, event: str, args: tuple[Any, ...]) -> None:
        verb, follow, places = _CHANGES[event]
        for at, folder_at in places:
            path = _resolve(args[at], None if folder_at is None else args[folder_at], follow)
            # mkdir(exist_ok=True) asks for folders that are there, which changes nothing.
            if not (event == "os.mkdir" and path and os.path.lexists(path)):
                self._check_write(verb, path)

    def _bind(self, args: tuple[Any, ...]) -> None:
        if isinstance(args[1], (str, bytes)) and args[1]:
            self._check_write("create", _resolve(args[1], None, follow=False))

    def _send(self, args: tuple[Any, ...]) -> None:
        address = args[1]
        if address is None:
            return
        if isinstance(address, (str, bytes)):
            path = _resolve(address, None, follow=True)
            if path is not None and self._is_ours(path):
                return
        elif isinstance(address, tuple) and self._server and address[1:2] == self._server[1:]:
            host = self._server[0]
            if address[0] == host or (host in _LOOPBACK and address[0] in _LOOPBACK):
                return
        self._refuse(f"connect to {address!r}, which is not the scripted server", "network")

    def _look_up(self, args: tuple[Any, ...]) -> None:
        host = args[0][0] if isinstance(args[0], tuple) else args[0]
        if isinstance(host, bytes):
            host = host.decode("latin-1")
        if host and host not in _LOOPBACK and not (self._server and host == self._server[0]):
            self._refuse(f"look up {host!r}, which is not the scripted server", "network")

    def _spawn(self, event: str, args: tuple[Any, ...]) -> None:
        if self._forking:
            return
        program = f" {args[0]!r}" if args else ""
        self._refuse(f"start a process ({event}{program})", "subprocess")


def _resolve(target: Any, dir_fd: int | None, follow: bool) -> str | None:
    """The real path that a call would touch, or None if it names no file and so cannot touch one."""
    try:
        if isinstance(target, int):
            path = _descriptor_path(target)
            return path if os.path.isabs(path) else None
        path = os.fsdecode(target)
        if not path or "\0" in path:
            return None
        if dir_fd is not None and dir_fd >= 0:
            path = os.path.join(_descriptor_path(dir_fd), path)
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or (follow and os.path.islink(path)):
            return os.path.realpath(path)
        return os.path.join(_real_folder(folder), name)
    except (OSError, ValueError):
        return None


def _real_folder(folder: str) -> str:
    """Asks the system if it can, because realpath's cost grows with the square of the depth."""
    try:
        fd = os.open(folder or ".", os.O_RDONLY | os.O_DIRECTORY)
        try:
            return _descriptor_path(fd)
        finally:
            os.close(fd)
    except OSError:
        return os.path.realpath(folder)


def _descriptor_path(fd: int) -> str:
    get_path = getattr(fcntl, "F_GETPATH", None)
    if get_path is None:
        return os.readlink(f"/proc/self/fd/{fd}")
    return os.fsdecode(fcntl.fcntl(fd, get_path, bytes(1024)).rstrip(b"\0"))
