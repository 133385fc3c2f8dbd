"""Jobs and their runs as text, for the model and for the user."""

from standin.background.scheduler import schedule_running
from standin.text.schedule import format_time, one_line
from standin.vault.schedules import Schedule, list_schedules, recent_runs, require_schedule
from standin.vault.store import Store

RUNS_SHOWN = 5


def describe_schedules(store: Store) -> str:
    """Both listings redact, since a row may be older than a secret."""
    lines = [f"{_heading(store, job)}: {one_line(store.redact(job.prompt))}" for job in list_schedules(store)]
    return "\n".join([f"It is {format_time(int(store.host.clock.now()))}.", *(lines or ["No schedules."])])


def describe_schedule(store: Store, name: str) -> str:
    job = require_schedule(store, name)
    lines = [_heading(store, job), f"Workspace: {job.workspace}", f"Prompt: {job.prompt}"]
    for at, outcome, result in recent_runs(store, name, RUNS_SHOWN):
        lines.append(f"{format_time(int(at))} {outcome}: {result}")
    return store.redact("\n".join(lines))


def _heading(store: Store, job: Schedule) -> str:
    if job.due is None:
        state = "done"
    elif schedule_running(store.host, job):
        state = "running"
    else:
        state = f"due {format_time(job.due)}"
    return f"{job.name} ({job.timing}{', approved' if job.approved else ''}) {state}"
