"""Words what a server sent for the model. Nothing about its shape is taken on trust."""

import json
from typing import Any

from standin.text.unicode import well_formed

__all__ = ["mcp_result_text", "mcp_tool_text"]

MAX_CHARS = 1 << 18


def string(holder: Any, key: str) -> str:
    """Returns holder[key] if holder is an object and that is a string, and otherwise nothing."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return well_formed(value) if isinstance(value, str) else ""


def cut(text: str) -> str:
    if len(text) > MAX_CHARS:
        return f"{text[:MAX_CHARS]}\n[cut at {MAX_CHARS} of {len(text)} characters]"
    return text


def mcp_tool_text(tool: Any) -> str:
    schema = tool.get("inputSchema") if isinstance(tool, dict) else None
    heading = f"{string(tool, 'name')}: {' '.join(string(tool, 'description').split())}"
    return f"{heading.rstrip()}\n  arguments: {_spell(schema)}"


def mcp_result_text(result: dict[str, Any]) -> str:
    content = result.get("content")
    blocks = content if isinstance(content, list) else []
    parts = [_block_text(block) for block in blocks]
    # A server that sends both is meant to say the same in each.
    if result.get("structuredContent") is not None and all(string(b, "type") != "text" for b in blocks):
        parts.append(_spell(result["structuredContent"]))
    return "\n".join(parts) or "[no content]"


def _block_text(block: Any) -> str:
    kind = string(block, "type")
    if kind == "text":
        return string(block, "text")
    if kind == "resource":
        block = block.get("resource")
    label = " ".join(filter(None, [kind or "unknown", string(block, "uri"), string(block, "mimeType")]))
    text = string(block, "text")
    return f"[{label}]\n{text}" if text else f"[{label}]"


def _spell(value: Any) -> str:
    return well_formed(json.dumps(value, ensure_ascii=False))
