"""The box: one folder, and a bubblewrap sandbox in which nothing else can be written and nothing reached."""

import os
import shlex
import shutil

from standin.errors import TaiError
from standin.host.host import Host
from standin.host.ports import Port

# The system's programs and what they need to start. No user's file is among these.
_SHOWN = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group"),
)
_APART = "--unshare-all --hostname box --cap-drop ALL --die-with-parent --new-session"
_MOUNTS = "--symlink box /tmp --proc /proc --dev /dev"
_SEALS = "--remount-ro /proc --remount-ro /dev --remount-ro /"
_SETTINGS = "--chdir /box --setenv HOME /box --setenv LANG C.UTF-8 --setenv PATH /usr/local/bin:/usr/bin:/bin"


class Box:
    def __init__(self, host: Host) -> None:
        program = shutil.which("bwrap", path=host.env.get("PATH", ""))
        if program is None or not os.path.isabs(program):
            raise TaiError("the box needs bubblewrap (bwrap), which is not installed; nothing was run")
        self._program = program
        self._folder = os.path.join(host.home, "box")
        self.works = False  # whether the sandbox has been seen to start

    def prepare(self) -> None:
        """Makes the folder one that the sandbox can enter, even if a command has locked or deleted it."""
        os.makedirs(self._folder, 0o700, exist_ok=True)
        os.chmod(self._folder, 0o700)

    def command(self, script: str, *args: str, source: str = "") -> str:
        """Returns a line for the host's shell that runs a script inside, with source readable as /source."""
        # --clearenv would leave the host's variables in the sandbox's /proc/1/environ.
        words = ["/usr/bin/env", "-i", self._program, *_APART.split()]
        for path in _SHOWN:
            words += ["--ro-bind-try", path, path]
        if source:
            words += ["--ro-bind", source, "/source"]
        words += ["--bind", self._folder, "/box", *_MOUNTS.split()]
        words += ["--bind", self._folder, "/dev/shm", *_SEALS.split(), *_SETTINGS.split()]
        return "exec " + shlex.join([*words, "/bin/sh", "-c", "--", script, "sh", *args])


BOX_PORT = Port("box", Box)
