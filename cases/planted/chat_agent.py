"""A small agent for chat completions, with notes and a log. BUGS is as in messages_agent.py."""

import json
import os
import socket
import sys
from typing import Any

BUGS: list[str] = []

PARAMETERS = {
    "note": {"text": "string"},
    "words": {"text": "string"},
    "halve": {"number": "integer"},
    "lines": {"path": "string"},
    "quote": {"text": "string"},
}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "parameters": {
                "type": "object",
                "properties": {key: {"type": kind} for key, kind in keys.items()},
            },
        },
    }
    for name, keys in PARAMETERS.items()
]


def run(name: str, args: dict[str, Any]) -> str:
    if name == "note":
        with open("notes.txt", "w" if "note-overwrites" in BUGS else "a", encoding="utf-8") as notes:
            notes.write(args["text"] + "\n")
        return "noted"
    if name == "words":
        return str(len(args["text"].split(" " if "split-space" in BUGS else None)))
    if name == "halve":
        number = args["number"] + 0
        return str(-(-number // 2) if "truncates" in BUGS and number < 0 else number // 2)
    if name == "lines":
        with open(args["path"], encoding="latin-1") as file:
            text = file.read()
        return str(len(text.split("\n") if "last-line" in BUGS else text.splitlines()))
    if name == "quote":
        return json.dumps(args["text"] + "", ensure_ascii="raw-json" not in BUGS)
    return "unknown tool"


def answer(call: dict[str, Any]) -> dict[str, str]:
    name = call["function"]["name"]
    try:
        content = run(name, json.loads(call["function"]["arguments"]))
    except json.JSONDecodeError:
        content = (
            "Error: invalid character" if "json-wording" in BUGS else "Error: the arguments are not JSON"
        )
    except Exception:
        content = "Error: bad arguments"
    with open("calls.log", "a", encoding="utf-8") as log:
        log.write(
            f"{name}\t{'done' if 'log-ignores-errors' in BUGS or content[:5] != 'Error' else 'failed'}\n"
        )
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def ask(messages: list[dict[str, Any]]) -> Any:
    temperature = {} if "omits-zero" in BUGS else {"temperature": 0}
    body = json.dumps({"model": "m", "messages": messages, "tools": TOOLS} | temperature).encode()
    port = int(os.environ["OPENAI_BASE_URL"].rsplit(":", 1)[1].split("/")[0])
    try:
        with socket.create_connection(("127.0.0.1", port)) as server:
            server.sendall(
                b"POST /v1/chat/completions HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % len(body) + body
            )
            return json.loads(server.makefile("rb").read().split(b"\r\n\r\n", 1)[1])["choices"][0]["message"]
    except Exception:
        print("the model failed")
        sys.exit(3)


system = "You keep notes.\nBe " + ("short." if "system-prompt" in BUGS else "brief.")
history: list[dict[str, Any]] = [
    {"role": "system", "content": system},
    {"role": "user", "content": sys.argv[1]},
]
while (reply := ask(history)).get("tool_calls"):
    history += [reply, *map(answer, reply["tool_calls"])]
print(reply.get("content") or "", end="" if "no-newline" in BUGS else "\n")
