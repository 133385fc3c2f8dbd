"""{"tool": [words]} runs "tai tool". Its answer is the exit code and the two streams."""

from typing import Any

from ..world import Scene


def tool(scene: Scene, step: dict[str, Any]) -> str:
    streams = {"stdout": "", "stderr": ""}

    def write(stream: str, text: str) -> None:
        streams[stream] += text

    code = scene.tai.tool_command(scene.host, step["tool"], write)
    return f"exit {code}\n{streams['stdout']}--- stderr ---\n{streams['stderr']}"


STEPS = {"tool": tool}
