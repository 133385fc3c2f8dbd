"""Hands a turn to the bots that its prompt mentions."""

import re

from standin.agent.loop import TURN_WRAPPERS, Agent, Turn
from standin.vault.bots import Bot, all_bots

__all__ = ["find_mentions"]

_MENTION = re.compile(r"(?<![\w@/])@([\w-]+)")


def find_mentions(text: str) -> list[str]:
    """Returns each @name once, in lower case. One inside an address or a path is no mention."""
    return list(dict.fromkeys(name.lower() for name in _MENTION.findall(text)))


def _answer_mentions(agent: Agent, rest: Turn, prompt: str) -> str:
    known = all_bots(agent.store)
    bots = [known[name] for name in find_mentions(prompt) if name in known]
    if not bots:
        return rest(prompt)
    if len(bots) == 1:
        return _answer_as(bots[0], agent, rest, prompt)
    answers = []
    for done, bot in enumerate(bots, 1):
        answers.append(f"@{bot.name}: {_answer_as(bot, agent, rest, prompt)}")
        # It names all who are still to speak, so that a resumed turn reaches them too.
        prompt = " ".join(f"@{later.name}" for later in bots[done:]) + ": your turn to answer."
    return "\n\n".join(answers)


def _answer_as(bot: Bot, agent: Agent, rest: Turn, prompt: str) -> str:
    agent.host.ui.note(f"@{bot.name} answers")
    model = agent.client.model
    agent.persona = f"\n\nIn this turn you are @{bot.name}, and speak for nobody else.\n{bot.instructions}"
    agent.client.model = bot.model or model
    try:
        return rest(prompt)
    finally:
        agent.persona, agent.client.model = "", model


TURN_WRAPPERS["bots"] = _answer_mentions
