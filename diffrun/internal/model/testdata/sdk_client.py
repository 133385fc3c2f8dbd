"""Plays sdk.toml with an official SDK: sdk_client.py URL. Each line of stdin is "API stream" or "API whole".

It answers each line with what the SDK made of the replies, as JSON, in the same terms for every API.
"""

import json
import sys

import anthropic
import openai

URL = sys.argv[1]
OPENAI = openai.OpenAI(base_url=URL + "/v1", api_key="test", max_retries=0)
ANTHROPIC = anthropic.Anthropic(base_url=URL, api_key="test", max_retries=0)


def summary(reasoning, text, calls, cut, usage):
    return {"reasoning": reasoning, "text": text, "calls": calls, "cut": cut, "usage": usage}


def checked(model):
    """The SDKs build their objects without validating them, so a missing field would go unseen."""
    type(model).model_validate(model.to_dict(warnings=False))
    return model


def chat(history, streamed, retries):
    api = OPENAI.with_options(max_retries=retries).chat.completions
    if streamed:
        with api.stream(model="tiny", messages=history, stream_options={"include_usage": True}) as stream:
            for event in stream:
                if event.type == "chunk":
                    checked(event.chunk)
            reply = stream.current_completion_snapshot
    else:
        reply = checked(api.create(model="tiny", messages=history))
    message = reply.choices[0].message
    calls = [[c.id, c.function.name, json.loads(c.function.arguments)] for c in message.tool_calls or []]
    history.append(message.to_dict())
    history += [{"role": "tool", "tool_call_id": c[0], "content": f"result of {c[1]}"} for c in calls]
    cut = reply.choices[0].finish_reason == "length"
    usage = [reply.usage.prompt_tokens, reply.usage.completion_tokens]
    return summary(getattr(message, "reasoning_content", ""), message.content, calls, cut, usage)


def messages(history, streamed, retries):
    api = ANTHROPIC.with_options(max_retries=retries).messages
    if streamed:
        with api.stream(model="tiny", max_tokens=99, messages=history) as stream:
            reply = checked(stream.get_final_message())
    else:
        reply = checked(api.create(model="tiny", max_tokens=99, messages=history))
    calls = [[b.id, b.name, b.input] for b in reply.content if b.type == "tool_use"]
    history.append({"role": "assistant", "content": reply.content})
    results = [{"type": "tool_result", "tool_use_id": c[0], "content": f"result of {c[1]}"} for c in calls]
    history.append({"role": "user", "content": results or "more"})
    reasoning = "".join(b.thinking for b in reply.content if b.type == "thinking" and b.signature)
    text = "".join(b.text for b in reply.content if b.type == "text")
    usage = [reply.usage.input_tokens, reply.usage.output_tokens]
    return summary(reasoning, text, calls, reply.stop_reason == "max_tokens", usage)


class ResponseFailed(Exception):
    pass


def responses(history, streamed, retries):
    api = OPENAI.with_options(max_retries=retries).responses
    if streamed:
        grown = {}
        with api.stream(model="tiny", input=history) as stream:
            for event in stream:
                if hasattr(checked(event), "snapshot"):
                    grown[event.item_id] = event.snapshot
        reply = event.response
        if reply.error:
            raise ResponseFailed(reply.error.message)
        whole = {i.id: i.arguments for i in reply.output if i.type == "function_call"}
        whole |= {i.id: i.content[0].text for i in reply.output if i.type == "message"}
        assert grown == whole, (grown, whole)
    else:
        reply = checked(api.create(model="tiny", input=history))
    calls = [[i.call_id, i.name, json.loads(i.arguments)] for i in reply.output if i.type == "function_call"]
    history += [item.to_dict() for item in reply.output]
    history += [
        {"type": "function_call_output", "call_id": c[0], "output": f"result of {c[1]}"} for c in calls
    ]
    reasoning = "".join(i.summary[0].text for i in reply.output if i.type == "reasoning")
    usage = [reply.usage.input_tokens, reply.usage.output_tokens]
    return summary(reasoning, reply.output_text, calls, reply.status == "incomplete", usage)


def failure(ask, history, streamed):
    try:
        return ask(history, streamed, 0)
    except ResponseFailed as error:
        return str(error)
    except (openai.APIError, anthropic.APIError) as error:
        return error.body.get("error", error.body)["message"]


def play(ask, streamed):
    history = [{"role": "user", "content": "go"}]
    seen = [ask(history, streamed, 1) for _ in range(3)]
    seen += [failure(ask, history, streamed) for _ in range(2)]
    return [*seen, [model.id for model in OPENAI.models.list()]]


for line in sys.stdin:
    name, form = line.split()
    print(
        json.dumps(play({"chat": chat, "messages": messages, "responses": responses}[name], form == "stream"))
    )
    sys.stdout.flush()
