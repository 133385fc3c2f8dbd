"""Runs queries whose right answers are known, and scores what search returns."""

from dataclasses import dataclass
from typing import Any

from standin.errors import TaiError
from standin.rag.metrics import mean_score, ndcg_at_k, recall_at_k, reciprocal_rank
from standin.text.jsontext import load_json
from standin.text.query import excerpt
from standin.text.unicode import printable
from standin.vault.search import SEARCH_INDEX, search_vault
from standin.vault.store import Store

__all__ = ["RetrievalEval"]

DEFAULT_K = 10
MAX_K = 100
MAX_GRADE = 100
QUERY_SHOWN = 60


@dataclass(frozen=True)
class QueryScore:
    """How well search did on one query."""

    query: str
    retrieved: list[str]
    missed: list[str]
    recall: float
    mrr: float
    ndcg: float


@dataclass(frozen=True)
class RetrievalEval:
    """The scores over all the queries, for the first k hits of each."""

    k: int
    recall: float
    mrr: float
    ndcg: float
    queries: list[QueryScore]

    @classmethod
    def run(cls, store: Store, questions: str, k: int = DEFAULT_K) -> "RetrievalEval":
        """questions is JSON Lines: {"query": text, "relevant": [ref, ...] or {ref: grade, ...}}."""
        if not 1 <= k <= MAX_K:
            raise TaiError(f"k must be from 1 to {MAX_K}, not {k}")
        SEARCH_INDEX.update(store)
        scores = []
        for number, line in enumerate(questions.removeprefix("\ufeff").split("\n"), 1):
            if line.strip():
                try:
                    scores.append(_score(store, load_json(line), k))
                except TaiError as error:
                    raise TaiError(f"line {number}: {error}") from error
        if not scores:
            raise TaiError("there are no queries")
        return cls(
            k,
            mean_score([score.recall for score in scores]),
            mean_score([score.mrr for score in scores]),
            mean_score([score.ndcg for score in scores]),
            scores,
        )

    def report(self) -> str:
        lines = ["recall    MRR       nDCG      query"]
        for score in self.queries:
            lines.append(_row(score, excerpt(score.query, QUERY_SHOWN)))
            lines += [f"{'':30}  missed {ref}" for ref in score.missed]
        lines.append(_row(self, f"mean of {len(self.queries)} at k = {self.k}"))
        return printable("\n".join(lines) + "\n")


def _row(scores: QueryScore | RetrievalEval, label: str) -> str:
    return f"{scores.recall:.6f}  {scores.mrr:.6f}  {scores.ndcg:.6f}  {label}"


def _score(store: Store, question: Any, k: int) -> QueryScore:
    if not isinstance(question, dict) or not isinstance(question.get("query"), str):
        raise TaiError('it must be an object whose "query" is a string')
    grades = _grades(question.get("relevant"))
    query = store.redact(question["query"])
    ranking = [hit.ref for hit in search_vault(store, query, k)[0]]
    for ref in grades:
        # A misspelt reference would pass for a failure of the search.
        if not ref or not store.query("SELECT 1 FROM search_index_entries WHERE ref = ?", ref):
            raise TaiError(f"the vault has no {ref!r}; write memory:KEY, record:KEY or message:NUMBER")
    return QueryScore(
        query,
        ranking,
        [ref for ref in grades if ref not in ranking],
        recall_at_k(ranking, grades, k),
        reciprocal_rank(ranking, grades, k),
        ndcg_at_k(ranking, grades, k),
    )


def _grades(relevant: Any) -> dict[str, int]:
    if isinstance(relevant, list) and all(isinstance(ref, str) for ref in relevant):
        relevant = dict.fromkeys(relevant, 1)
    if not isinstance(relevant, dict) or not relevant:
        raise TaiError('"relevant" must be a list of references, or an object of grades, and not empty')
    for ref, grade in relevant.items():
        if type(grade) is not int or not 1 <= grade <= MAX_GRADE:
            raise TaiError(f"the grade of {ref!r} must be a whole number from 1 to {MAX_GRADE}")
    return relevant
