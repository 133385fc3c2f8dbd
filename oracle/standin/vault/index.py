"""FTS5 indexes, made by the first search and brought up to date by each.

Beside an index NAME, the table NAME_entries says which row each document came from. Triggers keep the two
true: deleting a row removes its document, and updating one, which is how a secret is redacted from earlier
rows, empties the index, so that no word of the old text stays in it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from standin.vault.store import Store, Transaction

# Rows indexed in one transaction, so that a long backlog does not keep other writers out.
BATCH = 200


@dataclass(frozen=True)
class Document:
    """ref and label are shown, and the rest is searched. Without a ref the row is passed over."""

    ref: str = ""
    label: str = ""
    title: str = ""
    tags: str = ""
    body: str = ""


@dataclass(frozen=True)
class Source:
    """A table whose rows become documents."""

    table: str
    columns: str
    ready: str  # SQL: whether the agent (SELECT id FROM me) indexes a row
    document: Callable[..., Document]  # takes the columns


@dataclass(frozen=True)
class Index:
    """One FTS5 table, and the tables that feed it."""

    name: str
    sources: tuple[Source, ...]

    def update(self, store: Store) -> None:
        if not store.query("SELECT 1 FROM sqlite_schema WHERE name = ?", self.name):
            store.change("create_index", [self.name], self._create)
        for source in self.sources:
            keys = store.query(self._pending(source, "agent, seq") + " ORDER BY agent, seq", store.agent_id)
            for start in range(0, len(keys), BATCH):
                batch = keys[start : start + BATCH]
                store.change("index_rows", [source.table, len(batch)], partial(self._add, source, batch))

    def snippet(self, store: Store, match: str, entry: int) -> str:
        """Returns the part of a document's body that best fits the query."""
        name = self.name
        sql = f"SELECT snippet({name}, 2, '', '', '...', 32) FROM {name}(?) WHERE rowid = ?"
        return "".join(row[0] for row in store.query(sql, match, entry))

    def _pending(self, source: Source, columns: str) -> str:
        """Returns the query for the rows that an agent, its one parameter, has yet to index."""
        return (
            f"WITH me (id) AS (SELECT ?) SELECT {columns} FROM {source.table} t WHERE ({source.ready})"
            f" AND NOT EXISTS (SELECT 1 FROM {self.name}_entries e"
            f" WHERE e.source = '{source.table}' AND e.agent = t.agent AND e.seq = t.seq)"
        )

    def _create(self, transaction: Transaction, _: list[Any]) -> None:
        name = self.name
        transaction.run(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {name}"
            " USING fts5(title, tags, body, tokenize = 'porter unicode61 remove_diacritics 2')"
        )
        transaction.run(
            f"CREATE TABLE IF NOT EXISTS {name}_entries (id INTEGER PRIMARY KEY,"
            " source TEXT, agent TEXT, seq INTEGER, ref TEXT, label TEXT, UNIQUE (source, agent, seq))"
        )
        for source in self.sources:
            table = source.table
            entry = f"FROM {name}_entries WHERE source = '{table}' AND agent = old.agent AND seq = old.seq"
            transaction.run(
                f"CREATE TRIGGER IF NOT EXISTS {name}_{table}_deleted AFTER DELETE ON {table} BEGIN"
                f" DELETE FROM {name} WHERE rowid = (SELECT id {entry}); DELETE {entry}; END"
            )
            transaction.run(
                f"CREATE TRIGGER IF NOT EXISTS {name}_{table}_updated AFTER UPDATE ON {table} BEGIN"
                f" DELETE FROM {name}; DELETE FROM {name}_entries;"
                f" INSERT INTO {name} ({name}) VALUES ('rebuild'); END"
            )

    def _add(self, source: Source, keys: list[Any], transaction: Transaction, _: list[Any]) -> None:
        # Another process may have indexed or deleted a row since its key was listed.
        select = self._pending(source, source.columns) + " AND agent = ? AND seq = ?"
        enter = f"INSERT INTO {self.name}_entries VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"
        insert = f"INSERT INTO {self.name} (rowid, title, tags, body) VALUES (?, ?, ?, ?)"
        for key in keys:
            for row in transaction.run(select, transaction.agent_id, *key):
                document = source.document(*row)
                entry = transaction.run(enter, source.table, *key, document.ref, document.label)[0][0]
                if document.ref:
                    # snippet() would end at a NUL.
                    body = document.body.replace("\0", " ")
                    transaction.run(insert, entry, document.title, document.tags, body)
