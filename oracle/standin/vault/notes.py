"""Memories and records, which all the agents of a vault share."""

from dataclasses import dataclass
from typing import Any

from standin.errors import TaiError
from standin.text.tags import normalize_tags
from standin.vault.store import Store, Transaction, define

__all__ = ["Note", "save_note"]

# kind and key name one row, but by no constraint: redacting a secret may make two keys equal.
define(
    "notes",
    "CREATE TABLE IF NOT EXISTS notes (agent TEXT, seq INTEGER, at REAL,"
    " kind TEXT, key TEXT, title TEXT, body TEXT, tags TEXT, PRIMARY KEY (agent, seq))",
    "CREATE INDEX IF NOT EXISTS notes_by_key ON notes (kind, key)",
)

_COLUMNS = "kind, key, title, body, tags"


@dataclass(frozen=True)
class Note:
    """A memory or a record, known by its kind and key."""

    kind: str  # memory or record
    key: str
    title: str
    body: str
    tags: list[str]

    @property
    def ref(self) -> str:
        return f"{self.kind}:{self.key}"


def save_note(store: Store, note: Note) -> Note | None:
    """Returns the note that this one replaces."""

    def apply(transaction: Transaction, args: list[Any]) -> Note | None:
        old = _take(transaction, args[0], args[1])
        transaction.append("notes", *args)
        return old

    return store.change("save_note", [note.kind, note.key, note.title, note.body, " ".join(note.tags)], apply)


def delete_note(store: Store, kind: str, key: str) -> Note:
    def apply(transaction: Transaction, args: list[Any]) -> Note:
        return _found(_take(transaction, *args), kind, key)

    return store.change("delete_note", [kind, key], apply)


def retag_note(store: Store, kind: str, key: str, add: list[str], remove: list[str]) -> list[str]:
    """Returns the note's new tags."""

    def apply(transaction: Transaction, args: list[Any]) -> list[str]:
        note = _found(_take(transaction, args[0], args[1]), kind, key)
        tags = normalize_tags(tag for tag in note.tags + args[2] if tag not in args[3])
        transaction.append("notes", note.kind, note.key, note.title, note.body, " ".join(tags))
        return tags

    return store.change("retag_note", [kind, key, add, remove], apply)


def get_note(store: Store, kind: str, key: str) -> Note:
    rows = store.query(f"SELECT {_COLUMNS} FROM notes WHERE kind = ? AND key = ?", kind, key)
    return _found(_note(rows[0]) if rows else None, kind, key)


def list_notes(store: Store, kind: str = "", tag: str = "") -> list[Note]:
    """Returns notes in order of kind and key. An empty filter lets all through."""
    rows = store.query(f"SELECT {_COLUMNS} FROM notes WHERE ? IN ('', kind) ORDER BY kind, key", kind)
    return [note for note in map(_note, rows) if not tag or tag in note.tags]


def _take(transaction: Transaction, kind: str, key: str) -> Note | None:
    """A note is changed by taking it out and appending it, as an UPDATE would empty the search index."""
    rows = transaction.run(f"DELETE FROM notes WHERE kind = ? AND key = ? RETURNING {_COLUMNS}", kind, key)
    return _note(rows[0]) if rows else None


def _found(note: Note | None, kind: str, key: str) -> Note:
    if note is None:
        raise TaiError(f"no {kind} has the key {key!r}")
    return note


def _note(row: Any) -> Note:
    kind, key, title, body, tags = row
    return Note(kind, key, title, body, tags.split())
