"""Storing, listing and deleting secrets, and the hooks that keep a value out of all that follows."""

import json
import re
from contextlib import suppress

from standin.agent.loop import REPLY_HOOKS, Agent
from standin.agent.tool import Args, Call, Tool, param
from standin.data import TOOL_SCHEMAS
from standin.errors import TaiError
from standin.llm.members import string_at
from standin.llm.reply import Reply
from standin.text.jsontext import load_json
from standin.text.redact import MASK_START, MIN_SECRET_CHARS, PROTOCOL_WORDS, mask
from standin.text.unicode import well_formed
from standin.vault.secrets import hide_secret, live_secrets, retire_secret, saved_holding, set_secret
from standin.vault.store import Store

MAX_SECRET_CHARS = 16384
UNNAMED = "_"


def secret_name(given: str) -> str:
    """Returns the name as an environment variable can bear it."""
    if not re.fullmatch("[A-Za-z_][A-Za-z0-9_.-]{0,63}", given):
        raise TaiError("a secret's name is up to 64 ASCII letters, digits and _, and no digit comes first")
    return re.sub("[.-]", "_", given)


def keep_secret(call: Call, name: str, value: str) -> str:
    store = call.agent.store
    check_value(store, name, value)
    if count := saved_holding(store, name, value):
        call.host.approval.require(
            f"hiding the secret {name}, which rewrites {count} of your "
            "memories, records, links, bots and schedules"
        )
    hide_secret(store, name, value)
    call.agent.redact_history()
    if live_secrets(store).get(name, value) != value:
        call.host.approval.require(f"replacing the secret {name}")
    set_secret(store, name, value)
    return f"stored {name}; write ${name} in a shell command to use it"


def store_secret(call: Call, args: Args) -> str:
    return keep_secret(call, secret_name(args["name"]), args["value"])


def list_secrets(call: Call, args: Args) -> str:
    return "\n".join(live_secrets(call.agent.store)) or "[no secrets]"


def delete_secret(call: Call, args: Args) -> str:
    name = secret_name(args["name"])
    if name not in live_secrets(call.agent.store):
        raise TaiError(f"no secret is named {name!r}")
    call.host.approval.require(f"deleting the secret {name}")
    retire_secret(call.agent.store, name)
    return f"deleted {name}"


def check_value(store: Store, name: str, value: str) -> None:
    """Refuses a value that could not be hidden or used. No message repeats it."""
    core = value.strip()
    if len(core) < MIN_SECRET_CHARS or len(value) > MAX_SECRET_CHARS or "\0" in value:
        raise TaiError(f"a secret has {MIN_SECRET_CHARS} to {MAX_SECRET_CHARS} characters, and no NUL")
    if core in PROTOCOL_WORDS or core in json.dumps(TOOL_SCHEMAS):
        raise TaiError("that value is part of every request, so it cannot be hidden")
    if MASK_START in value:
        raise TaiError("that is the mask of a secret, not its value; ask the user for the value")
    for other, hidden in [*store.known_secrets(), (name, value)]:
        if core in mask(other) or hidden.strip() in mask(name):
            raise TaiError("the name of a secret would give a value away; choose another")


def _hide_early(agent: Agent, reply: Reply) -> None:
    """Hides what a reply is about to store before the reply is recorded, even if the call will fail.

    A value that saved rows hold is left to the call, which asks first.
    """
    for request in reply.calls:
        if request.name != "store_secret":
            continue
        try:
            args = load_json(request.arguments)
        except TaiError:
            continue
        names, value = [UNNAMED], well_formed(string_at(args, "value"))
        with suppress(TaiError):
            names.insert(0, secret_name(string_at(args, "name")))
        name = next((name for name in names if _acceptable(agent.store, name, value)), None)
        if name and (agent.host.approval.approve_all or not saved_holding(agent.store, name, value)):
            hide_secret(agent.store, name, value)


def _acceptable(store: Store, name: str, value: str) -> bool:
    try:
        check_value(store, name, value)
    except TaiError:
        return False
    return True


REPLY_HOOKS["secrets"] = _hide_early

_NAME = param("string", "Letters, digits and _, such as API_TOKEN.")
_TAGS = ["secret", "secrets", "password", "token", "credential", "credentials"]

TOOLS = [
    Tool(
        "store_secret",
        "Store a confidential value. From then on you see only a mask, and use it as $NAME in shell.",
        store_secret,
        required={"name": _NAME, "value": param("string", f"At least {MIN_SECRET_CHARS} characters.")},
        tags=[*_TAGS, "key"],
    ),
    Tool("list_secrets", "List the names of the stored secrets.", list_secrets, tags=_TAGS),
    Tool("delete_secret", "Delete a stored secret.", delete_secret, required={"name": _NAME}, tags=_TAGS),
]
