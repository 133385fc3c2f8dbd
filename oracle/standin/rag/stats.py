"""What there is to retrieve."""

from dataclasses import asdict, dataclass

from standin.vault.graph import list_edges
from standin.vault.notes import list_notes
from standin.vault.search import SCORE_PLACES, SEARCH_INDEX
from standin.vault.store import Store

__all__ = ["RagStats"]

COMMON_TERMS = 5


@dataclass(frozen=True)
class RagStats:
    """Counts of what the vault and its index hold."""

    memories: int
    records: int
    messages: int
    links: int
    tags: int
    untagged: int
    terms: int
    tokens: int
    mean_tokens: float
    common_terms: dict[str, int]  # how many documents have each

    @classmethod
    def collect(cls, store: Store) -> "RagStats":
        SEARCH_INDEX.update(store)
        notes = list_notes(store)
        memories = sum(note.kind == "memory" for note in notes)
        [(messages,)] = store.query("SELECT count(*) FROM search_index_entries WHERE ref LIKE 'message:%'")
        store.query("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, search_index, row)")
        [(terms, tokens)] = store.query("SELECT count(*), coalesce(sum(cnt), 0) FROM temp.terms")
        # FTS5 may cut a term inside a character, so it is read as bytes.
        common = store.query(
            "SELECT CAST(term AS BLOB), doc FROM temp.terms ORDER BY doc DESC, 1 LIMIT ?", COMMON_TERMS
        )
        return cls(
            memories=memories,
            records=len(notes) - memories,
            messages=messages,
            links=len(list_edges(store)),
            tags=len({tag for note in notes for tag in note.tags}),
            untagged=sum(not note.tags for note in notes),
            terms=terms,
            tokens=tokens,
            mean_tokens=round(tokens / max(len(notes) + messages, 1), SCORE_PLACES),
            common_terms={term.decode(errors="replace"): count for term, count in common},
        )

    def report(self) -> str:
        common = ", ".join(f"{term} ({count})" for term, count in self.common_terms.items())
        shown = asdict(self) | {"common_terms": common or "none"}
        return "".join(f"{name:<13}{value}\n" for name, value in shown.items())
