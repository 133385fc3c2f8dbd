"""Which model to ask, and what a refusal calls for."""

import re
from collections.abc import Collection, Sequence

__all__ = ["classify_refusal", "order_candidates"]

_OVERFLOW = re.compile("context (length|size|window)|prompt is too long")
_NO_TOOLS = re.compile(
    "not support (tool|function)|(tools|tool use|(tool|function) calling) (is|are) not (supported|enabled)"
    "|enable-auto-tool-choice"
)


def order_candidates(
    preferred: str, fallbacks: Sequence[str], known: Collection[str], resting: Collection[str]
) -> list[str]:
    """Returns each model once: the preferred, the known fallbacks, the others, then the resting."""
    models = [preferred, *sorted(fallbacks, key=lambda model: model not in known)]
    return sorted(dict.fromkeys(models), key=lambda model: model in resting)


def classify_refusal(status: int, code: str, message: str) -> str:
    """Returns "overflow", "no-tools", "no-model", or "" for a failure with no remedy of its own."""
    message = message.lower()
    if status == 413 or code == "context_length_exceeded" or _OVERFLOW.search(message):
        return "overflow"
    if status == 400 and _NO_TOOLS.search(message):
        return "no-tools"
    if status == 404 or code == "model_not_found":
        return "no-model"
    return ""
