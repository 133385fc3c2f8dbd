"""The Responses API: its requests, and the events of its replies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from standin.llm.members import count_at, member, objects_at, string_at
from standin.llm.refusal import stream_error
from standin.llm.reply import Message, Reply, ReplyBuilder, ToolCall, arguments_text
from standin.llm.sse import read_events

__all__ = ["read_response"]

PARAGRAPH_BREAK = "\n\n"


def responses_request(
    model: str, messages: Sequence[Message], tools: Sequence[dict[str, Any]], extra: dict[str, Any]
) -> dict[str, Any]:
    """The server is asked to store nothing, so each request holds the whole history."""
    items = [item for message in messages for item in _input_items(message)]
    request: dict[str, Any] = {"model": model, "input": items}
    if tools:
        # Strict mode is this API's default, and would make every argument a required one.
        request["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in tools]
        request["tool_choice"] = "auto"
    request |= {"stream": True, "store": False, "include": ["reasoning.encrypted_content"], **extra}
    _rename_chat_fields(request)
    return request


def _rename_chat_fields(request: dict[str, Any]) -> None:
    """Lets one TAI_EXTRA_BODY serve both APIs, since a server can send a model from one to the other."""
    if request.get("reasoning_effort") is not None:
        given = request.get("reasoning")
        reasoning = given if isinstance(given, dict) else {}
        request["reasoning"] = reasoning | {"effort": request.pop("reasoning_effort")}
    for key in ("max_tokens", "max_completion_tokens"):
        if request.get(key) is not None:
            request["max_output_tokens"] = request.pop(key)


def _input_items(message: Message) -> Iterator[dict[str, Any]]:
    """Only reasoning keeps its id, since the server would look up any other."""
    content, calls = string_at(message, "content"), message.get("tool_calls", [])
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}
        return
    yield from message.get("reasoning_items", [])
    if content or not calls:
        phase = {"phase": message["phase"]} if "phase" in message else {}
        yield {"role": message["role"], "content": content, **phase}
    for call in calls:
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def read_response(pieces: Iterable[bytes], on_text: Callable[[str], None] = lambda text: None) -> Reply:
    """Reads a reply's body, giving on_text the answer as it grows. A call's id may be empty."""
    reader = _ResponseReader(on_text)
    for event in read_events(pieces):
        kind, item = string_at(event.value, "type"), member(event.value, "item")
        if member(event.value, "error") is not None:
            raise stream_error(event.value, event.raw)
        if kind == "error":
            raise stream_error({"error": event.value}, event.raw)
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            reader.add_text(string_at(event.value, "delta"))
        elif kind == "response.output_item.added" and member(item, "type") == "message" and reader.reply.text:
            reader.add_text(PARAGRAPH_BREAK)
        elif kind == "response.output_item.done" and isinstance(item, dict):
            reader.items.append(item)
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            return reader.end(member(event.value, "response"), kind.removeprefix("response."), event.raw)
        elif member(event.value, "object") == "response":  # The reply is whole, not streamed.
            return reader.end(event.value, string_at(event.value, "status"), event.raw)
    return reader.finish(complete=False)


class _ResponseReader(ReplyBuilder):
    def __init__(self, on_text: Callable[[str], None]) -> None:
        super().__init__(on_text)
        self.items: list[dict[str, Any]] = []

    def end(self, response: Any, status: str, raw: str) -> Reply:
        """Takes from the final response whatever the events before it did not give."""
        if member(response, "error") is not None:
            raise stream_error(response, raw)
        texts = [self._add_item(item) for item in self.items or objects_at(response, "output")]
        usage = member(response, "usage")
        self.reply.prompt_tokens = count_at(usage, "input_tokens") or 0
        self.reply.completion_tokens = count_at(usage, "output_tokens") or 0
        self.reply.finish = _finish_reason(response, status)
        if not self.reply.text and not self._held:
            self.add_text(PARAGRAPH_BREAK.join(filter(None, texts)))
        return self.finish(complete=bool(self.reply.finish))

    def _add_item(self, item: dict[str, Any]) -> str:
        """Records an item of the output, and returns its text."""
        kind = item.get("type")
        if kind == "message":
            self.reply.phase = string_at(item, "phase")
            parts = objects_at(item, "content")
            return "".join(string_at(part, "text") or string_at(part, "refusal") for part in parts)
        if kind == "function_call":
            call = ToolCall(string_at(item, "call_id"), string_at(item, "name"), arguments_text(item))
            self.reply.calls.append(call)
        # An item without its encrypted content is only an id, which a server that stores nothing refuses.
        elif kind == "reasoning" and string_at(item, "encrypted_content"):
            self.reply.reasoning_items.append(item)
        return ""


def _finish_reason(response: Any, status: str) -> str:
    """Words a response's status as Chat Completions would. It returns "" for one that has not ended."""
    if status == "incomplete":
        reason = member(member(response, "incomplete_details"), "reason")
        return "content_filter" if reason == "content_filter" else "length"
    return {"completed": "stop", "failed": "error"}.get(status, "")
