"""Steps that kill and resume the main agent, and that reach what a prompt does not."""

from typing import Any

from ..world import Scene


class Killed(BaseException):
    """Unwinds the agent from its observer, past every handler of failures."""


def kill(scene: Scene, step: dict[str, Any]) -> str:
    left = step["kill"]

    def count(agent_id: str) -> None:
        nonlocal left
        if agent_id == "main":
            left -= 1
            if left == 0:
                raise Killed

    scene.world.on_event = count
    try:
        agent = scene.agent()
        return str(agent.turn(step["prompt"]) if "prompt" in step else scene.tai.resume_turn(agent))
    except Killed:
        scene.restart()
        return "killed"
    finally:
        scene.world.on_event = None


def resume(scene: Scene, step: dict[str, Any]) -> str:
    if isinstance(step["resume"], str):
        scene.tai.load_session(scene.agent())
        return str(scene.agent().turn(step["resume"]))
    return str(scene.tai.resume_turn(scene.agent()))


def runner(scene: Scene, step: dict[str, Any]) -> str:
    return str(scene.tai.default_runner(scene.host, "runner", step["runner"]))


def update_models(scene: Scene, step: dict[str, Any]) -> str:
    return str(scene.tai.update_models_command(scene.host))


STEPS = {"kill": kill, "resume": resume, "runner": runner, "update_models": update_models}
