"""Secrets. A row is never removed, so that a value stays hidden after it is replaced or deleted."""

import json
from typing import Any

from standin.text.veil import Veil, map_strings
from standin.vault.store import Store, Transaction, define

__all__ = ["hide_secret"]

define(
    "secrets",
    "CREATE TABLE IF NOT EXISTS secrets (agent TEXT, seq INTEGER, at REAL,"
    " name TEXT, value TEXT, live INTEGER, PRIMARY KEY (agent, seq))",
)

# Beside messages, these are the columns of free text. The others hold names, ids and paths that find a row.
_SCRUBBED = {
    "audit": ("arguments", "result"),
    "notes": ("key", "title", "body", "tags"),
    "edges": ("subject", "relation", "object"),
    "bots": ("instructions", "model"),
    "schedules": ("prompt",),
    "schedule_runs": ("result",),
    "verdicts": ("goal", "failures"),
}


def live_secrets(store: Store) -> dict[str, str]:
    """Returns the secrets that can be used, in order of name."""
    return dict(store.query("SELECT DISTINCT name, value FROM secrets WHERE live ORDER BY name"))


def hide_secret(store: Store, name: str, value: str) -> None:
    """Hides a value from now on, and in the rows so far. It is not yet usable."""

    def apply(transaction: Transaction, args: list[Any]) -> None:
        transaction.append("secrets", name, value, 0)
        _scrub(transaction, Veil([(name, value)]))

    if not store.query("SELECT 1 FROM secrets WHERE name = ? AND value = ?", name, value):
        store.change("hide_secret", [name], apply)


def set_secret(store: Store, name: str, value: str) -> None:
    hide_secret(store, name, value)
    sql = "UPDATE secrets SET live = (value = ?) WHERE name = ?"
    store.change("set_secret", [name], lambda transaction, args: transaction.run(sql, value, name))


def retire_secret(store: Store, name: str) -> None:
    sql = "UPDATE secrets SET live = 0 WHERE name = ?"
    store.change("retire_secret", [name], lambda transaction, args: transaction.run(sql, name))


def _scrub(transaction: Transaction, veil: Veil) -> None:
    for rowid, body in transaction.run("SELECT rowid, body FROM messages"):
        message = json.loads(body)
        if (clean := json.dumps(map_strings(message, veil.hide))) != json.dumps(message):
            transaction.run("UPDATE messages SET body = ? WHERE rowid = ?", clean, rowid)
    for table, columns in _SCRUBBED.items():
        for column in columns:
            for rowid, text in transaction.run(f"SELECT rowid, {column} FROM {table}"):
                if text and (hidden := veil.hide(text)) != text:
                    transaction.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", hidden, rowid)
