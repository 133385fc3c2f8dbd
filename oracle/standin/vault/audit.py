"""What was done: a row for each tool call."""

from standin.vault.store import Store, define

define(
    "audit",
    "CREATE TABLE IF NOT EXISTS audit (agent TEXT, seq INTEGER, at REAL,"
    " call_id TEXT, tool TEXT, arguments TEXT, outcome TEXT, result TEXT, PRIMARY KEY (agent, seq))",
)


def add_audit(store: Store, call_id: str, tool: str, arguments: str, outcome: str, result: str) -> int:
    return store.append("add_audit", "audit", call_id, tool, arguments, outcome, result)
