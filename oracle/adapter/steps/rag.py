"""{"rag_stats": true} and {"rag_eval": questions, "k": 10} answer with what tai rag prints."""

from typing import Any

from ..world import Scene


def rag_stats(scene: Scene, step: dict[str, Any]) -> str:
    return str(scene.tai.RagStats.collect(scene.agent().store).report())


def rag_eval(scene: Scene, step: dict[str, Any]) -> str:
    options = {"k": step["k"]} if "k" in step else {}
    return str(scene.tai.RetrievalEval.run(scene.agent().store, step["rag_eval"], **options).report())


STEPS = {"rag_stats": rag_stats, "rag_eval": rag_eval}
