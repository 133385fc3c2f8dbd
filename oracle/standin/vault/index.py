"""FTS5 indexes, made by the first search and brought up to date by each.

Beside an index NAME, the table NAME_entries says which row each document came from. Triggers keep the two
true: deleting a row removes its document, and updating one empties the index, so that no word of the old text
stays in it.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from standin.text.unicode import well_formed
from standin.vault.store import Store, Transaction

BATCH = 200  # rows indexed in one transaction
ROWS_PER_SEARCH = 2000  # of a longer history, so that no search takes long
SCAN_PAGE = 5000

# SQLite keeps no queue: a waiting writer looks every 0.1 s, so a long job must leave it a gap.
BUSY_SECONDS = 0.5
GAP_SECONDS = 0.12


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
    history_text: str = ""  # SQL, for one agent's history: a row's text, to tell if it is worth indexing now


@dataclass(frozen=True)
class Index:
    """One FTS5 table, and the tables that feed it."""

    name: str
    sources: tuple[Source, ...]

    def update(self, store: Store, match: str = "") -> int:
        """Indexes what is new, and returns how many rows are left.

        With a query it takes only a part of a long history, and first the rows that are likely to match.
        """
        if not store.query("SELECT 1 FROM sqlite_schema WHERE name = ?", self.name):
            store.change("create_index", [self.name], self._create)
        left, rested = 0, time.monotonic()
        for source in self.sources:
            if match and source.history_text:
                rowids, pending = self._likeliest(store, source, match)
                left += pending - len(rowids)
            else:
                sql = self._pending(source, "rowid") + " ORDER BY agent, seq"
                rowids = [row[0] for row in store.query(sql, store.agent_id)]
            for start in range(0, len(rowids), BATCH):
                store.host.stop.check()
                if time.monotonic() - rested > BUSY_SECONDS:
                    time.sleep(GAP_SECONDS)
                    rested = time.monotonic()
                batch = rowids[start : start + BATCH]
                store.change("index_rows", [source.table, len(batch)], partial(self._add, source, batch))
        return left

    def _likeliest(self, store: Store, source: Source, match: str) -> tuple[list[int], int]:
        """Returns the rows to index now, and how many are pending. Rare words come first, then new rows."""
        holders: dict[bytes, list[int]] = {needle: [] for needle in _needles(match)}
        pending: list[int] = []
        columns = f"rowid, seq, CAST({source.history_text} AS BLOB)"
        sql, after = self._pending(source, columns) + f" AND seq > ? ORDER BY seq LIMIT {SCAN_PAGE}", 0
        while page := store.query(sql, store.agent_id, after):
            store.host.stop.check()
            for rowid, _, text in page:
                pending.append(rowid)
                lower = (text or b"").lower()
                for needle, rowids in holders.items():
                    if needle in lower:
                        rowids.append(rowid)
            after = page[-1][1]
        chosen: set[int] = set()
        for rowids in [*sorted(holders.values(), key=len), pending]:
            for rowid in reversed(rowids):
                if len(chosen) == ROWS_PER_SEARCH:
                    break
                chosen.add(rowid)
        return [rowid for rowid in pending if rowid in chosen], len(pending)

    def snippet(self, store: Store, match: str, entry: int) -> str:
        """Returns the part of a document's body that best fits the query."""
        name = self.name
        sql = f"SELECT snippet({name}, 2, '', '', '...', 32) FROM {name}(?) WHERE rowid = ?"
        return "".join(row[0] for row in store.query(sql, match, entry))

    def _pending(self, source: Source, columns: str, alias: str = "t") -> str:
        """Returns the query for the rows that an agent, its one parameter, has yet to index."""
        return (
            f"WITH me (id) AS (SELECT ?) SELECT {columns} FROM {source.table} {alias} WHERE ({source.ready})"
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

    def _add(self, source: Source, rowids: list[int], transaction: Transaction, _: list[Any]) -> None:
        # Another process may have indexed or deleted a row since it was listed.
        select = self._pending(source, f"agent, seq, {source.columns}", "t NOT INDEXED")
        select += " AND rowid IN (SELECT value FROM json_each(?)) ORDER BY agent, seq"
        last = transaction.run(f"SELECT coalesce(max(id), 0) FROM {self.name}_entries")[0][0]
        enter = f"INSERT INTO {self.name}_entries VALUES (?, ?, ?, ?, ?, ?)"
        insert = f"INSERT INTO {self.name} (rowid, title, tags, body) VALUES (?, ?, ?, ?)"
        rows = transaction.run(select, transaction.agent_id, rowids)
        for entry, (agent, seq, *columns) in enumerate(rows, last + 1):
            document = source.document(*columns)
            transaction.run(enter, entry, source.table, agent, seq, document.ref, document.label)
            if document.ref:
                body = document.body.replace("\0", " ")  # snippet() would end at a NUL.
                transaction.run(insert, entry, document.title, document.tags, body)

    def drop(self, transaction: Transaction) -> None:
        """Comes before rows are rewritten, because it is much quicker than the trigger."""
        for source in self.sources:
            for event in ("deleted", "updated"):
                transaction.run(f"DROP TRIGGER IF EXISTS {self.name}_{source.table}_{event}")
        for table in (self.name, f"{self.name}_entries"):
            transaction.run(f"DROP TABLE IF EXISTS {table}")


def _needles(match: str) -> list[bytes]:
    """Returns what a row that matches is likely to hold: a query's word or its stem, plain or as JSON."""
    needles = []
    for phrase in match.split('"')[1::2]:
        for word in phrase.split():
            for form in (word, word.lower(), word.upper(), word[:1].upper() + word[1:].lower()):
                for piece in (form, form[: max(3, len(form) - 4)]):
                    needles += [well_formed(piece).encode().lower(), json.dumps(piece)[1:-1].encode().lower()]
    return needles
