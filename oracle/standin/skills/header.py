"""SKILL.md: a header in YAML, then the instructions."""

import json
import re
from dataclasses import dataclass

from standin.skills.scalar import yaml_scalar

__all__ = ["format_skill", "parse_skill"]

_FILE = re.compile(r"---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
# A key, and its value with the indented lines, blank lines and comments that follow.
_FIELD = re.compile(
    r"""^["']?(name|description)["']?[ \t]*:((?:[ \t].*)?(?:\n(?:[ \t#].*)?$)*)$""", re.MULTILINE
)


@dataclass(frozen=True)
class Skill:
    """What a SKILL.md holds."""

    name: str
    description: str
    instructions: str


def parse_skill(text: str) -> Skill:
    """Any text is a skill. Without a header it has no name and no description."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    header = _FILE.match(text)
    if not header:
        return Skill("", "", text.strip())
    fields = {key: _one_line(yaml_scalar(value)) for key, value in _FIELD.findall(header[1])}
    return Skill(fields.get("name", ""), fields.get("description", ""), text[header.end() :].strip())


def format_skill(name: str, description: str, instructions: str) -> str:
    quoted = json.dumps(_one_line(description), ensure_ascii=False)
    return f"---\nname: {name}\ndescription: {quoted}\n---\n\n{instructions.strip()}\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())
