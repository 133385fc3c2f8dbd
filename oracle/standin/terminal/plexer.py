"""Terminals on a tmux server that belongs to this process and ends with it."""

import os
import re
import shutil
import subprocess
import threading
from dataclasses import dataclass

from standin.errors import TaiError
from standin.host.host import Host
from standin.host.ports import Port, PortNotWired

__all__ = ["Plexer", "PlexerPort"]

MAX_SESSIONS = 8
TMUX_SECONDS = 30
NO_TMUX = "no session: tmux is not available"

# Makes the socket's folder, and clears up when its input ends, which it does however the agent dies.
_KEEPER = """PATH=$PATH:/usr/bin:/bin
folder=$(mktemp -d "${TMUX_TMPDIR:-/tmp}/tai-XXXXXX") || exit
echo "$folder/tmux"
read -r _
"$0" -S "$folder/tmux" kill-server
rm -r "$folder"
"""

# Keeps the screen after the command ends. The code goes in the title, so it arrives after all the output.
_HOLDER = r"""trap : INT QUIT TERM
/bin/sh -c "$0"
code=$?
trap '' INT QUIT TERM
printf '\033]2;tai-exit-%d\033\\' $code
exec sleep 2000000000
"""


@dataclass(frozen=True)
class Screen:
    """text has the scrollback too. code is None while the command runs."""

    text: str
    code: int | None


class Plexer:
    def __init__(self, host: Host) -> None:
        tmux = shutil.which("tmux", path=host.env.get("PATH", ""))
        if tmux is None or not os.path.isabs(tmux):
            raise TaiError(NO_TMUX)
        self._workspace = host.workspace
        self._env = {
            name: value for name, value in host.env.items() if name not in ("OPENAI_API_KEY", "TMUX")
        }
        self._commands: dict[str, str] = {}
        self._lock = threading.Lock()
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER, tmux],
            env=self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._keeper.stdout
        with self._keeper.stdout as output:
            socket = os.fsdecode(output.readline()).removesuffix("\n")
        if not socket:
            self.close()
            raise TaiError("no session: a folder for tmux's socket cannot be made; check TMUX_TMPDIR")
        self._client = [tmux, "-u", "-f", "/dev/null", "-S", socket]

    def close(self) -> None:
        """Waits for a session that is being opened, whose server would otherwise start after the end."""
        assert self._keeper.stdin
        with self._lock:
            self._keeper.stdin.close()
            self._keeper.wait()

    def sessions(self) -> dict[str, str]:
        """Returns the command of each session, in order of name."""
        with self._lock:
            return dict(sorted(self._commands.items()))

    def require(self, name: str) -> None:
        if name not in self.sessions():
            raise TaiError(f"no session named {name!r}")

    def open(self, name: str, command: str) -> None:
        # tmux takes a semicolon at the end of an argument for the end of its own command.
        escaped = command[:-1] + r"\;" if command.endswith(";") else command
        with self._lock:
            if name in self._commands:
                raise TaiError(f"a session named {name!r} is open; close it first")
            if len(self._commands) == MAX_SESSIONS:
                raise TaiError(f"{MAX_SESSIONS} sessions are open; close one first")
            self._tmux(
                *("set", "-s", "exit-empty", "off", ";", "set", "-g", "history-limit", "10000", ";"),
                *(
                    "new-session",
                    "-d",
                    "-s",
                    name,
                    "-x",
                    "200",
                    "-y",
                    "50",
                    "/bin/sh",
                    "-c",
                    _HOLDER,
                    escaped,
                ),
            )
            self._commands[name] = command

    def send(self, name: str, text: str, key: str) -> None:
        """Types the text as it is, and then presses the key. Either may be empty."""
        if text:
            paste = ("paste-buffer", "-d", "-b", name, "-t", f"={name}:")
            self._tmux("load-buffer", "-b", name, "-", ";", *paste, typed=text)
        if key:
            self._tmux("send-keys", "-t", f"={name}:", key)

    def capture(self, name: str) -> Screen:
        title, _, text = self._tmux(
            *("display-message", "-p", "-t", f"={name}:", "#{pane_title}", ";"),
            *("capture-pane", "-p", "-J", "-S", "-", "-t", f"={name}:"),
        ).partition("\n")
        ended = re.fullmatch("tai-exit-([0-9]{1,3})", title)
        return Screen(text, int(ended[1]) if ended else None)

    def kill(self, name: str) -> None:
        """Forgets the session even if tmux has lost it."""
        with self._lock:
            self._commands.pop(name, None)
            self._tmux("kill-session", "-t", f"={name}")

    def _tmux(self, *words: str, typed: str = "") -> str:
        try:
            done = subprocess.run(
                [*self._client, *words],
                cwd=self._workspace,
                env=self._env,
                input=typed.encode(),
                capture_output=True,
                timeout=TMUX_SECONDS,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise TaiError(f"tmux did not answer in {TMUX_SECONDS} s") from None
        if done.returncode:
            raise TaiError(f"tmux failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace")


PlexerPort = Port("plexer", Plexer)


def plexer_of(host: Host) -> Plexer:
    """An unwired port is the same as no tmux."""
    try:
        return PlexerPort.of(host)
    except PortNotWired:
        raise TaiError(NO_TMUX) from None
