"""Assembles the chunks of a streamed reply."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from standin.llm.reply import ChatError, Reply, ToolCall, describe_error, string_at
from standin.llm.sse import read_events
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

__all__ = ["read_reply"]

MAX_COUNT = 2**53


def read_reply(pieces: Iterable[bytes], on_text: Callable[[str], None] = lambda text: None) -> Reply:
    """Reads a reply's body to its end, giving on_text the answer as it grows. A call's id may be empty."""
    assembly = _Assembly(on_text)
    for data, ended in read_events(pieces):
        if data.strip() == "[DONE]":
            assembly.complete = True
            break
        if not data.strip():
            continue
        try:
            chunk = load_json(data)
        except BadJSON as error:
            if ended:
                raise ChatError(
                    f"the stream holds an event that is not JSON: {error}", transient=True
                ) from error
            break
        if isinstance(chunk, dict):
            assembly.add_chunk(chunk, data)
    return assembly.finish()


class _Assembly:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.complete = False
        self._reply = Reply()
        self._on_text = on_text
        self._has_choice = False
        self._held = ""  # a high surrogate, whose other half may be in the next chunk
        self._by_index: dict[int, ToolCall] = {}

    def add_chunk(self, chunk: dict[str, Any], raw: str) -> None:
        if chunk.get("error") is not None:
            message, code = describe_error(chunk, raw)
            raise ChatError(f"the server reported: {message}", transient=True, code=code)
        if isinstance(usage := chunk.get("usage"), dict):
            self._reply.prompt_tokens = _count(usage.get("prompt_tokens")) or 0
            self._reply.completion_tokens = _count(usage.get("completion_tokens")) or 0
        choices = chunk.get("choices")
        if isinstance(choices, list) and choices and isinstance(choices[0], dict):
            self._add_choice(choices[0])

    def _add_choice(self, choice: dict[str, Any]) -> None:
        self._has_choice = True
        if finish := string_at(choice, "finish_reason"):
            self._reply.finish = finish
            self.complete = True
        delta = choice.get("delta")
        if not isinstance(delta, dict):
            delta = choice.get("message")
            if not isinstance(delta, dict):
                return
            self.complete = True
        self._reply.reasoning += string_at(delta, "reasoning_content")
        text = self._held + _text_of(delta)
        self._held = text[-1] if text and "\ud800" <= text[-1] <= "\udbff" else ""
        self._show(text.removesuffix(self._held))
        if isinstance(fragments := delta.get("tool_calls"), list):
            for fragment in fragments:
                if isinstance(fragment, dict):
                    self._add_fragment(fragment)

    def _show(self, text: str) -> None:
        if text := well_formed(text):
            self._reply.text += text
            self._on_text(text)

    def _add_fragment(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function")
        call_id, name = string_at(fragment, "id"), string_at(function, "name")
        call = self._call_for(_count(fragment.get("index")), call_id, name)
        call.id = call.id or call_id
        if name != call.name:
            call.name += name
        arguments = function.get("arguments") if isinstance(function, dict) else None
        if arguments is not None:
            call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        for key, value in fragment.items():
            if key not in ("index", "id", "type", "function") and value is not None:
                call.extra[key] = value

    def _call_for(self, index: int | None, call_id: str, name: str) -> ToolCall:
        """An unseen index opens a call, as does a new id that comes with a name. All else continues one."""
        calls = self._reply.calls
        call = (calls[-1] if calls else None) if index is None else self._by_index.get(index)
        if call is None or (call_id and name and call_id != call.id):
            call = ToolCall()
            calls.append(call)
        if index is not None:
            self._by_index[index] = call
        return call

    def finish(self) -> Reply:
        reply = self._reply
        if not (self.complete and self._has_choice):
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


def _text_of(delta: dict[str, Any]) -> str:
    """Content may be a list of parts, and a model that declines says why in a field of its own."""
    content = delta.get("content")
    parts = content if isinstance(content, list) else []
    texts = [string_at(part, "text") for part in parts if string_at(part, "type") == "text"]
    return "".join([string_at(delta, "content"), *texts, string_at(delta, "refusal")])


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value <= MAX_COUNT else None
