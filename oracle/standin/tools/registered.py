"""Offers the repository's registered tools to the model, and runs them."""

from collections.abc import Callable
from datetime import UTC, datetime

from standin.agent.loop import PROMPT_SECTIONS, Agent
from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.text.spill import end_line
from standin.text.truncate import truncate
from standin.toolreg.kpi import ToolRun
from standin.toolreg.registry import RegisteredTool, Registry
from standin.toolreg.repo import DEFAULT_REGISTRY_FILE, load_repo, log_run
from standin.tools.command import Finished, run_command

__all__ = ["REPO_TOOLS_PROMPT"]

REPO_TOOLS_PROMPT = """\
The repository declares these checks. Choose one by what it verifies, and run it with run_check."""

DEFAULT_TIMEOUT = 600
MAX_OFFERS = 100
MAX_OFFER_CHARS = 400

_NOT_STARTED = (126, 127)


def run_registered(
    call: Call, tool: RegisteredTool, tap: Callable[[str, str], None] = lambda stream, text: None
) -> Finished:
    """Runs a tool as shell would, approval included, and logs the run. Raises if it does not start."""
    if defect := tool.defect():
        raise TaiError(f"tool {tool.id!r} is not valid: {defect}")
    timeout = call.host.setting("TAI_TOOL_TIMEOUT", DEFAULT_TIMEOUT)
    done = run_command(call, tool.run, timeout, tap=tap)
    ran, now = done.code not in _NOT_STARTED, call.host.clock.now()
    month = datetime.fromtimestamp(int(now), UTC).strftime("%Y-%m")
    run = ToolRun(tool.id, month, ran, ran and done.code != 0, int((now - done.started) * 1000))
    try:
        log_run(call.host.workspace, run)
    except TaiError as error:
        call.host.ui.note(f"the run is not logged: {error}")
    if not ran:
        reason = f"tool {tool.id!r} is unavailable (exit {done.code})"
        absent = f"\nWithout it: {tool.if_absent}" if tool.if_absent else ""
        raise TaiError(with_repair_hint(reason, tool) + absent)
    return done


def with_repair_hint(text: str, tool: RegisteredTool) -> str:
    return f"{end_line(text)}To repair it: {tool.repair_hint}" if tool.repair_hint else text


def offers(agent: Agent, registry: Registry) -> str:
    """Lists the valid tools by what they verify, and never shows a command."""
    lines = []
    for tool in [tool for tool in registry.tools if not tool.defect()][:MAX_OFFERS]:
        settles = (
            "" if tool.adjudicates is None else f" (settles: {', '.join(tool.adjudicates) or 'nothing'})"
        )
        words = agent.store.redact(f"- {tool.id}{settles}: {tool.verifies}").split()
        lines.append(truncate(" ".join(words), MAX_OFFER_CHARS))
    return "\n".join(lines)


def usable_registry(agent: Agent) -> Registry:
    """Returns the workspace's registry. One that cannot be read is reported, and counts as empty."""
    try:
        return load_repo(agent.host.workspace)
    except TaiError as error:
        agent.host.ui.note(f"no checks are offered: {error}")
        return Registry()


def run_check(call: Call, args: Args) -> str:
    registry = load_repo(call.host.workspace)
    tool = registry.find_by_id(args["id"]) or registry.find_by_verifies(args["id"])
    if not tool:
        known = offers(call.agent, registry) or "none"
        raise TaiError(f"no check is named {args['id']!r}; {DEFAULT_REGISTRY_FILE} declares:\n{known}")
    done = run_registered(call, tool)
    return with_repair_hint(done.envelope, tool) if done.code else done.envelope


def _section(agent: Agent) -> str:
    if listed := offers(agent, usable_registry(agent)):
        agent.loaded.add("run_check")
        return f"{REPO_TOOLS_PROMPT}\n{listed}"
    return ""


PROMPT_SECTIONS["toolreg"] = _section

TOOLS = [
    Tool(
        "run_check",
        "Run a check that the repository declares. Exit code 0 means that what it verifies holds.",
        run_check,
        required={"id": param("string", "Its id, or the exact words of what it verifies.", minLength=1)},
        tags=["checks", "verify"],
    ),
]
