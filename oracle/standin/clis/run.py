"""Runs one of the programs on one prompt, for a tool or for default_runner."""

import os
import shlex
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from standin.agent.runner import RUNNERS
from standin.clis.output import IDENTIFIER, CliOutput
from standin.clis.programs import PROGRAMS
from standin.errors import TaiError
from standin.host.host import Host
from standin.host.ports import Port
from standin.host.shell import Shell
from standin.text.unicode import well_formed

DEFAULT_TIMEOUT = 1800
DEFAULT_OUTPUT_BYTES = 64 << 20

CLI_PORT = Port("cli", Shell)


class _Flood(Exception):
    """Unwinds the shell, which kills the program."""


@dataclass(frozen=True)
class CliRun:
    """A run that is checked but not started, so that the user is asked only about one that can work."""

    host: Host
    shell: Shell
    name: str
    prompt: str
    command: list[str]  # the program and its options
    timeout: int
    cap: int

    def execute(self, session: str = "") -> CliOutput:
        """A failure of the program is in the result, beside the session that it may have begun."""
        stdout, stderr = bytearray(), bytearray()
        try:
            code = self._wait(session, stdout, stderr)
            killed = f"ran for {self.timeout} s" if code is None else ""
        except _Flood:
            code, killed = None, f"printed more than {self.cap} bytes"
        self.host.stop.check()
        out = PROGRAMS[self.name].parse(stdout.decode(errors="replace"))
        if killed:
            out.error = f"{self.name} {killed} and was killed"
        elif code or out.error:
            reason = f": {out.error}" if out.error else ""
            out.error = f"{self.name} failed with exit code {code}{reason}"
            if said := stderr.decode(errors="replace").strip():
                out.error += f"\nstderr: {said}"
        return out

    def _wait(self, session: str, stdout: bytearray, stderr: bytearray) -> int | None:
        program = PROGRAMS[self.name]
        resume = [program.resume, session] if session else []
        line = shlex.join([*self.command, *resume, *program.last.split()])
        path = self._write_prompt()
        try:
            line = f"exec {line} {'' if program.prompt_file else '<'}{shlex.quote(path)}"
            sinks = partial(self._keep, stdout), partial(self._keep, stderr)
            return self.shell.run(line, {}, self.timeout, *sinks, self.host.stop)
        except OSError as error:  # default_runner's callers expect only TaiError
            raise TaiError(str(error)) from error
        finally:
            with suppress(OSError):
                os.unlink(path)

    def _write_prompt(self) -> str:
        folder = os.path.join(self.host.workspace, self.host.env.get("TMPDIR") or "/tmp")
        try:
            with tempfile.NamedTemporaryFile(prefix="tai-prompt-", dir=folder, delete=False) as file:
                file.write(self.prompt.encode())
        except OSError as error:
            cause = OSError(error.errno, error.strerror, folder)  # the file's own name is random
            raise TaiError(f"cannot write the prompt for {self.name}: {cause}") from error
        return file.name

    def _keep(self, kept: bytearray, piece: bytes) -> None:
        kept += piece
        if len(kept) > self.cap:
            del kept[self.cap :]
            raise _Flood


def prepare_cli(host: Host, name: str, prompt: str, model: str = "", timeout: int = 0) -> CliRun:
    if not prompt.strip():
        raise TaiError("the prompt is blank")
    check_identifier("model", model)
    shell = CLI_PORT.of(host)
    variable = f"TAI_{name.upper()}_ARGS"
    try:
        extra = shlex.split(host.env.get(variable, ""))
    except ValueError as error:
        raise TaiError(f"{variable} cannot be split into words: {error}") from error
    command = [_find(host, name), *PROGRAMS[name].headless.split(), *extra]
    if model:
        command += ["--model", model]
    timeout = timeout or host.setting("TAI_CLI_TIMEOUT", DEFAULT_TIMEOUT)
    cap = host.setting("TAI_CLI_BYTES", DEFAULT_OUTPUT_BYTES)
    return CliRun(host, shell, name, well_formed(prompt), command, timeout, cap)


def check_identifier(what: str, value: str) -> None:
    if value and not IDENTIFIER.fullmatch(value):
        raise TaiError(
            f"a {what} is up to 200 ASCII characters with no space, the first a letter or digit, "
            f"not {value!r}"
        )


def _find(host: Host, name: str) -> str:
    """A relative entry of PATH is passed over: it would let the workspace supply the program."""
    for folder in host.env.get("PATH", "").split(":"):
        path = os.path.join(folder, name)
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise TaiError(f"{name} is not installed: no such program is on PATH")


def _answer(name: str, host: Host, agent_id: str, prompt: str) -> str:
    out = prepare_cli(host, name, prompt).execute()
    if out.error:
        raise TaiError(out.error)
    return out.text


RUNNERS.update({name: partial(_answer, name) for name in PROGRAMS})
