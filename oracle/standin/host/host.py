"""The world that the agents of one process share."""

import os
import re
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from standin.errors import TaiError
from standin.host.approval import Approval
from standin.host.board import LaneBoard
from standin.host.ports import Ports
from standin.host.stop import Stop
from standin.host.ui import UI

__all__ = ["Host"]

# Sees each change to the vault once it is committed: the agent's id, the call's name and its arguments.
Observer = Callable[[str, str, list[Any]], None]


class Clock(Protocol):
    def now(self) -> float:
        """Returns the seconds since 1970."""

    def sleep(self, seconds: float) -> None: ...

    def branch(self) -> "Clock":
        """Returns the clock for an agent that runs beside this one's."""


class SystemClock:
    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def branch(self) -> Clock:
        return self


class Ids(Protocol):
    def new(self, agent_id: str) -> str:
        """Returns an unused id that begins with the agent's own."""


class RandomIds:
    def new(self, agent_id: str) -> str:
        return f"{agent_id}-{secrets.token_hex(4)}"


@dataclass(frozen=True)
class Host:
    """A copy made with dataclasses.replace shares the ports. Whoever made the first closes them."""

    workspace: str
    env: Mapping[str, str]
    ui: UI
    approval: Approval
    clock: Clock = field(default_factory=SystemClock)
    ids: Ids = field(default_factory=RandomIds)
    ports: Ports = field(default_factory=Ports)
    observer: Observer | None = None
    board: LaneBoard | None = None  # shows commands and changes as they happen
    stop: Stop = field(default_factory=Stop)
    unattended: bool = False  # nobody sees or answers the UI
    origin: "Host | None" = None  # in a sub-agent's copy, the first host, with which shared ports are wired

    @property
    def home(self) -> str:
        """The folder of the agent's own state."""
        if self.env.get("TAI_HOME"):
            return os.path.join(self.workspace, self.env["TAI_HOME"])
        if self.env.get("HOME"):
            return os.path.join(self.env["HOME"], ".tai")
        raise TaiError("neither TAI_HOME nor HOME is set")

    def setting(self, name: str, default: int) -> int:
        """Reads a positive number from the environment."""
        value = self.env.get(name)
        if not value:
            return default
        if not re.fullmatch("[1-9][0-9]{0,8}", value):
            raise TaiError(f"{name} must be a whole number from 1 to 999999999, not {value!r}")
        return int(value)
