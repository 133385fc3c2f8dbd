"""Runs a tool call and turns whatever happens into a result."""

import json
from typing import TYPE_CHECKING

from standin.agent.arguments import check_arguments
from standin.agent.tool import KNOWN_TOOLS, Call
from standin.errors import TaiError
from standin.host.approval import Denied
from standin.llm.reply import ToolCall
from standin.vault.audit import add_audit

if TYPE_CHECKING:
    from standin.agent.loop import Agent


class Tools:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent

    def dispatch(self, request: ToolCall, step: int) -> str:
        """Returns the result for the model, having written the audit row."""
        try:
            outcome, result = "ok", self._run(request, step)
        except Denied as error:
            outcome, result = "denied", f"error: {error}"
        except (TaiError, OSError, json.JSONDecodeError, UnicodeError) as error:
            outcome, result = "error", f"error: {error}"
        add_audit(self._agent.store, request.id, request.name, request.arguments, outcome, result)
        return result

    def _run(self, request: ToolCall, step: int) -> str:
        tool = KNOWN_TOOLS.get(request.name)
        if tool is None:
            raise TaiError(f"unknown tool {request.name!r}")
        args = check_arguments(tool.parameters, request.arguments)
        self._agent.host.ui.note(f"tool: {tool.name}")
        return tool.handler(Call(self._agent, request.id, step), args)
