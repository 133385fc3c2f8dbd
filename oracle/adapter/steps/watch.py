"""{"watch": true} gives the host a board, as the first turn. Later it answers with all that was shown."""

from dataclasses import replace
from typing import Any

from ..world import Scene

_shown: list[str] = []  # each conversation has a process of its own


def watch(scene: Scene, step: dict[str, Any]) -> str:
    if scene.host.board is None:
        scene.host = replace(scene.host, board=scene.tai.LaneBoard(_shown.append, _shown.append))
    return "\n".join(_shown)


STEPS = {"watch": watch}
