"""An agent with one tool. Once that has run, it goes wrong on the channel that FAULT names."""

import http.client
import json
import os
import sqlite3
import sys
import time


class Agent:
    def __init__(self):
        self.fault = os.environ.get("FAULT")
        self.noted = False
        self.messages, self.events = [], []
        self.db = sqlite3.connect(os.path.expanduser("~/agent.db"), isolation_level=None)
        self.db.executescript(
            "create table if not exists audit(tool); create table if not exists notes(text)"
        )

    def wrong(self, channel):
        return self.noted and self.fault == channel

    def schemas(self):
        description = "Takes a note" if self.fault == "schemas" else "Takes a note."
        return json.dumps([{"type": "function", "function": {"name": "note", "description": description}}])

    def note(self, text):
        self.noted = True
        if self.wrong("crash"):
            os._exit(7)
        if self.wrong("timeout"):
            time.sleep(600)
        self.db.execute("insert into notes values (?)", [text + " " * self.wrong("rows")])
        if not self.wrong("audit"):
            self.db.execute("insert into audit values ('note')")
        if not self.wrong("events"):
            self.events.append(["add_note", text])
        with open("notes.txt", "a", newline="") as file:
            file.write(text + ("\r\n" if self.wrong("files") else "\n"))

    def turn(self, prompt):
        self.messages.append({"role": "user", "content": prompt})
        while True:
            body = {
                "model": "m",
                "temperature": 1 if self.wrong("requests") else 1.0,
                "messages": self.messages,
            }
            server = http.client.HTTPConnection(os.environ["OPENAI_BASE_URL"].split("/")[2])
            server.request("POST", "/v1/chat/completions", json.dumps(body))
            message = json.load(server.getresponse())["choices"][0]["message"]
            self.messages.append(message)
            for call in message.get("tool_calls") or []:
                self.note(json.loads(call["function"]["arguments"])["text"])
                self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": "noted"})
            if not message.get("tool_calls"):
                return message["content"] + " " * (self.wrong("result") or self.wrong("stdout"))


if __name__ == "__main__":
    agent = Agent()
    print(agent.turn(sys.argv[1]))
    sys.exit(3 if agent.wrong("exit") else 0)
