"""Builds the agent of the tai.py beside it."""

import json
from typing import Any


def answer(agent: Any, turn: str) -> Any:
    try:
        return agent.ask(turn)
    except OSError as error:
        return {"error": str(error)}


def conversation(tai: Any, request: dict[str, Any]) -> dict[str, Any]:
    agent = tai.Agent(model="m")
    answers = [answer(agent, turn) for turn in request["turns"]]
    return {"schemas": json.dumps(tai.TOOL_SCHEMAS), "messages": agent.history, "answers": answers}
