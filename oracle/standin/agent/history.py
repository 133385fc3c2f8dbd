"""Reads a list of messages, and mends what a server would refuse."""

from collections.abc import Sequence

from standin.llm.members import string_at
from standin.llm.reply import Message, ToolCall

__all__ = ["clean_history"]


def calls_of(message: Message) -> list[ToolCall]:
    return [
        ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"])
        for call in message.get("tool_calls", ())
    ]


def result_message(call_id: str, result: str) -> Message:
    return {"role": "tool", "tool_call_id": call_id, "content": result}


def last_prompt(messages: Sequence[Message]) -> Message | None:
    return next((message for message in reversed(messages) if message["role"] == "user"), None)


def pending_calls(messages: Sequence[Message]) -> list[ToolCall]:
    """Returns the calls at the end of a history that have no result yet."""
    answered = set()
    for message in reversed(messages):
        if message["role"] != "tool":
            return [call for call in calls_of(message) if call.id not in answered]
        answered.add(message["tool_call_id"])
    return []


def clean_history(messages: Sequence[Message]) -> list[Message]:
    """Gives each call exactly one result, and drops replies with neither text nor calls."""
    clean: list[Message] = []
    waiting: list[str] = []

    def give_up() -> None:
        clean.extend(result_message(call_id, "error: the result was lost") for call_id in waiting)

    for message in messages:
        if message["role"] != "tool":
            give_up()
            waiting = [call.id for call in calls_of(message)]
            if message["role"] != "assistant" or waiting or string_at(message, "content").strip():
                clean.append(message)
        elif message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
            clean.append(message)
    give_up()
    return clean
