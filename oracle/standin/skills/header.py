"""SKILL.md: a header in a small part of YAML, then the instructions."""

import json
import re
from dataclasses import dataclass

from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

__all__ = ["format_skill", "parse_skill"]

_FILE = re.compile(r"---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^(name|description):((?:[ \t].*)?(?:\n(?:[ \t].*)?$)*)$", re.MULTILINE)
_BLOCK = re.compile(r"[ \t]*[>|][+-]?[ \t]*\n")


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
    fields = {key: _scalar(value) for key, value in _FIELD.findall(header[1])}
    return Skill(fields.get("name", ""), fields.get("description", ""), text[header.end() :].strip())


def format_skill(name: str, description: str, instructions: str) -> str:
    quoted = json.dumps(_one_line(description), ensure_ascii=False)
    return f"---\nname: {name}\ndescription: {quoted}\n---\n\n{instructions.strip()}\n"


def _scalar(value: str) -> str:
    if block := _BLOCK.match(value):
        return _one_line(value[block.end() :])
    value = _one_line(value)
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    if value.startswith('"'):
        try:
            return _one_line(well_formed(load_json(value)))
        except BadJSON:
            pass
    return value


def _one_line(text: str) -> str:
    return " ".join(text.split())
