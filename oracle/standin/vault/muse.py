"""Muse's own id for each named session of a workspace."""

from standin.vault.store import Store, define

define(
    "muse_sessions",
    "CREATE TABLE IF NOT EXISTS muse_sessions (workspace TEXT, name TEXT, id TEXT,"
    " PRIMARY KEY (workspace, name))",
)


def set_muse_session(store: Store, workspace: str, name: str, session: str) -> None:
    store.change(
        "set_muse_session",
        [workspace, name, session],
        lambda transaction, args: transaction.run("REPLACE INTO muse_sessions VALUES (?, ?, ?)", *args),
    )


def muse_session(store: Store, workspace: str, name: str) -> str:
    """Returns the id, or nothing. The key is redacted, as it was when it was stored."""
    key = store.redact([workspace, name])
    rows = store.query("SELECT id FROM muse_sessions WHERE workspace = ? AND name = ?", *key)
    return str(rows[0][0]) if rows else ""
