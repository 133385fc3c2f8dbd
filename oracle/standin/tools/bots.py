"""The tools that keep bots. standin.agent.mentions lets them answer."""

import re

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.vault.bots import Bot, add_bot, all_bots, remove_bot


def _name(args: Args) -> str:
    name: str = args["name"].removeprefix("@").lower()
    if not re.fullmatch("[a-z][a-z0-9_-]{0,31}", name):
        raise TaiError("a bot's name is a letter and up to 31 more of a-z, 0-9, _ and -")
    return name


def create_bot(call: Call, args: Args) -> str:
    name = _name(args)
    add_bot(call.agent.store, Bot(name, args["instructions"], args.get("model", "")))
    return f"Created @{name}. It answers when the user mentions it."


def list_bots(call: Call, args: Args) -> str:
    lines = [
        f"@{bot.name} ({bot.model or 'default model'}): {bot.instructions}"
        for bot in all_bots(call.agent.store).values()
    ]
    return "\n".join(lines) or "There are no bots."


def delete_bot(call: Call, args: Args) -> str:
    name = _name(args)
    if name not in all_bots(call.agent.store):
        raise TaiError(f"there is no bot @{name}; list_bots shows them")
    call.host.approval.require(f"deleting the bot @{name}")
    remove_bot(call.agent.store, name)
    return f"Deleted @{name}."


_NAME = param("string", "What follows the @.")

TOOLS = [
    Tool(
        "create_bot",
        "Create a bot, which answers in your place when the user mentions its @name.",
        create_bot,
        required={"name": _NAME, "instructions": param("string", "Its role and manner.", minLength=1)},
        optional={"model": param("string", "Its own model, if not yours.")},
        tags=["bot", "persona"],
    ),
    Tool("list_bots", "List the bots with their instructions.", list_bots, tags=["bot", "persona"]),
    Tool("delete_bot", "Delete a bot.", delete_bot, required={"name": _NAME}, tags=["bot", "persona"]),
]
