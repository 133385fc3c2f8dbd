"""A small agent whose one tool result holds a quote and an accent, which its requests escape."""

import json
import os
import sys
import urllib.request
from pathlib import Path

messages = [{"role": "user", "content": sys.argv[1]}]
while True:
    body = json.dumps({"messages": messages}).encode()
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as response:
        message = json.load(response)["choices"][0]["message"]
    messages.append(message)
    if not message.get("tool_calls"):
        break
    messages.append(
        {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": 'first "é" second'}
    )
Path("out.txt").write_text("done")
Path("large").write_text("x" * (2 << 20) + "needle")
print(message["content"])
