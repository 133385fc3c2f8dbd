"""What the agent does with the machine's own programs."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from standin.disk import make_dirs
from standin.errors import TaiError
from standin.host.host import Host
from standin.host.shell import Shell
from standin.host.stop import Stop
from standin.text.redact import RedactingWriter, Redactor

__all__ = ["OpsPort"]

TIMEOUT = 600
MAX_OUTPUT_BYTES = 64 << 10


@dataclass(frozen=True)
class OpsPort:
    """The shell and the transcriber, as one agent uses them."""

    shell: Shell
    transcriber: str
    stop: Stop  # of the agent that uses this copy
    redactor: Callable[[], Redactor] = Redactor  # likewise
    grace: float = 0  # as Shell.run takes it

    @classmethod
    def wire(cls, host: Host) -> "OpsPort":
        return cls(Shell(host), host.env.get("TAI_TRANSCRIBER", ""), host.stop)

    def run(self, name: str, command: str) -> str:
        """Returns the start of a command's stdout. A failure bears the name and what the command said."""
        stdout, stderr = _Output(self.redactor), _Output(self.redactor)
        code = self.shell.run(
            command, {}, TIMEOUT, stdout.writer.write, stderr.writer.write, self.stop, grace=self.grace
        )
        self.stop.check()
        if code == 0:
            return stdout.text()
        ending = f"was killed after {TIMEOUT} s" if code is None else f"failed with code {code}"
        raise TaiError(f"{name} {ending}: {stderr.text() or stdout.text() or 'it said nothing'}")

    def sysinfo(self, now: float) -> str:
        system = self.run("uname", "uname -srm")
        facts = self.run("getconf", "getconf _NPROCESSORS_ONLN && getconf _PHYS_PAGES && getconf PAGESIZE")
        numbers = facts.split()
        if len(numbers) != 3 or not all(n.isascii() and n.isdigit() and len(n) < 12 for n in numbers):
            raise TaiError(f"getconf gave {facts!r}, not three numbers")
        cpus, pages, page_size = map(int, numbers)
        time = datetime.fromtimestamp(int(now), UTC).strftime("%Y-%m-%d %H:%M:%S")
        return f"system: {system}\ncpus: {cpus}\nmemory: {pages * page_size >> 20} MiB\ntime: {time} UTC"

    def speak(self, text: str, voice: str) -> bytes:
        """Returns a WAV file."""
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "speech.wav")
            self.run("espeak-ng", shlex.join(["espeak-ng", "-b", "1", "-v", voice, "-w", path, "--", text]))
            if not os.path.isfile(path):
                raise TaiError("espeak-ng made no sound")
            with open(path, "rb") as file:
                return file.read()

    def listen(self, path: str) -> str:
        command, quoted = self.transcriber.strip(), shlex.quote(path)
        if not command:
            raise TaiError(
                "no transcriber: set TAI_TRANSCRIBER to a command that prints the words of a sound file"
            )
        command = command.replace("{file}", quoted) if "{file}" in command else f"{command} {quoted}"
        return self.run("the transcriber", command)

    def install(self, program: str, target: str) -> None:
        """Replaces the target in one step, so that a copy that is running is not disturbed."""
        folder = os.path.dirname(target)
        if os.path.isdir(target):
            raise TaiError(f"{target!r} is a folder")
        make_dirs(folder)
        try:
            with tempfile.TemporaryDirectory(prefix=".install-", dir=folder) as stage:
                copy = shutil.copyfile(program, os.path.join(stage, "program"))
                os.chmod(copy, 0o755)
                os.rename(copy, target)
        except OSError as error:
            raise TaiError(f"cannot install {target!r}: [Errno {error.errno}] {error.strerror}") from error


class _Output:
    """Keeps one byte more of a redacted stream than it shows, to know that there was more."""

    def __init__(self, redactor: Callable[[], Redactor]) -> None:
        self._kept = bytearray()
        self.writer = RedactingWriter(redactor, self._keep)

    def text(self) -> str:
        self.writer.finish()
        text = self._kept[:MAX_OUTPUT_BYTES].decode(errors="replace").strip()
        return f"{text}\n[cut at {MAX_OUTPUT_BYTES} bytes]" if len(self._kept) > MAX_OUTPUT_BYTES else text

    def _keep(self, text: str) -> None:
        self._kept += text.encode()[: MAX_OUTPUT_BYTES + 1 - len(self._kept)]
