"""The function suite of scheduler_tick: a real vault and real locks, with a driven clock and no model."""

import tempfile
from contextlib import closing, suppress
from typing import Any

from .world import World


def scheduler_tick(tai: Any, start: int, jobs: list[list[str]], steps: list[list[Any]]) -> Any:
    """Adds each job, a timing and a prompt. Each step moves the clock and ticks, and says how long runs take.

    A run of "fail" fails, one of "die" loses its runner, and during one of "slow" a second scheduler ticks.
    """
    world = World(start, [])
    log: list[Any] = []
    with tempfile.TemporaryDirectory() as home:
        host = tai.Host(
            workspace="/",
            env={"TAI_HOME": home},
            ui=world,
            approval=tai.Approval(world),
            clock=world,
            ids=world,
        )
        with closing(tai.Store(host, "scheduler")) as store:

            def run(own: Any, agent_id: str, prompt: str) -> str:
                world.sleep(duration)
                if prompt == "fail":
                    raise tai.TaiError("it failed")
                if prompt == "die":
                    raise tai.Stopped
                if prompt == "slow":
                    log.append(
                        [job.name for job in tai.list_schedules(store) if tai.schedule_running(host, job)]
                    )
                    log.append(tai.scheduler_tick(store, lambda *_: "by the second scheduler"))
                return f"{agent_id} did {prompt}"

            for number, (when, prompt) in enumerate(jobs):
                try:
                    tai.add_schedule(
                        store, f"job{number}", when, prompt, "/", False, tai.first_due(when, start)
                    )
                except tai.TaiError as error:
                    log.append(str(error))
            for seconds, duration in steps:  # noqa: B007 (run reads duration)
                world.sleep(seconds)
                with suppress(tai.Stopped):
                    log.append(tai.scheduler_tick(store, run))
            return {
                "log": log,
                "ui": world.shown,
                "schedules": store.query("SELECT * FROM schedules ORDER BY name"),
                "runs": store.query("SELECT * FROM schedule_runs ORDER BY seq"),
            }
