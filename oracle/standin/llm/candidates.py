"""Which model to ask."""

from collections.abc import Collection, Sequence

__all__ = ["order_candidates"]


def order_candidates(
    preferred: str, fallbacks: Sequence[str], known: Collection[str], resting: Collection[str]
) -> list[str]:
    """Returns each model once: the preferred, the known fallbacks, the others, then the resting."""
    models = [preferred, *sorted(fallbacks, key=lambda model: model not in known)]
    return sorted(dict.fromkeys(models), key=lambda model: model in resting)
