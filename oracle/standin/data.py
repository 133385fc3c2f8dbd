"""The tool tables, which standin.tools fills as it loads each family."""

from typing import Any

TOOL_SCHEMAS: list[dict[str, Any]] = []
TOOL_TAGS: dict[str, list[str]] = {}
CORE_TOOLS: list[str] = []

# Words of tool names that are too common in a prompt to point at any one tool.
LAZY_NAME_STOP = ("add", "call", "create", "delete", "get", "list", "read", "run", "set", "tool", "write")
