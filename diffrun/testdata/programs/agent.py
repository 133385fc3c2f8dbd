"""A console agent. FAULT names the bug that it has as a port."""

import json
import os
import signal
import socket
import sys
import time

FAULT = os.environ.get("FAULT")
TOOLS = {"peek": "path", "poke": "path", "web_search": "query"}
if FAULT == "tools":
    TOOLS = {"peek": "path", "prod": "path"}


def post(messages):
    """A bare HTTP client, which starts faster than urllib. Returns the status, the headers and the body."""
    host, port = os.environ["OPENAI_BASE_URL"].split("/")[2].split(":")
    tools = [{"type": "function", "function": {"name": n, "parameters": schema(p)}} for n, p in TOOLS.items()]
    body = json.dumps({"messages": messages, "tools": tools})
    lines = ["POST /v1/chat/completions HTTP/1.0", f"Content-Length: {len(body)}", f"User-Agent: {FAULT}"]
    if FAULT != "auth":
        lines.append("Authorization: Bearer " + os.environ["OPENAI_API_KEY"])
    with socket.create_connection((host.encode(), int(port))) as server:
        server.sendall("\r\n".join([*lines, "", body]).encode())
        head, _, answer = server.makefile("rb").read().partition(b"\r\n\r\n")
    status, *fields = head.decode().split("\r\n")
    return status[9:12], dict(field.split(": ", 1) for field in fields), answer


def schema(parameter):
    return {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]}


def ask(messages):
    status, headers, answer = post(messages)
    if status == "429":
        time.sleep(0 if FAULT == "retry" else float(headers["Retry-After"]))
        status, headers, answer = post(messages)
    if status != "200":
        sys.exit("model error")
    return json.loads(answer)["choices"][0]["message"]


def save_and_exit(number, frame):
    with open("session.txt", "w") as file:
        file.write("interrupted")
    sys.exit(128 + number)


if FAULT != "signal":
    signal.signal(signal.SIGTERM, save_and_exit)
history = []
for line in sys.argv[1:] or sys.stdin:
    if FAULT == "forget":
        history = []
    history.append({"role": "user", "content": line.strip()})
    while history[-1]["role"] != "assistant":
        history.append(ask(history))
        for call in history[-1].get("tool_calls", []):
            name = call["function"]["name"]
            history.append({"role": "tool", "tool_call_id": call["id"], "content": str(name in TOOLS)})
    print(history[-1]["content"], flush=True)
