"""Runs the jobs that are due. Any number of processes may do so on one vault."""

import os
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from standin.agent.runner import Runner, default_runner
from standin.background.joblock import job_lock
from standin.background.unattended import stoppable, unattended
from standin.errors import TaiError
from standin.host.host import Host
from standin.host.stop import Stopped
from standin.text.schedule import next_due, one_line
from standin.vault.schedules import Schedule, claim_schedule, find_schedule, list_schedules, release_schedule
from standin.vault.store import Store

__all__ = [
    "note_schedule_result",
    "run_scheduler_loop",
    "schedule_running",
    "scheduler_tick",
    "start_scheduler",
    "watch_schedule",
]

SCHEDULER_ID = "scheduler"
DEFAULT_INTERVAL = 5
MAX_ATTEMPTS = 3


def schedule_running(host: Host, job: Schedule) -> bool:
    """Tells whether a job is claimed by a runner that is still alive."""
    if not job.runner:
        return False
    with job_lock(host, job.name) as free:
        return not free


def note_schedule_result(store: Store, job: Schedule, outcome: str, result: str) -> None:
    """Ends a claimed run and sets the next time. A lost run stays due, until it has been lost too often."""
    assert job.due is not None
    again = outcome == "lost" and job.attempts < MAX_ATTEMPTS
    due = job.due if again else next_due(job.timing, job.due, int(store.host.clock.now()))
    release_schedule(store, job, outcome, result, due)
    store.host.ui.note(f"schedule {job.name}: {outcome}: {one_line(store.redact(result))}")


def watch_schedule(store: Store, job: Schedule, runner: Runner) -> None:
    """Sees a claimed job through, in its own workspace and with its own ports, and notes how it ended."""
    host = store.host
    own = replace(
        unattended(host, host.approval.approve_all or bool(job.approved)),
        workspace=job.workspace,
        env={**host.env, "TAI_HOME": host.home},
        ports=host.ports.fresh(),
    )
    try:
        if not os.path.isdir(job.workspace):
            raise TaiError(f"its workspace {job.workspace!r} is gone")
        with closing(own.ports), host.stop.calling(own.ports.close):
            outcome, result = "ok", runner(own, job.runner, job.prompt)
    except TaiError as error:
        outcome, result = "error", str(error)
    note_schedule_result(store, job, outcome, result)


def scheduler_tick(store: Store, runner: Runner = default_runner) -> list[str]:
    """Runs each due job that nobody else is running, one after another, and returns their names.

    A job that cannot be locked or recorded holds up no other: the first such failure is raised at the end.
    """
    ran: list[str] = []
    failures: list[TaiError] = []
    now = store.host.clock.now()
    for name in [job.name for job in list_schedules(store) if job.due is not None and job.due <= now]:
        try:
            if _run_if_free(store, name, runner):
                ran.append(name)
        except TaiError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return ran


def _run_if_free(store: Store, name: str, runner: Runner) -> bool:
    with job_lock(store.host, name) as free:
        if not free:
            return False
        if (abandoned := find_schedule(store, name)) and abandoned.runner:
            note_schedule_result(store, abandoned, "lost", "its runner ended before it did")
        if job := claim_schedule(store, name, store.host.ids.new(SCHEDULER_ID)):
            watch_schedule(store, job, runner)
        return job is not None


def run_scheduler_loop(store: Store, interval: float) -> None:
    """Ticks until it is stopped. A failure is shown once for as long as it lasts."""
    shown = ""
    while True:
        try:
            scheduler_tick(store)
            shown = ""
        except TaiError as error:
            if str(error) != shown:
                store.host.ui.note(f"scheduler: {error}")
            shown = str(error)
        store.host.clock.sleep(interval)


def tick_interval(host: Host) -> int:
    return host.setting("TAI_SCHEDULER_INTERVAL", DEFAULT_INTERVAL)


def start_scheduler(host: Host) -> Callable[[], None]:
    """Runs the loop on a thread, and returns what stops it. The chat's --yes does not extend to jobs."""
    interval = tick_interval(host)
    own = replace(stoppable(host), approval=unattended(host, approve_all=False).approval)
    store = Store(own, SCHEDULER_ID)

    def run() -> None:
        with closing(store), suppress(Stopped):
            run_scheduler_loop(store, interval)

    threading.Thread(target=run, name=SCHEDULER_ID, daemon=True).start()
    return own.stop.request
