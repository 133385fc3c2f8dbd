"""Scores of one ranking. grades gives each relevant document a gain of 1 or more, and is not empty.

Sums are of integers, because sum() of floats and the last bit of a logarithm vary between builds.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from standin.vault.search import SCORE_PLACES

__all__ = ["mean_score", "ndcg_at_k", "recall_at_k", "reciprocal_rank"]

Grades = Mapping[str, int]


def recall_at_k(ranking: Sequence[str], grades: Grades, k: int) -> float:
    return round(len(grades.keys() & ranking[:k]) / len(grades), SCORE_PLACES)


def reciprocal_rank(ranking: Sequence[str], grades: Grades, k: int) -> float:
    ranks = (rank for rank, ref in enumerate(ranking[:k], 1) if ref in grades)
    return round(1 / next(ranks, math.inf), SCORE_PLACES)


def ndcg_at_k(ranking: Sequence[str], grades: Grades, k: int) -> float:
    """A document that is listed twice gains once."""
    left = dict(grades)
    found = _dcg(left.pop(ref, 0) for ref in ranking[:k])
    return round(found / _dcg(sorted(grades.values(), reverse=True)[:k]), SCORE_PLACES)


def mean_score(scores: Sequence[float]) -> float:
    """Returns the mean of scores that have six places, with halves going to the even millionth."""
    return round(sum(round(score * 1e6) for score in scores) / len(scores)) / 1e6


def _dcg(gains: Iterable[int]) -> int:
    return sum(gain * round(1e12 / math.log2(rank + 1)) for rank, gain in enumerate(gains, 1))
