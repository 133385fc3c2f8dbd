"""What the goal verifier found: a row for each round."""

from typing import Any

from standin.vault.store import Store, define

define(
    "verdicts",
    "CREATE TABLE IF NOT EXISTS verdicts (agent TEXT, seq INTEGER, at REAL,"
    " session INTEGER, goal TEXT, met INTEGER, failures TEXT, PRIMARY KEY (agent, seq))",
)


def add_verdict(store: Store, session: int, goal: str, met: bool, failures: list[dict[str, Any]]) -> int:
    return store.append("add_verdict", "verdicts", session, goal, int(met), failures)
