"""An agent with one tool, which appends to notes.txt."""

import http.client
import json
import os
import sys

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = [{"type": "function", "function": {"name": "note", "parameters": TEXT}}]


class Agent:
    line_end = "\n"

    def __init__(self):
        self.messages = []

    def note(self, arguments):
        try:
            line = json.loads(arguments)["text"] + self.line_end
        except (ValueError, KeyError, TypeError):
            return "bad arguments"
        with open("notes.txt", "a", newline="", errors="replace") as file:
            file.write(line)
        return "noted"

    def turn(self, prompt):
        with open("agent.log", "w") as log:
            log.write(str(os.getpid()))
        self.messages.append({"role": "user", "content": prompt})
        while True:
            server = http.client.HTTPConnection(os.environ["OPENAI_BASE_URL"].split("/")[2])
            body = json.dumps({"model": "m", "messages": self.messages, "tools": TOOLS})
            server.request("POST", "/v1/chat/completions", body, {"x-agent": os.environ["AGENT"]})
            response = server.getresponse()
            if response.status == 429:
                continue
            if response.status != 200:
                return f"HTTP {response.status}"
            message = json.load(response)["choices"][0]["message"]
            self.messages.append(message)
            if not message.get("tool_calls"):
                return message["content"]
            for call in message["tool_calls"]:
                result = self.note(call["function"]["arguments"])
                self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})


if __name__ == "__main__":
    with open("settings.txt") as settings:
        print(settings.read(), Agent().turn(sys.argv[1] + sys.stdin.read()))
