"""A small agent for the Messages API. The benchmark lists in BUGS the mistakes that its port is to make."""

import json
import os
import re
import socket
import sys
from typing import Any

BUGS: list[str] = []

PARAMETERS = {
    "read": ["path"],
    "write": ["path", "content"],
    "count": ["pattern", "path"],
    "size": ["path"],
    "shout": ["text"],
    "list": [],
}


def schema(name: str) -> dict[str, Any]:
    properties = {key: {"type": "string"} for key in PARAMETERS[name]}
    description = f"Use {name}" + ("" if "description" in BUGS and name == "size" else ".")
    return {
        "name": name,
        "description": description,
        "input_schema": {"type": "object", "properties": properties},
    }


def read(path: str) -> str:
    with open(path, "rb") as file:
        return file.read().decode(errors="replace")


def run(name: str, args: dict[str, str]) -> str:
    if name == "read":
        text = read(args["path"])
        return text.encode()[:200].decode(errors="replace") if "cut-bytes" in BUGS else text[:200]
    if name == "write":
        content = args["content"].strip() if "write-strips" in BUGS else args["content"]
        data = content.encode()
        with open(args["path"], "wb") as file:
            file.write(data)
        return "written"
    if name == "count":
        pattern = re.escape(args["pattern"]) if "literal-pattern" in BUGS else args["pattern"]
        return str(len(re.findall(pattern, read(args["path"]))))
    if name == "size":
        if "missing-is-zero" in BUGS and not os.path.exists(args["path"]):
            return "0"
        return str(len(read(args["path"])))
    if name == "shout":
        text = args["text"]
        return text.encode(errors="replace").upper().decode() if "ascii-upper" in BUGS else text.upper()
    if name == "list":
        return "\n".join(sorted(os.listdir(), key=len if "list-order" in BUGS else None))
    return "no such tool" if "unknown-tool" in BUGS else f"unknown tool {name}"


def answer(call: dict[str, Any]) -> dict[str, str]:
    try:
        if not all(isinstance(call["input"][key], str) for key in PARAMETERS.get(call["name"], [])):
            raise TypeError
        content = run(call["name"], call["input"])
    except Exception as error:
        content = f"Error: {type(error).__name__}"
    return {"type": "tool_result", "tool_use_id": call["id"], "content": content}


def ask(messages: list[dict[str, Any]]) -> Any:
    request = {"model": "m", "max_tokens": 1024 if "max-tokens" in BUGS else 1000, "messages": messages}
    body = json.dumps(request | {"tools": [schema(name) for name in PARAMETERS]}).encode()
    port = int(os.environ["ANTHROPIC_BASE_URL"].rsplit(":", 1)[1])
    try:
        with socket.create_connection(("127.0.0.1", port)) as server:
            server.sendall(b"POST /v1/messages HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % len(body) + body)
            return json.loads(server.makefile("rb").read().split(b"\r\n\r\n", 1)[1])["content"]
    except Exception:
        print("the model failed")
        sys.exit(0 if "exit-zero" in BUGS else 3)


history: list[dict[str, Any]] = [{"role": "user", "content": sys.argv[1]}]
while calls := [block for block in ask(history) if block["type"] == "tool_use"]:
    history += [
        {"role": "assistant", "content": calls},
        {"role": "user", "content": [answer(c) for c in calls]},
    ]
