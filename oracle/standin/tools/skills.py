"""Listing, loading, creating and installing skills."""

import os
import stat
from contextlib import suppress
from itertools import islice

from standin.agent.loop import PROMPT_SECTIONS, Agent
from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.host.ports import Port, PortNotWired
from standin.skills.folder import SKILL_FILE, walk
from standin.skills.header import format_skill
from standin.skills.port import SkillsPort, check_name, read_skill, read_text
from standin.tools.files import read_regular, refuse_placeholders
from standin.tools.paths import full_path
from standin.tools.target import source_label

__all__ = ["SKILLS_PROMPT"]

MAX_DESCRIPTION = 1024
MAX_LISTED_FILES = 100

SKILLS_PORT = Port("skills", SkillsPort)

SKILLS_PROMPT = "You have these skills. When one fits the task, read it with load_skill before you begin."


def list_skills(call: Call, args: Args) -> str:
    return _listing(call.agent, SKILLS_PORT.of(call.host)) or "[no skills]"


def _prompt_section(agent: Agent) -> str:
    try:
        listing = _listing(agent, SKILLS_PORT.of(agent.host))
    except PortNotWired:
        return ""
    return listing and f"{SKILLS_PROMPT}\n{listing}"


PROMPT_SECTIONS["skills"] = _prompt_section


def _listing(agent: Agent, port: SkillsPort) -> str:
    lines = []
    for name, folder in port.folders().items():
        try:
            description = agent.store.redact(read_skill(folder).description)[:MAX_DESCRIPTION]
            lines.append(f"{name}: {description or '[no description]'}")
        except (TaiError, OSError) as error:
            lines.append(f"{name}: [{error}]")
    return "\n".join(lines)


def load_skill(call: Call, args: Args) -> str:
    name, folders = args["name"], SKILLS_PORT.of(call.host).folders()
    if name not in folders:
        raise TaiError(f"no skill {name!r}; known: {', '.join(folders) or 'none'}")
    folder = folders[name]
    if "file" in args:
        return read_text(folder, args["file"])
    text = f"Skill {name}, in {folder}\n\n{read_skill(folder).instructions}"
    files = (path for path, status in walk(folder) if stat.S_ISREG(status.st_mode) and path != SKILL_FILE)
    listed = [os.fsencode(path).decode(errors="replace") for path in islice(files, MAX_LISTED_FILES + 1)]
    if len(listed) > MAX_LISTED_FILES:
        listed[-1] = "[and more]"
    return "\n".join([text, "", "Its other files:", *listed]) if listed else text


def create_skill(call: Call, args: Args) -> str:
    port, name, replace = SKILLS_PORT.of(call.host), args["name"], args.get("replace", False)
    check_name(name)
    call.host.approval.require(f"creating the skill {name!r}{_replacing(replace)}")
    old, text = b"", format_skill(name, args["description"], args["instructions"])
    if folder := port.folders().get(name):
        with suppress(OSError, TaiError):  # What cannot be read has shown no mask.
            old = read_regular(os.path.join(folder, SKILL_FILE))
    refuse_placeholders(call, old, text.encode())
    return f"created {port.create(name, text, replace=replace)}"


def install_skill(call: Call, args: Args) -> str:
    port, replace = SKILLS_PORT.of(call.host), args.get("replace", False)
    source = full_path(call, args["source"])
    os.stat(source)
    label = source_label(call, args["source"], source)
    call.host.approval.require(f"installing a skill from {label}{_replacing(replace)}")
    return f"installed {port.install(source, args.get('name', ''), replace=replace)}"


def _replacing(replace: bool) -> str:
    return ", in place of any of that name" if replace else ""


_NAME = param("string", "The skill's name: small letters, digits, '-' and '_'.", minLength=1)
_REPLACE = param("boolean", "Overwrite an installed skill of this name.")

TOOLS = [
    Tool("list_skills", "List the skills, each with what it is for.", list_skills, tags=["skill"]),
    Tool(
        "load_skill",
        "Read a skill's instructions, or one of its other files.",
        load_skill,
        required={"name": _NAME},
        optional={"file": param("string", "A path within the skill's folder.", minLength=1)},
        tags=["skill"],
    ),
    Tool(
        "create_skill",
        "Save instructions as a skill for later sessions.",
        create_skill,
        required={
            "name": _NAME,
            "description": param("string", "What it does and when to use it.", minLength=1),
            "instructions": param("string", "The instructions, in Markdown.", minLength=1),
        },
        optional={"replace": _REPLACE},
        tags=["skill"],
    ),
    Tool(
        "install_skill",
        "Install a skill from a folder or a zip file that holds a SKILL.md.",
        install_skill,
        required={"source": param("string", "Absolute, or relative to the workspace.", minLength=1)},
        optional={"name": _NAME, "replace": _REPLACE},
        tags=["skill", "zip"],
    ),
]
