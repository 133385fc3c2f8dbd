def conversation(module, request):
    agent = module.Agent()
    answers = [agent.turn(prompt) for prompt in request["turns"]]
    if agent.wrong("messages"):
        agent.messages[-1]["seen"] = True
    events = {"main": agent.events}
    return {"schemas": agent.schemas(), "messages": agent.messages, "events": events, "answers": answers}
