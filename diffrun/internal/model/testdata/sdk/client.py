"""Plays script.toml with the official SDKs, which find the server by the environment.

Each line of stdin is "API stream" or "API whole". The answer is what the SDK made of the replies, as JSON,
in the same terms for every API. The line "startup" makes the calls that hold no conversation.
"""

import json
import sys

import anthropic
import ollama
import openai
from google import genai

OPENAI = openai.OpenAI(max_retries=0)
ANTHROPIC = anthropic.Anthropic(max_retries=0)
GEMINI = genai.Client()
OLLAMA = ollama.Client()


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


def gemini(history, streamed, retries):
    history[0] = {"role": "user", "parts": [{"text": "go"}]}
    config = {
        "http_options": {"retry_options": {"attempts": 1 + retries, "initial_delay": 0.001, "jitter": 0.001}}
    }
    if streamed:
        chunks = list(GEMINI.models.generate_content_stream(model="tiny", contents=history, config=config))
    else:
        chunks = [GEMINI.models.generate_content(model="tiny", contents=history, config=config)]
    history += [chunk.candidates[0].content for chunk in chunks]
    parts = [part for chunk in chunks for part in chunk.parts]
    calls = [[c.id, c.name, c.args] for chunk in chunks for c in chunk.function_calls or []]
    results = [
        {"function_response": {"name": c[1], "response": {"output": f"result of {c[1]}"}}} for c in calls
    ]
    history.append({"role": "user", "parts": results or [{"text": "more"}]})
    reasoning = "".join(part.text for part in parts if part.thought)
    text = "".join(part.text or "" for part in parts if not part.thought)
    usage = [chunks[-1].usage_metadata.prompt_token_count, chunks[-1].usage_metadata.candidates_token_count]
    return summary(reasoning, text, calls, chunks[-1].candidates[0].finish_reason == "MAX_TOKENS", usage)


def ollama_chat(history, streamed, retries):
    try:
        reply = OLLAMA.chat("tiny", history, stream=streamed)
        chunks = list(reply) if streamed else [reply]
    except ollama.ResponseError as error:
        if retries and error.status_code == 429:  # This SDK never retries.
            return ollama_chat(history, streamed, retries - 1)
        raise
    history += [chunk.message for chunk in chunks]
    calls = [
        ["", c.function.name, c.function.arguments]
        for chunk in chunks
        for c in chunk.message.tool_calls or []
    ]
    history += [{"role": "tool", "tool_name": c[1], "content": f"result of {c[1]}"} for c in calls]
    reasoning = "".join(chunk.message.thinking or "" for chunk in chunks)
    text = "".join(chunk.message.content for chunk in chunks)
    last = chunks[-1]
    return summary(
        reasoning, text, calls, last.done_reason == "length", [last.prompt_eval_count, last.eval_count]
    )


def failure(ask, history, streamed):
    try:
        return ask(history, streamed, 0)
    except ResponseFailed as error:
        return str(error)
    except (openai.APIError, anthropic.APIError) as error:
        return error.body.get("error", error.body)["message"]
    except genai.errors.APIError as error:
        return error.message
    except ollama.ResponseError as error:
        return error.error


def play(ask, streamed):
    history = [{"role": "user", "content": "go"}]
    seen = [ask(history, streamed, 1) for _ in range(3)]
    return seen + [failure(ask, history, streamed) for _ in range(2)]


def startup():
    said = [{"role": "user", "content": [{"type": "text", "text": "go"}]}]
    vectors = [
        checked(OPENAI.embeddings.create(model="tiny", input="a b", dimensions=2)).data[0].embedding,
        GEMINI.models.embed_content(model="tiny", contents="a b", config={"output_dimensionality": 2})
        .embeddings[0]
        .values,
        OLLAMA.embed("tiny", "a b", dimensions=2).embeddings[0],
    ]
    return {
        "listed": [
            *(checked(model).id for model in OPENAI.models.list()),
            *(checked(model).id for model in ANTHROPIC.models.list()),
            *(model.name for model in GEMINI.models.list()),
            *(model.model for model in OLLAMA.list().models),
        ],
        "described": [
            OPENAI.models.retrieve("tiny").id,
            ANTHROPIC.models.retrieve("tiny").id,
            GEMINI.models.get(model="tiny").name,
            OLLAMA.show("tiny").capabilities[1],
        ],
        "tokens": [
            checked(OPENAI.responses.input_tokens.count(model="tiny", input="go")).input_tokens,
            checked(ANTHROPIC.messages.count_tokens(model="tiny", messages=said)).input_tokens,
            GEMINI.models.count_tokens(model="tiny", contents="go").total_tokens,
        ],
        "vectors": vectors,
        "generated": [
            OLLAMA.generate("tiny").done_reason,
            OLLAMA.generate("tiny", "go").response,
            "|".join(chunk.response for chunk in OLLAMA.generate("tiny", "go", stream=True)),
        ],
    }


APIS = {"chat": chat, "messages": messages, "responses": responses, "gemini": gemini, "ollama": ollama_chat}

for line in sys.stdin:
    name, _, form = line.strip().partition(" ")
    print(json.dumps(startup() if name == "startup" else play(APIS[name], form == "stream")), flush=True)
