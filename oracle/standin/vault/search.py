"""Ranked search over memories, records and an agent's own earlier messages."""

import json
from dataclasses import dataclass

from standin.text.query import fts_query, utc_minute
from standin.vault.index import Document, Index, Source
from standin.vault.store import Store

__all__ = ["search_vault"]

SCORE_PLACES = 6


@dataclass(frozen=True)
class Hit:
    """One result of a search."""

    kind: str
    key: str
    label: str
    tags: list[str]
    score: float
    snippet: str

    @property
    def ref(self) -> str:
        return f"{self.kind}:{self.key}"


def _note(kind: str, key: str, title: str, body: str, tags: str) -> Document:
    return Document(f"{kind}:{key}", title, f"{key} {title}", tags, body)


def _message(seq: int, at: float, body: str) -> Document:
    message = json.loads(body)
    if message["role"] not in ("user", "assistant") or not message.get("content"):
        return Document()
    return Document(f"message:{seq}", f"{message['role']}, {utc_minute(at)}", body=message["content"])


# The latest prompt and what follows it are left out, or every search would find the request for it.
_EARLIER = (
    "agent = (SELECT id FROM me) AND seq < (SELECT seq FROM messages WHERE agent = (SELECT id FROM me)"
    " AND iif(json_valid(body), json_extract(body, '$.role'), '') = 'user' ORDER BY seq DESC LIMIT 1)"
)

_SPOKEN = """iif(body LIKE '{"role": "tool"%', '', body)"""

SEARCH_INDEX = Index(
    "search_index",
    (
        Source("notes", "kind, key, title, body, tags", "TRUE", _note),
        Source("messages", "seq, at, body", _EARLIER, _message, _SPOKEN),
    ),
)

_MATCHES = (
    "SELECT bm25(search_index, 2, 2, 1), e.ref, e.id, e.label, tags"
    " FROM search_index(?) JOIN search_index_entries e ON e.id = search_index.rowid"
    " WHERE e.source = 'notes' OR e.agent = ?"
)


def search_vault(
    store: Store, query: str, limit: int, kind: str = "", tag: str = ""
) -> tuple[list[Hit], int, int]:
    """Returns the best documents with any word of the query, how many have one, and the rows unindexed."""
    match = fts_query(store.redact(query), "OR")
    unindexed = SEARCH_INDEX.update(store, match)
    # bm25() is negative, and its last bits depend on the build of SQLite.
    ranked = sorted(
        (round(bm25, SCORE_PLACES), ref, entry, label, tags.split())
        for bm25, ref, entry, label, tags in store.query(_MATCHES, match, store.agent_id)
        if ref.startswith(kind) and (not tag or tag in tags.split())
    )
    hits = []
    for bm25, ref, entry, label, tags in ranked[:limit]:
        found, _, key = ref.partition(":")
        hits.append(Hit(found, key, label, tags, abs(bm25), SEARCH_INDEX.snippet(store, match, entry)))
    return hits, len(ranked), unindexed if kind in ("", "message") and not tag else 0
