"""{"advance": seconds} moves the clock. {"restart": true} ends the agent; the next prompt starts one."""

from typing import Any

from ..world import Scene


def advance(scene: Scene, step: dict[str, Any]) -> str:
    scene.world.sleep(step["advance"])
    return ""


def restart(scene: Scene, step: dict[str, Any]) -> str:
    scene.restart()
    return ""


STEPS = {"advance": advance, "restart": restart}
