import json

from agent import TOOLS


def conversation(module, request):
    agent = module.Agent()
    answers = [agent.turn(prompt) for prompt in request["turns"]]
    return {"schemas": json.dumps(TOOLS), "messages": agent.messages, "events": {}, "answers": answers}
