"""The repeatable world of a conversation."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


class World:
    """The agents' clock, ids, user and store observer."""

    def __init__(self, clock: float, answers: list[str]) -> None:
        self.events: dict[str, list[list[Any]]] = {}
        self.shown: list[list[str]] = []
        self.on_event: Callable[[str], None] | None = None  # gets the agent's id
        self._microseconds = round(clock * 1e6)
        self._answers = iter(answers)
        self._ids: Counter[str] = Counter()
        self._lock = threading.Lock()

    def now(self) -> float:
        return self._microseconds / 1e6

    def sleep(self, seconds: float) -> None:
        with self._lock:
            self._microseconds += round(seconds * 1e6)

    def branch(self) -> "World":
        """A sub-agent's clock moves only by its own sleeps, so no row depends on which thread ran first."""
        return World(self.now(), [])

    def new(self, agent_id: str) -> str:
        with self._lock:
            self._ids[agent_id] += 1
            return f"{agent_id}-{self._ids[agent_id]}"

    def note(self, text: str) -> None:
        self.shown.append(["note", text])

    def stream(self, text: str) -> None:
        """Not recorded: how much of a broken stream arrives is up to the network."""

    def ask(self, question: str) -> str | None:
        self.shown.append(["ask", question])
        return next(self._answers, None)

    def observe(self, agent_id: str, name: str, args: list[Any]) -> None:
        self.events.setdefault(agent_id, []).append([name, *args])
        if on_event := self.on_event:
            on_event(agent_id)


@dataclass
class Scene:
    """A conversation under way, as its steps see it."""

    tai: Any
    world: World
    host: Any
    options: dict[str, Any]
    _agent: Any = None

    def agent(self) -> Any:
        """Returns the main agent, starting one if none is running."""
        if self._agent is None:
            self._agent = self.tai.Agent(self.host)
        return self._agent

    def messages(self) -> Any:
        return self._agent.messages if self._agent else []

    def close(self) -> None:
        if self._agent:
            self._agent.close()

    def restart(self) -> None:
        """Ends the main agent. The next one finds only what is in the vault."""
        self.close()
        self._agent = None
