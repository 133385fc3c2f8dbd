"""Builds an agent in a scripted world, plays the turns, and reports what cannot be seen from outside."""

import json
from contextlib import closing
from typing import Any

from .steps import run_step
from .world import Scene, World


def conversation(tai: Any, request: dict[str, Any]) -> dict[str, Any]:
    world = World(request["clock"], request.get("answers") or [])
    options = request.get("options") or {}
    host = tai.Host(
        workspace=request["workspace"],
        env=request["env"],
        ui=world,
        approval=tai.Approval(world, request["approve"]),
        clock=world,
        ids=world,
        ports=tai.Ports(options.get("unwired", ())),
        observer=world.observe,
    )
    scene = Scene(tai, world, host, options)
    with closing(scene), closing(host.ports):
        answers = [_play(scene, turn) for turn in request["turns"]]
    return {
        "schemas": json.dumps(tai.TOOL_SCHEMAS),
        "messages": scene.messages(),
        "events": dict(sorted(world.events.items())),
        "answers": answers,
        "ui": world.shown,
    }


def _play(scene: Scene, turn: str | dict[str, Any]) -> Any:
    try:
        return scene.agent().turn(turn) if isinstance(turn, str) else run_step(scene, turn)
    except scene.tai.TaiError as error:
        return {"error": str(error)}
