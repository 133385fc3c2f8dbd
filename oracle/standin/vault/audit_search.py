"""Search over an agent's own tool calls."""

import re
from dataclasses import dataclass

from standin.text.query import fts_query
from standin.vault.index import Document, Index, Source
from standin.vault.store import Store

# In JSON text these would join the word that follows.
_ESCAPE = re.compile(r"\\[\\nrt]")


@dataclass(frozen=True)
class AuditHit:
    """One earlier call, as the audit has it."""

    seq: int
    at: float
    tool: str
    arguments: str
    outcome: str
    result: str  # with a query, the part that best fits it


def _call(seq: int, tool: str, arguments: str, result: str) -> Document:
    return Document(f"audit:{seq}", title=_ESCAPE.sub(" ", arguments), tags=tool, body=result)


_CALLS = Source(
    "audit",
    "seq, tool, arguments, result",
    "agent = (SELECT id FROM me)",
    _call,
    "tool || arguments || result",
)
AUDIT_INDEX = Index("audit_index", (_CALLS,))

# Earlier searches hold every word that they found, so they are listed only when asked for.
_FILTER = (
    " WHERE a.agent = ? AND ? IN (a.tool, iif(a.tool = 'audit_search', NULL, '')) AND ? IN (a.outcome, '')"
    " ORDER BY a.seq DESC LIMIT ?"
)
_COLUMNS = "SELECT a.seq, a.at, a.tool, a.arguments, a.outcome"
_LATEST = f"{_COLUMNS}, a.result FROM audit a{_FILTER}"
_MATCHES = (
    f"{_COLUMNS}, e.id FROM audit_index(?) CROSS JOIN audit_index_entries e ON e.id = audit_index.rowid"
    f" CROSS JOIN audit a ON a.agent = e.agent AND a.seq = e.seq{_FILTER}"
)


def search_audit(store: Store, query: str, tool: str, outcome: str, limit: int) -> tuple[list[AuditHit], int]:
    """Returns the latest calls that have every word of the query, and how many calls are unindexed.

    An empty filter lets all through.
    """
    filters = (store.agent_id, tool, outcome, limit)
    if not query:
        return [AuditHit(*row) for row in store.query(_LATEST, *filters)], 0
    match = fts_query(store.redact(query), "AND")
    unindexed = AUDIT_INDEX.update(store, match)
    hits = [
        AuditHit(seq, at, name, arguments, ended, AUDIT_INDEX.snippet(store, match, entry))
        for seq, at, name, arguments, ended, entry in store.query(_MATCHES, match, *filters)
    ]
    return hits, unindexed
