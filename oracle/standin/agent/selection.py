"""Chooses the tools whose schemas are sent, since all of them would crowd a small model's context."""

import re
from collections.abc import Collection
from functools import lru_cache

from standin.data import CORE_TOOLS, LAZY_NAME_STOP, TOOL_SCHEMAS, TOOL_TAGS

__all__ = ["CATALOG_PROMPT", "select_tools", "tool_catalog"]

CATALOG_PROMPT = "There are more tools. To get the schema of one that you lack, call load_tools."


def select_tools(prompt: str) -> list[str]:
    """Names the core tools, and those whose tag, name or a telling word of whose name is in the prompt."""
    said = _phrase(prompt)
    names = (schema["function"]["name"] for schema in TOOL_SCHEMAS)
    return [name for name in names if name in CORE_TOOLS or any(_phrase(cue) in said for cue in _cues(name))]


def tool_catalog(loaded: Collection[str] = ()) -> str:
    """Gives a line to each tool that is neither core nor loaded: its name and its first sentence."""
    return "\n".join(
        f"- {function['name']}: {function['description'].partition('. ')[0].removesuffix('.')}"
        for function in (schema["function"] for schema in TOOL_SCHEMAS)
        if function["name"] not in CORE_TOOLS and function["name"] not in loaded
    )


def _cues(name: str) -> list[str]:
    return [name, *TOOL_TAGS[name], *(word for word in name.split("_") if word not in LAZY_NAME_STOP)]


@lru_cache(maxsize=1024)
def _phrase(text: str) -> str:
    """Returns the words in lower case, with no plural s and a space on each side of each."""
    words = re.findall("[a-z0-9]+", text.lower())
    return f" {' '.join(word.removesuffix('s') if len(word) > 3 else word for word in words)} "
