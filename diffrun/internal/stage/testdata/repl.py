"""A console agent that listens to its input in the way that its argument names.

It pauses in the middle of each turn, and says "early" if a line has come by then.
"""

import os
import queue
import select
import socket
import sys
import threading
import time

style = sys.argv[1]
lines = queue.Queue()


def read():
    return os.read(0, 4096).decode()


def read_for_ever():
    while line := read():
        lines.put(line)
    lines.put("")


def tick():
    while True:
        time.sleep(0.03)


def next_line(prompt):
    if not lines.empty() or (style != "thread" and select.select([0], [], [], 0)[0]):
        print("early")
    print(prompt, end="", flush=True)
    if style == "thread":
        return lines.get()
    if style == "poll":
        poller = select.poll()
        poller.register(0, select.POLLIN)
        poller.poll()
    return read()


def ask_model():
    host, port = os.environ["OLLAMA_HOST"].removeprefix("http://").split(":")
    body = b'{"messages": [{"role": "user", "content": "x"}]}'
    with socket.create_connection((host.encode(), int(port))) as server:
        head = b"POST /v1/chat/completions HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % len(body)
        server.sendall(head + body)
        return server.makefile("rb").read()


if style in ("thread", "heartbeat"):
    threading.Thread(target=read_for_ever if style == "thread" else tick, daemon=True).start()
while prompt := next_line("> "):
    if b"tool_calls" in ask_model():
        print("answer", next_line("sure? ").strip())
        ask_model()
    time.sleep(0.7 if prompt == "slow\n" else 0)
    print("done", prompt.strip())
