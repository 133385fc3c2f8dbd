"""What a request comes to: a reply or a failure."""

from dataclasses import dataclass, field
from typing import Any

from standin.errors import TaiError
from standin.llm.candidates import classify_refusal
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
    calls: list[ToolCall] = field(default_factory=list)
    finish: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def message(self) -> Message:
        """Returns the assistant message that stands for this reply in later requests."""
        message: Message = {"role": "assistant", "content": self.text or (None if self.calls else "")}
        if self.reasoning:
            message["reasoning_content"] = self.reasoning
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


class ChatError(TaiError):
    """A failed request. status and code are the server's, where it gave them."""

    def __init__(
        self, message: str, *, transient: bool = False, status: int = 0, code: str = "", retry_after: str = ""
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self._transient, self._status, self._code = transient, status, code

    @property
    def kind(self) -> str:
        return classify_refusal(self._status, self._code, str(self))

    @property
    def transient(self) -> bool:
        """A refusal of a known kind is not: whatever its status, the same request would meet it again."""
        return self._transient and not self.kind


def describe_error(body: Any, raw: str) -> tuple[str, str]:
    """Returns the message and the code in a server's error body. With no message there, raw serves."""
    error = body.get("error") if isinstance(body, dict) else None
    message = error if isinstance(error, str) else string_at(error, "message")
    return well_formed((message or raw).strip()), string_at(error, "code")


def string_at(holder: Any, key: str) -> str:
    """Returns holder[key] if holder is an object and that is a string, else the empty string."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, str) else ""
