"""Sub-agents: each answers one task on a thread of its own, and is seen only by the agent that forked it."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace

from standin.agent.runner import default_runner
from standin.background.unattended import stoppable, unattended
from standin.errors import TaiError
from standin.host.host import Host
from standin.host.ports import Port
from standin.host.stop import Stop, Stopped

__all__ = [
    "AgentsFull",
    "RuntimePort",
    "clear_agents",
    "list_agents",
    "poll_agent",
    "running_agents",
    "spawn_agent",
]

DEFAULT_MAX_AGENTS = 8
MAX_DEPTH = 2


class AgentsFull(TaiError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"too many sub-agents are running (the limit is {limit}); poll one until it ends")


@dataclass
class SubAgent:
    """A forked agent, and how far it is."""

    id: str
    parent: str
    depth: int
    task: str
    stop: Stop
    state: str = "running"  # then finished, failed or stopped
    result: str = ""  # the answer, or why it failed
    ended: threading.Event = field(default_factory=threading.Event)


class RuntimePort:
    """The sub-agents of a host. Each is a whole agent, with its own connection to the vault."""

    def __init__(self, host: Host) -> None:
        self._ui = host.ui
        self._limit = host.setting("TAI_MAX_AGENTS", DEFAULT_MAX_AGENTS)
        self._agents: dict[str, SubAgent] = {}
        self._lock = threading.RLock()

    def spawn(self, host: Host, parent: str, task: str) -> str:
        with self._lock:
            host.stop.check()
            depth = self._agents[parent].depth + 1 if parent in self._agents else 1
            if depth > MAX_DEPTH:
                raise TaiError(f"sub-agents nest only {MAX_DEPTH} deep; do this task yourself")
            if self.running() >= self._limit:
                raise AgentsFull(self._limit)
            own = replace(stoppable(unattended(host, host.approval.approve_all)), origin=host.origin or host)
            agent = SubAgent(host.ids.new(parent), parent, depth, task, own.stop)
            self._agents[agent.id] = agent
        threading.Thread(target=self._run, args=(own, agent), name=agent.id, daemon=True).start()
        return agent.id

    def running(self) -> int:
        with self._lock:
            return sum(agent.state == "running" for agent in self._agents.values())

    def children(self, parent: str) -> list[SubAgent]:
        """Returns copies of an agent's sub-agents as they stand now, the oldest first."""
        with self._lock:
            return [replace(agent) for agent in self._agents.values() if agent.parent == parent]

    def clear(self, parent: str, stop: bool) -> list[SubAgent]:
        with self._lock:
            ids = [child.id for child in self.children(parent) if stop or child.state != "running"]
            cleared = [self._agents.pop(agent_id) for agent_id in ids]
            for agent in cleared:
                agent.stop.request()
                self._end(agent, "stopped", "")
            return cleared

    def close(self) -> None:
        """Stops every sub-agent. A thread that waits for the model is left to end by itself."""
        with self._lock:
            for parent in [agent.parent for agent in self._agents.values() if agent.depth == 1]:
                for agent in self.clear(parent, stop=True):
                    if agent.state == "stopped":
                        self._ui.note(f"stopped sub-agent {agent.id}, which was still running")

    def _run(self, host: Host, agent: SubAgent) -> None:
        state, result = "failed", "it crashed"
        try:
            with suppress(Stopped):
                state, result = "finished", default_runner(host, agent.id, agent.task)
        except TaiError as error:
            result = str(error)
        finally:
            self._end(agent, state, result)

    def _end(self, agent: SubAgent, state: str, result: str) -> None:
        with self._lock:
            self.clear(agent.id, stop=True)  # nobody is left to poll them
            if agent.state == "running":
                agent.state, agent.result = state, result
                agent.ended.set()


RUNTIME_PORT = Port("runtime", RuntimePort)


def spawn_agent(host: Host, parent: str, task: str) -> str:
    """Starts a sub-agent and returns its id, or raises AgentsFull."""
    return RUNTIME_PORT.of(host).spawn(host, parent, task)


def poll_agent(host: Host, parent: str, agent_id: str, wait: float = 0) -> SubAgent:
    """Returns a sub-agent once it has ended, or as it stands after wait real seconds."""
    _find(host, parent, agent_id).ended.wait(wait)
    return _find(host, parent, agent_id)


def list_agents(host: Host, parent: str) -> list[SubAgent]:
    return RUNTIME_PORT.of(host).children(parent)


def clear_agents(host: Host, parent: str, stop: bool = False) -> list[SubAgent]:
    """Forgets and returns the sub-agents that have ended. With stop, the running ones are ended first."""
    return RUNTIME_PORT.of(host).clear(parent, stop)


def running_agents(host: Host) -> int:
    """Counts the running sub-agents of every agent, which is what TAI_MAX_AGENTS limits."""
    return RUNTIME_PORT.of(host).running()


def _find(host: Host, parent: str, agent_id: str) -> SubAgent:
    known = {agent.id: agent for agent in list_agents(host, parent)}
    if agent_id not in known:
        raise TaiError(f"no sub-agent {agent_id!r}; yours: {', '.join(known) or 'none'}")
    return known[agent_id]
