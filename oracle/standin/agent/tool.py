"""What a tool family is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from standin.data import CORE_TOOLS, TOOL_SCHEMAS, TOOL_TAGS
from standin.host.host import Host

if TYPE_CHECKING:
    from standin.agent.loop import Agent

# A call's arguments, checked against the tool's schema.
Args = Mapping[str, Any]


@dataclass(frozen=True)
class Call:
    """A handler's view of the world. The agent has the id, the store and the chat client."""

    agent: "Agent"
    id: str
    step: int

    @property
    def host(self) -> Host:
        return self.agent.host


@dataclass(frozen=True)
class Tool:
    """A handler returns the result, or raises a TaiError worded for the model."""

    name: str
    description: str
    handler: Callable[[Call, Args], str]
    required: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    optional: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    tags: Sequence[str] = ()
    core: bool = False

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {**self.required, **self.optional},
            "required": list(self.required),
            "additionalProperties": False,
        }


def param(kind: str, description: str, **keywords: Any) -> dict[str, Any]:
    """Returns the schema of one argument. check_arguments lists the keywords that are enforced."""
    return {"type": kind, "description": description, **keywords}


KNOWN_TOOLS: dict[str, Tool] = {}


def register(tool: Tool) -> None:
    if tool.name in KNOWN_TOOLS:
        raise ValueError(f"two tools are named {tool.name}")
    KNOWN_TOOLS[tool.name] = tool
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    TOOL_SCHEMAS.append({"type": "function", "function": function})
    TOOL_TAGS[tool.name] = list(tool.tags)
    if tool.core:
        CORE_TOOLS.append(tool.name)
