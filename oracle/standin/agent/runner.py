"""Answers one prompt away from the user's own history, as a job or a sub-agent needs."""

from collections.abc import Callable
from contextlib import closing

from standin.agent.loop import Agent
from standin.errors import TaiError
from standin.host.host import Host

__all__ = ["default_runner"]

# Gets the host, the id to work under and the prompt. Returns the answer, or raises TaiError.
Runner = Callable[[Host, str, str], str]


def _run_agent(host: Host, agent_id: str, prompt: str) -> str:
    with closing(Agent(host, agent_id)) as agent:
        return agent.turn(prompt)


RUNNERS: dict[str, Runner] = {"tai": _run_agent}


def default_runner(host: Host, agent_id: str, prompt: str) -> str:
    """Answers a prompt with the runner that TAI_RUNNER names: by default a fresh agent, closed afterwards."""
    name = host.env.get("TAI_RUNNER") or "tai"
    if name not in RUNNERS:
        raise TaiError(f"TAI_RUNNER must be one of {', '.join(sorted(RUNNERS))}, not {name!r}")
    return RUNNERS[name](host, agent_id, prompt)
