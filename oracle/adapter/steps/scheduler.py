"""Steps that drive the scheduler; docs/tai/scheduler.md lists them."""

import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from ..world import Scene, World


def tick(scene: Scene, step: dict[str, Any]) -> str:
    with ExitStack() as stack:
        store = stack.enter_context(closing(scene.tai.Store(scene.host, "scheduler")))
        for name in step.get("locked", ()):
            stack.enter_context(scene.tai.job_lock(scene.host, name))
        return "ran: " + ", ".join(scene.tai.scheduler_tick(store))


def claim(scene: Scene, step: dict[str, Any]) -> str:
    with closing(scene.tai.Store(scene.host, "scheduler")) as store:
        scene.tai.claim_schedule(store, step["claim"], "elsewhere")
    return ""


class _Shift:
    """The world's clock, until a sleep would pass the end. That sleep stops the sleeper."""

    def __init__(self, world: World, seconds: float, stopped: type[BaseException]) -> None:
        self.over = threading.Event()
        self._world = world
        self._end = world.now() + seconds
        self._stopped = stopped

    def now(self) -> float:
        return self._world.now()

    def sleep(self, seconds: float) -> None:
        if self.now() + seconds > self._end:
            self.over.set()
            raise self._stopped
        self._world.sleep(seconds)

    def branch(self) -> "_Shift":
        return self


def scheduler(scene: Scene, step: dict[str, Any]) -> str:
    shift = _Shift(scene.world, step["scheduler"], scene.tai.Stopped)
    stop = scene.tai.start_scheduler(replace(scene.host, clock=shift))
    shift.over.wait()
    stop()
    return ""


STEPS = {"tick": tick, "claim": claim, "scheduler": scheduler}
