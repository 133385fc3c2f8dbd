"""Secrets. A row is never removed, so that a value stays hidden after it is replaced or deleted."""

import json
from collections.abc import Callable
from typing import Any

from standin.text.redact import Redactor, map_strings
from standin.vault.audit_search import AUDIT_INDEX
from standin.vault.search import SEARCH_INDEX
from standin.vault.store import Store, Transaction, define

__all__ = ["hide_secret"]

define(
    "secrets",
    "CREATE TABLE IF NOT EXISTS secrets (agent TEXT, seq INTEGER, at REAL,"
    " name TEXT, value TEXT, live INTEGER, PRIMARY KEY (agent, seq))",
)

SCAN_PAGE = 1000

# These are the columns of free text. The others hold names, ids and paths that find a row.
_LOGS = {"messages": ("body",), "audit": ("arguments", "result")}  # long, and no row is ever deleted
_RESULTS = {"schedule_runs": ("result",), "verdicts": ("goal", "failures")}
_SAVED = {
    "notes": ("key", "title", "body", "tags"),
    "edges": ("subject", "relation", "object"),
    "bots": ("instructions", "model"),
    "schedules": ("prompt",),
}
_COLUMNS = _LOGS | _RESULTS | _SAVED

Query = Callable[..., list[Any]]


def live_secrets(store: Store) -> dict[str, str]:
    """Returns the secrets that can be used, in order of name."""
    return dict(store.query("SELECT DISTINCT name, value FROM secrets WHERE live ORDER BY name"))


def saved_holding(store: Store, name: str, value: str) -> int:
    """Counts the memories, records, links, bots and schedules that hiding a value would rewrite."""
    redactor = Redactor([(name, value)])
    return sum(len(_scan(store.query, redactor, table, 0)[0]) for table in _SAVED)


def hide_secret(store: Store, name: str, value: str) -> None:
    """Hides a value from now on, and in the rows so far. It is not yet usable."""
    if store.query("SELECT 1 FROM secrets WHERE name = ? AND value = ?", name, value):
        return
    redactor = Redactor([(name, value)])
    # The long tables are read first, so that other processes are not kept waiting.
    early = {table: _scan(store.query, redactor, table, 0) for table in _LOGS}

    def apply(transaction: Transaction, args: list[Any]) -> None:
        transaction.append("secrets", name, value, 0)
        for table in _COLUMNS:
            found, last = early.get(table, ([], 0))
            _rewrite(transaction, redactor, table, found + _scan(transaction.run, redactor, table, last)[0])

    store.change("hide_secret", [name], apply)


def set_secret(store: Store, name: str, value: str) -> None:
    hide_secret(store, name, value)
    sql = "UPDATE secrets SET live = (value = ?) WHERE name = ?"
    store.change("set_secret", [name], lambda transaction, args: transaction.run(sql, value, name))


def retire_secret(store: Store, name: str) -> None:
    sql = "UPDATE secrets SET live = 0 WHERE name = ?"
    store.change("retire_secret", [name], lambda transaction, args: transaction.run(sql, name))


def _scan(query: Query, redactor: Redactor, table: str, after: int) -> tuple[list[int], int]:
    """Returns the rows after a rowid that hold a value, and the last rowid."""
    found = []
    sql = f"SELECT rowid, {', '.join(_COLUMNS[table])} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
    while page := query(sql, after, SCAN_PAGE):
        found += [rowid for rowid, *texts in page if _hidden(redactor, table, texts) != texts]
        after = page[-1][0]
    return found, after


def _rewrite(transaction: Transaction, redactor: Redactor, table: str, rowids: list[int]) -> None:
    for index in (SEARCH_INDEX, AUDIT_INDEX):
        if rowids and any(source.table == table for source in index.sources):
            index.drop(transaction)
    columns = ", ".join(_COLUMNS[table])
    update = f"UPDATE {table} SET {' = ?, '.join(_COLUMNS[table])} = ? WHERE rowid = ?"
    for rowid in rowids:
        for texts in transaction.run(f"SELECT {columns} FROM {table} WHERE rowid = ?", rowid):
            transaction.run(update, *_hidden(redactor, table, list(texts)), rowid)


def _hidden(redactor: Redactor, table: str, texts: list[str]) -> list[str]:
    if table != "messages":
        return [text and redactor.hide(text) for text in texts]
    message = json.loads(texts[0])
    clean = map_strings(message, redactor.hide)
    return texts if clean == message else [json.dumps(clean)]
