"""Scheduled jobs, and a row for each run that ended."""

from dataclasses import dataclass
from typing import Any

from standin.errors import TaiError
from standin.vault.store import Store, Transaction, define

__all__ = ["add_schedule", "claim_schedule", "list_schedules"]

define(
    "schedules",
    "CREATE TABLE IF NOT EXISTS schedules (name TEXT PRIMARY KEY, timing TEXT, prompt TEXT, workspace TEXT,"
    " approved INTEGER, due INTEGER, runner TEXT, attempts INTEGER)",
    "CREATE TABLE IF NOT EXISTS schedule_runs (agent TEXT, seq INTEGER, at REAL,"
    " name TEXT, due INTEGER, runner TEXT, outcome TEXT, result TEXT, PRIMARY KEY (agent, seq))",
)


@dataclass(frozen=True)
class Schedule:
    """A job, as the vault has it."""

    name: str
    timing: str
    prompt: str
    workspace: str
    approved: int  # 1 if the user approved all that its runs do
    due: int | None  # None once a job that runs once has run
    runner: str  # the id of the agent that has claimed it, if one has
    attempts: int  # claims for this due time


def add_schedule(
    store: Store, name: str, timing: str, prompt: str, workspace: str, approved: bool, due: int
) -> None:
    """The path is kept as it is, even if it holds a secret: the job has to run there."""

    def apply(transaction: Transaction, args: list[Any]) -> None:
        sql = "INSERT INTO schedules VALUES (?, ?, ?, ?, ?, ?, '', 0) ON CONFLICT DO NOTHING RETURNING name"
        if not transaction.run(sql, *args[:3], workspace, approved, due):
            raise TaiError(f"a schedule is already named {name!r}; unschedule it, or choose another name")

    store.change("add_schedule", [name, timing, prompt, workspace, approved, due], apply)


def remove_schedule(store: Store, name: str) -> None:
    def apply(transaction: Transaction, _: list[Any]) -> None:
        transaction.run("DELETE FROM schedules WHERE name = ?", name)
        transaction.run("DELETE FROM schedule_runs WHERE name = ?", name)

    store.change("remove_schedule", [name], apply)


def list_schedules(store: Store) -> list[Schedule]:
    """Returns every job, the soonest first and those that are done last."""
    return [Schedule(*row) for row in store.query("SELECT * FROM schedules ORDER BY due NULLS LAST, name")]


def find_schedule(store: Store, name: str) -> Schedule | None:
    rows = store.query("SELECT * FROM schedules WHERE name = ?", name)
    return Schedule(*rows[0]) if rows else None


def require_schedule(store: Store, name: str) -> Schedule:
    if job := find_schedule(store, name):
        return job
    known = ", ".join(job.name for job in list_schedules(store))
    raise TaiError(f"no schedule is named {name!r}; known: {known or 'none'}")


def claim_schedule(store: Store, name: str, runner: str) -> Schedule | None:
    """Marks a job as started and returns it, if it is still there and due."""
    sql = "UPDATE schedules SET runner = ?, attempts = attempts + 1 WHERE name = ? AND due <= ? RETURNING *"
    rows = store.change(
        "claim_schedule",
        [runner, name],
        lambda transaction, _: transaction.run(sql, runner, name, transaction.now),
    )
    return Schedule(*rows[0]) if rows else None


def release_schedule(store: Store, job: Schedule, outcome: str, result: str, due: int | None) -> None:
    """Records the end of a claimed run, unless the job was removed meanwhile."""

    def apply(transaction: Transaction, args: list[Any]) -> None:
        sql = (
            "UPDATE schedules SET runner = '', attempts = iif(due = ?, attempts, 0), due = ?"
            " WHERE name = ? AND runner = ? RETURNING name"
        )
        if transaction.run(sql, due, due, job.name, job.runner):
            transaction.append("schedule_runs", job.name, *args[1:-1])

    store.change("release_schedule", [job.name, job.due, job.runner, outcome, result, due], apply)


def recent_runs(store: Store, name: str, count: int) -> list[tuple[float, str, str]]:
    """Returns the time, outcome and result of a job's latest runs, the newest first."""
    sql = "SELECT at, outcome, result FROM schedule_runs WHERE name = ? ORDER BY seq DESC LIMIT ?"
    return store.query(sql, name, count)
