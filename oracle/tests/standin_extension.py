"""A tool family that test_standin_hooks.py drops into a copy of the stand-in."""

import json
from types import SimpleNamespace

from standin.agent.loop import TURN_WRAPPERS, Agent
from standin.agent.tool import Tool, param
from standin.cli.main import COMMANDS, Command
from standin.host.ports import Port
from standin.llm.reply import ToolCall
from standin.vault.store import REDACTORS, define

PORT = Port("demo", lambda host: SimpleNamespace(close=lambda: print("closed")))


def jot(call, args):
    PORT.of(call.host)
    call.agent.store.append("jot", "jottings", args["text"])
    return str(call.agent.store.query("SELECT seq, text FROM jottings"))


def jot_instead(agent, rest, prompt):
    return agent.tools.dispatch(ToolCall("a", "jot", json.dumps({"text": prompt})), 1)


def demo(host, output, words):
    print(Agent(host).turn(words[0]))
    return 0


define("demo", "CREATE TABLE IF NOT EXISTS jottings (agent, seq, at, text)")
TOOLS = [Tool("jot", "Jot.", jot, required={"text": param("string", "Text.")})]
REDACTORS["demo"] = lambda store, text: text.replace("xyzzy", "***")
TURN_WRAPPERS["demo"] = jot_instead
COMMANDS["demo"] = Command("Jots.", demo)
