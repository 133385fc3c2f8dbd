"""Tools that hand a task to a sub-agent and collect its answer."""

from standin.agent.tool import Args, Call, Tool, param
from standin.background import registry
from standin.errors import TaiError
from standin.text.schedule import one_line
from standin.tools.capture import spill_result

DEFAULT_WAIT = 300
TAGS = ["subagent", "subagents", "delegate", "parallel", "background", "fork"]


def fork(call: Call, args: Args) -> str:
    if not args["task"].strip():
        raise TaiError("the task is blank")
    agent_id = registry.spawn_agent(call.host, call.agent.id, args["task"])
    return f"Started {agent_id}. Poll it before you finish: it is stopped when you exit."


def poll(call: Call, args: Args) -> str:
    agent = registry.poll_agent(call.host, call.agent.id, args["id"], args.get("wait", DEFAULT_WAIT))
    if agent.state == "running":
        return f"{agent.id} is still running."
    if agent.state == "failed":
        raise TaiError(f"{agent.id} failed: {agent.result}")
    return f"{agent.id} finished:\n{spill_result(call, agent.result)}"


def list_agents(call: Call, args: Args) -> str:
    agents = registry.list_agents(call.host, call.agent.id)
    if not agents:
        return "No sub-agents."
    redact = call.agent.store.redact  # before the cut, which could leave half a secret
    lines = [f"{agent.id} {agent.state}: {one_line(redact(agent.task))}" for agent in agents]
    return "\n".join([*lines, f"Running in all: {registry.running_agents(call.host)}"])


def clear_agents(call: Call, args: Args) -> str:
    cleared = registry.clear_agents(call.host, call.agent.id, args.get("stop", False))
    return f"Cleared: {', '.join(f'{agent.id} ({agent.state})' for agent in cleared) or 'none'}"


TOOLS = [
    Tool(
        "fork",
        "Start a sub-agent on a task, and go on working. It has your tools and workspace, not your history.",
        fork,
        required={"task": param("string", "All that it needs to know.")},
        tags=TAGS,
    ),
    Tool(
        "poll",
        "Wait for a sub-agent and get its answer.",
        poll,
        required={"id": param("string", "The id that fork gave.")},
        optional={
            "wait": param(
                "integer", f"Seconds to wait at most; {DEFAULT_WAIT} by default.", minimum=0, maximum=3600
            )
        },
        tags=TAGS,
    ),
    Tool("list_agents", "List your sub-agents and their states.", list_agents, tags=TAGS),
    Tool(
        "clear_agents",
        "Forget your sub-agents that have ended.",
        clear_agents,
        optional={"stop": param("boolean", "Also stop and forget the running ones.")},
        tags=TAGS,
    ),
]
