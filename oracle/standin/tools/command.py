"""The one way for a tool to run a command: approve, run, redact, capture, cut."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from standin.agent.tool import Call
from standin.errors import TaiError
from standin.host.ports import Port
from standin.host.shell import Shell
from standin.text.spill import end_line, envelope
from standin.tools.capture import Capture, record_and_cut
from standin.tools.watch import Tap, watched
from standin.vault.secrets import live_secrets

__all__ = ["run_live"]

DEFAULT_TIMEOUT = 120
TIMED_OUT_CODE = 124

SHELL_PORT = Port("shell", Shell)


@dataclass(frozen=True)
class Finished:
    """stdout and stderr are as the record has them. envelope is the result for the model."""

    code: int
    timed_out: bool
    stdout: str
    stderr: str
    envelope: str
    started: float  # by the clock, once it was approved


def run_command(
    call: Call,
    command: str,
    timeout: int = DEFAULT_TIMEOUT,
    *,
    secrets: Sequence[str] = (),
    tap: Callable[[str, str], None] = lambda stream, text: None,
) -> Finished:
    """The command gets the secrets that it names, and those listed. tap sees redacted output as it comes."""
    return run_live(call, command, approve_command(call, command, secrets), timeout, tap=tap)


def approve_command(call: Call, command: str, secrets: Sequence[str] = ()) -> dict[str, str]:
    """Returns the secrets that the command may have. Nobody is asked about one that could not run."""
    if "\0" in command:
        raise TaiError("a command cannot hold a NUL character")
    SHELL_PORT.of(call.host)
    env = _secrets_for(call, command, secrets)
    given = f" with the secrets {', '.join(env)}" if env else ""
    call.host.approval.require(f"running {call.agent.store.redact(command)!r}{given}")
    return env


def run_live(
    call: Call,
    command: str,
    env: Mapping[str, str],
    timeout: int,
    typed: str = "",
    tap: Callable[[str, str], None] = lambda stream, text: None,
) -> Finished:
    """Runs a command with no further approval while the user watches. typed is its input, and is hidden."""

    def capture(stream: str, show: Tap) -> Capture:
        def both(text: str) -> None:
            tap(stream, text)
            show(text)

        return Capture(call, both, typed)

    with watched(call) as (show_out, show_err):
        out, err = capture("stdout", show_out), capture("stderr", show_err)
        started = call.host.clock.now()
        status = SHELL_PORT.of(call.host).run(
            command, env, timeout, out.write, err.write, call.host.stop, typed
        )
        call.host.stop.check()
        (stdout, out_dropped), (stderr, err_dropped) = out.finish(), err.finish()
    code = TIMED_OUT_CODE if status is None else status
    result = envelope(code, *record_and_cut(call, started, code, stdout, stderr))
    for stream, dropped in (("stdout", out_dropped), ("stderr", err_dropped)):
        if dropped:
            result = f"{end_line(result)}[{stream} met the cap: {dropped} bytes of its middle are not kept]"
    if status is None:
        result = f"{end_line(result)}[killed after {timeout} s]"
    return Finished(code, status is None, stdout, stderr, result, started)


def _secrets_for(call: Call, command: str, listed: Sequence[str]) -> dict[str, str]:
    live = live_secrets(call.agent.store)
    for name in listed:
        if name not in live:
            raise TaiError(f"no secret is named {name!r}")
    wanted = {*listed, *re.findall("[A-Za-z0-9_]+", command)}
    return {name: value for name, value in live.items() if name in wanted}
