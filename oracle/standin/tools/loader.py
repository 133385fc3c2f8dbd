"""Lets the model ask for tools that the prompt did not select."""

from standin.agent.loop import PROMPT_SECTIONS
from standin.agent.selection import CATALOG_PROMPT, tool_catalog
from standin.agent.tool import Args, Call, Tool, param
from standin.data import TOOL_TAGS
from standin.errors import TaiError

PROMPT_SECTIONS["catalog"] = lambda agent: f"{CATALOG_PROMPT}\n{tool_catalog()}"


def load_tools(call: Call, args: Args) -> str:
    found: set[str] = set()
    for wanted in args["names"]:
        tagged = [name for name, tags in TOOL_TAGS.items() if wanted in tags]
        if wanted not in TOOL_TAGS and not tagged:
            raise TaiError(
                f"no tool or tag is named {wanted!r}; not loaded:\n{tool_catalog(call.agent.loaded)}"
            )
        found.update([wanted] if wanted in TOOL_TAGS else tagged)
    if not found:
        raise TaiError("name at least one tool")
    call.agent.loaded |= found
    return f"Loaded: {', '.join(sorted(found))}"


TOOLS = [
    Tool(
        "load_tools",
        "Get the schemas of more tools, from the next step on.",
        load_tools,
        required={"names": param("array", "Names or tags of tools.", items={"type": "string"})},
        core=True,
    ),
]
