"""A reply, and what the readers of both APIs share in building one."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from standin.llm.members import member
from standin.llm.refusal import ChatError
from standin.text.unicode import well_formed

Message = dict[str, Any]


@dataclass
class ToolCall:
    """A call that the model asks for. Its arguments are not yet parsed."""

    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: dict[str, Any] = field(default_factory=dict)  # the server's own fields, sent back unchanged


@dataclass
class Reply:
    """All that the model sent for one request."""

    text: str = ""
    reasoning: str = ""
    reasoning_details: list[dict[str, Any]] = field(default_factory=list)
    reasoning_items: list[dict[str, Any]] = field(default_factory=list)  # the Responses API's, encrypted
    phase: str = ""  # the Responses API's label for the text, such as "commentary"
    calls: list[ToolCall] = field(default_factory=list)
    finish: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def message(self) -> Message:
        """Returns the assistant message that stands for this reply in later requests."""
        message: Message = {"role": "assistant", "content": self.text or (None if self.calls else "")}
        optional = {
            "reasoning_content": self.reasoning,
            "reasoning_details": self.reasoning_details,
            "reasoning_items": self.reasoning_items,
            "phase": self.phase,
        }
        message |= {key: value for key, value in optional.items() if value}
        if self.calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                    **call.extra,
                }
                for call in self.calls
            ]
        return message


class ReplyBuilder:
    """Passes text on as it arrives, and checks the end."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.reply = Reply()
        self._on_text = on_text
        self._held = ""  # a high surrogate, whose other half may be in the next piece

    def add_text(self, piece: str) -> None:
        text = self._held + piece
        self._held = text[-1] if text and "\ud800" <= text[-1] <= "\udbff" else ""
        self._show(text.removesuffix(self._held))

    def _show(self, text: str) -> None:
        if text := well_formed(text):
            self.reply.text += text
            self._on_text(text)

    def finish(self, *, complete: bool) -> Reply:
        reply = self.reply
        if not complete:
            raise ChatError("the stream ended before the reply was complete", transient=True)
        if reply.finish == "error":
            raise ChatError("the server ended the reply with an error", transient=True)
        if reply.calls and reply.finish == "length":
            raise ChatError("the model reached its length limit in a tool call, so nothing was run")
        self._show(self._held)
        reply.reasoning = well_formed(reply.reasoning)
        for call in reply.calls:
            call.id, call.name = well_formed(call.id), well_formed(call.name)
            call.arguments = well_formed(call.arguments) if call.arguments.strip() else "{}"
        return reply


def arguments_text(holder: Any) -> str:
    """Returns a call's arguments, which some servers send as an object, as JSON text."""
    arguments = member(holder, "arguments")
    if arguments is None:
        return ""
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
