"""The host of an agent that nobody watches."""

from dataclasses import dataclass, replace

from standin.agent.loop import PROMPT_SECTIONS, Agent
from standin.host.approval import Approval
from standin.host.host import Clock, Host
from standin.host.stop import Stop

__all__ = ["UNATTENDED_PROMPT"]

UNATTENDED_PROMPT = """\
You work in the background, and nobody can answer a question.
Do the task now. Only your last message is passed on, so let it hold the whole result."""


class QuietUI:
    def note(self, text: str) -> None:
        pass

    def stream(self, text: str) -> None:
        pass

    def ask(self, question: str) -> str | None:
        return None


@dataclass(frozen=True)
class _StoppingClock:
    """An agent reads the clock for each record and sleeps before each retry, so that is where it stops."""

    clock: Clock
    stop: Stop

    def now(self) -> float:
        self.stop.check()
        return self.clock.now()

    def sleep(self, seconds: float) -> None:
        self.stop.check()
        self.clock.sleep(seconds)
        self.stop.check()

    def branch(self) -> Clock:
        return self.clock.branch()


def unattended(host: Host, approve_all: bool) -> Host:
    """Returns a copy that shows nothing and asks nothing."""
    quiet = QuietUI()
    return replace(host, ui=quiet, approval=Approval(quiet, approve_all), unattended=True)


def stoppable(host: Host) -> Host:
    """Returns a copy for another thread, whose agents raise Stopped once its own stop is requested."""
    stop = Stop()
    return replace(host, stop=stop, clock=_StoppingClock(host.clock.branch(), stop))


def _section(agent: Agent) -> str:
    return UNATTENDED_PROMPT if agent.host.unattended else ""


PROMPT_SECTIONS["unattended"] = _section
