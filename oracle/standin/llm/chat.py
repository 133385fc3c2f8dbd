"""Chat Completions: its requests, and the chunks of its replies."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from standin.llm.details import Detail, join_details
from standin.llm.members import count_at, member, objects_at, string_at, without
from standin.llm.refusal import stream_error
from standin.llm.reply import Message, Reply, ReplyBuilder, ToolCall, arguments_text
from standin.llm.sse import read_events

__all__ = ["read_reply"]


def chat_request(
    model: str, messages: Sequence[Message], tools: Sequence[dict[str, Any]], extra: dict[str, Any]
) -> dict[str, Any]:
    # Only the Responses API knows these two fields.
    sent = [without(message, "reasoning_items", "phase") for message in messages]
    request: dict[str, Any] = {"model": model, "messages": sent}
    if tools:
        request |= {"tools": tools, "tool_choice": "auto"}
    return request | {"stream": True, "stream_options": {"include_usage": True}, **extra}


def read_reply(pieces: Iterable[bytes], on_text: Callable[[str], None] = lambda text: None) -> Reply:
    """Reads a reply's body to its end, giving on_text the answer as it grows. A call's id may be empty."""
    reader = _ChatReader(on_text)
    for event in read_events(pieces):
        if member(event.value, "error") is not None:
            raise stream_error(event.value, event.raw)
        reader.complete |= event.done
        reader.add_chunk(event.value)
    reader.reply.reasoning_details = join_details(reader.details)
    return reader.finish(complete=reader.complete and reader.has_choice)


class _ChatReader(ReplyBuilder):
    def __init__(self, on_text: Callable[[str], None]) -> None:
        super().__init__(on_text)
        self.complete = False
        self.has_choice = False
        self.details: list[Detail] = []
        self._by_index: dict[int, ToolCall] = {}

    def add_chunk(self, chunk: Any) -> None:
        if isinstance(usage := member(chunk, "usage"), dict):
            self.reply.prompt_tokens = count_at(usage, "prompt_tokens") or 0
            self.reply.completion_tokens = count_at(usage, "completion_tokens") or 0
        choices = member(chunk, "choices")
        if isinstance(choices, list) and choices and isinstance(choices[0], dict):
            self._add_choice(choices[0])

    def _add_choice(self, choice: dict[str, Any]) -> None:
        self.has_choice = True
        if finish := string_at(choice, "finish_reason"):
            self.reply.finish = finish
            self.complete = True
        delta = choice.get("delta")
        if not isinstance(delta, dict):
            delta = choice.get("message")
            self.complete |= isinstance(delta, dict)
        self.reply.reasoning += string_at(delta, "reasoning_content")
        self.details += objects_at(delta, "reasoning_details")
        self.add_text(_delta_text(delta))
        for fragment in objects_at(delta, "tool_calls"):
            self._add_fragment(fragment)

    def _add_fragment(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function")
        call_id, name = string_at(fragment, "id"), string_at(function, "name")
        call = self._call_for(count_at(fragment, "index"), call_id, name)
        call.id = call.id or call_id
        if name != call.name:
            call.name += name
        call.arguments += arguments_text(function)
        for key, value in fragment.items():
            if key not in ("index", "id", "type", "function") and value is not None:
                call.extra[key] = value

    def _call_for(self, index: int | None, call_id: str, name: str) -> ToolCall:
        """An unseen index opens a call, as does a new id that comes with a name. All else continues one."""
        calls = self.reply.calls
        call = (calls[-1] if calls else None) if index is None else self._by_index.get(index)
        if call is None or (call_id and name and call_id != call.id):
            call = ToolCall()
            calls.append(call)
        if index is not None:
            self._by_index[index] = call
        return call


def _delta_text(delta: Any) -> str:
    """Content may be a list of parts, and a model that declines says why in a field of its own."""
    texts = [string_at(part, "text") for part in objects_at(delta, "content") if part.get("type") == "text"]
    return "".join([string_at(delta, "content"), *texts, string_at(delta, "refusal")])
