"""A small agent that knows nothing of the harness: agent.py PROMPT."""

import json
import os
import socket
import sys
from typing import Any

LIMIT = 40  # characters of a file that the model sees
TOOLS = {
    "edit_file": ["new", "old", "path"],
    "list_files": [],
    "read_file": ["path"],
    "write_file": ["content", "path"],
}


def schema(name: str) -> dict[str, Any]:
    properties = {key: {"type": "string"} for key in TOOLS[name]}
    parameters = {"type": "object", "properties": properties, "required": TOOLS[name]}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def call(name: str, arguments: str) -> str:
    args = json.loads(arguments)
    if not isinstance(args, dict) or not all(isinstance(args[key], str) for key in TOOLS[name]):
        return "error"
    if name == "list_files":
        return "\n".join(sorted(os.listdir()))
    if name == "write_file":
        return write(args["path"], args["content"], "written")
    with open(args["path"], "rb") as file:
        text = file.read().decode()
    if name == "read_file":
        return text[:LIMIT]
    return write(args["path"], text.replace(args["old"], args["new"], 1), "edited")


def write(path: str, text: str, done: str) -> str:
    with open(path, "wb") as file:
        file.write(text.encode())
    return done


def ask(messages: list[Any]) -> Any:
    request = {"model": "m", "tools": [schema(name) for name in TOOLS], "messages": messages}
    text = json.dumps(request, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    body = text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").encode()
    # The tests start this program hundreds of times, and importing urllib would take most of that time.
    host, port = os.environ["OPENAI_BASE_URL"].split("/")[2].split(":")
    with socket.create_connection((host, int(port))) as server:
        head = b"POST /v1/chat/completions HTTP/1.0\r\nContent-Type: application/json\r\n"
        server.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body) + body)
        response = server.makefile("rb").read()
    return json.loads(response.partition(b"\r\n\r\n")[2])["choices"][0]["message"]


def main() -> int:
    messages: list[Any] = [{"role": "user", "content": sys.argv[1]}]
    while True:
        try:
            reply = ask(messages)
        except (OSError, KeyError, ValueError):
            return 1
        if not reply.get("tool_calls"):
            print(reply["content"] or "")
            return 0
        messages.append({"role": "assistant", "tool_calls": reply["tool_calls"]})
        for asked in reply["tool_calls"]:
            try:
                result = call(asked["function"]["name"], asked["function"]["arguments"])
            except (OSError, KeyError, ValueError):
                result = "error"
            messages.append({"role": "tool", "tool_call_id": asked["id"], "content": result})


sys.exit(main())
