"""Function suites whose reference needs more than one call by name."""

import json
from typing import Any


def tool_schemas(tai: Any) -> str:
    return json.dumps(tai.TOOL_SCHEMAS)


def prompts(tai: Any) -> dict[str, str]:
    names = sorted(name for name in vars(tai) if name.endswith("_PROMPT"))
    names = names or ["SYSTEM_PROMPT"]  # asking for it says that the module has no prompts
    return {name: text for name in names if isinstance(text := getattr(tai, name), str)}


def check_arguments(tai: Any, schema: dict[str, Any], text: str) -> Any:
    """Returns the checked arguments, or the message that the model would get."""
    try:
        return tai.check_arguments(schema, text)
    except tai.TaiError as error:
        return str(error)


def read_reply(tai: Any, body: str, size: int) -> Any:
    return _read_in_pieces(tai, tai.read_reply, body, size)


def read_response(tai: Any, body: str, size: int) -> Any:
    return _read_in_pieces(tai, tai.read_response, body, size)


def _read_in_pieces(tai: Any, read: Any, body: str, size: int) -> Any:
    """Reads a body that arrives size bytes at a time."""
    data = body.encode(errors="surrogatepass")
    shown: list[str] = []
    try:
        reply = read((data[start : start + size] for start in range(0, len(data), size)), shown.append)
    except tai.TaiError as error:
        return {"shown": shown, "error": str(error)}
    usage = [reply.prompt_tokens, reply.completion_tokens]
    return {"shown": shown, "message": reply.message(), "finish": reply.finish, "usage": usage}


def selects(tai: Any, prompt: str, name: str) -> bool:
    """Tells whether a prompt selects one tool, which does not depend on what other tools there are."""
    return name in tai.select_tools(prompt)


def settings(tai: Any, env: dict[str, str]) -> Any:
    """Returns what an environment means to a host and its chat client, or why it is refused."""
    host = tai.Host(workspace="/work", env=env, ui=None, approval=None)
    try:
        client = tai.ChatClient(host, "main")
        return [host.home, client.base_url, client.model]
    except tai.TaiError as error:
        return str(error)
