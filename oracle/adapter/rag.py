"""Function suites on a vault that is made for each case."""

from typing import Any

from .vault import new_vault


def rag_stats(tai: Any, notes: list[Any], links: list[Any]) -> Any:
    with new_vault(tai, notes) as store:
        for link in links:
            tai.add_edge(store, tai.Edge(*link))
        return tai.RagStats.collect(store)


def retrieval_eval(tai: Any, notes: list[Any], questions: str, k: int) -> Any:
    with new_vault(tai, notes) as store:
        return _or_message(tai, tai.RetrievalEval.run, store, questions, k)


def search_vault(tai: Any, notes: list[Any], queries: list[str]) -> Any:
    with new_vault(tai, notes) as store:
        return [
            _or_message(tai, lambda words: tai.search_vault(store, words, 5)[:2], query) for query in queries
        ]


def fts_query(tai: Any, text: str, operator: str) -> Any:
    return _or_message(tai, tai.fts_query, text, operator)


def normalize_tags(tai: Any, texts: list[str]) -> Any:
    return _or_message(tai, tai.normalize_tags, texts)


def _or_message(tai: Any, function: Any, *args: Any) -> Any:
    try:
        return function(*args)
    except tai.TaiError as error:
        return str(error)
