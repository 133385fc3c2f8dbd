"""Builds the agent of the tai.py beside it."""

import json
from typing import Any


def conversation(tai: Any, request: dict[str, Any]) -> dict[str, Any]:
    agent = tai.Agent(model="m")
    answers = [agent.ask(turn) for turn in request["turns"]]
    return {"schemas": json.dumps(tai.TOOL_SCHEMAS), "messages": agent.history, "answers": answers}
