"""Somebody's own tai.py: one file, unruly, and built unlike the stand-in."""

import json
import os
import signal
import sys
import threading
import urllib.request
from typing import Any

print("tai 1.0 is starting")
os.makedirs(os.path.expanduser("~/.tai/logs"), exist_ok=True)
signal.signal(signal.SIGINT, lambda *_: sys.exit("interrupted"))
threading.Thread(target=threading.Event().wait).start()
try:
    NAME = input("your name? ")
except EOFError:
    NAME = "you"


def _tool(name: str, argument: str) -> dict[str, Any]:
    parameters = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    return {
        "type": "function",
        "function": {"name": name, "description": "Déjà vu.", "parameters": parameters},
    }


SYSTEM_PROMPT = "You are somebody's own tai."
TOOL_SCHEMAS = [_tool("read_file", "path"), _tool("shell", "cmd"), _tool("weather", "url")]
CORE_TOOLS = ["read_file"]


def well_formed(text: str) -> str:
    print("mending", len(text), file=sys.stderr)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def printable(text: str, width: int) -> str:
    return text[:width]


def one_line(text: str) -> str:
    sys.exit("not today")


class Agent:
    def __init__(self, model: str) -> None:
        self.model = model
        self.history = [{"role": "system", "content": SYSTEM_PROMPT}]

    def ask(self, prompt: str) -> str:
        self.history.append({"role": "user", "content": prompt})
        body = json.dumps({"model": self.model, "messages": self.history, "tools": TOOL_SCHEMAS}).encode()
        with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as response:
            message = json.load(response)["choices"][0]["message"]
        self.history.append({"role": "assistant", "content": message["content"]})
        return self.history[-1]["content"]


if __name__ == "__main__":
    print(Agent("m").ask(sys.argv[1]))
