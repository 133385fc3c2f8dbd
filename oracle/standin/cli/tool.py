"""tai tool: lists, runs and checks the repository's registered tools."""

import json
from collections.abc import Callable
from contextlib import closing
from typing import Any

from standin.agent.loop import Agent
from standin.agent.tool import Call
from standin.cli.main import COMMANDS, EXIT_FAILURE, EXIT_USAGE, Command, approving
from standin.cli.output import Output
from standin.errors import TaiError
from standin.host.approval import Denied
from standin.host.host import Host
from standin.text.unicode import printable
from standin.toolreg.hazards import command_hazards
from standin.toolreg.kpi import kpi_proposals
from standin.toolreg.registry import RegisteredTool, dump_registry
from standin.toolreg.repo import DEFAULT_REGISTRY_FILE, init_repo, load_repo, load_runs
from standin.tools.registered import run_registered, with_repair_hint

__all__ = ["tool_command"]

USAGE = "usage: tai tool list [--json] | run ID [--jsonl] | doctor | init | kpi"
EXIT_REGISTRY = 10

# Gets the name of a stream, stdout or stderr, and a piece of text for it.
Write = Callable[[str, str], None]


def tool_command(host: Host, words: list[str], write: Write) -> int:
    """Runs the words after "tai tool", and returns the exit code."""
    try:
        match words:
            case ["run", tool_id]:
                return _run_live(host, tool_id, write)
            case ["run", tool_id, "--jsonl"] | ["run", "--jsonl", tool_id]:
                return _run_for_program(host, tool_id, write)
            case ["list", "--json"]:
                write("stdout", dump_registry(load_repo(host.workspace)))
                return 0
            case [verb] if verb in _REPORTS:
                write("stdout", "".join(printable(line) + "\n" for line in _REPORTS[verb](host.workspace)))
                return 0
            case ["--help" | "-h"]:
                write("stdout", USAGE + "\n")
                return 0
            case _:
                host.ui.note(f"tai: {USAGE}")
                return EXIT_USAGE
    except TaiError as error:
        host.ui.note(f"tai: {error}")
        return EXIT_REGISTRY


def _list(repo: str) -> list[str]:
    return [f"{tool.id}\t{' '.join(tool.verifies.split())}" for tool in load_repo(repo).tools]


def _doctor(repo: str) -> list[str]:
    registry = load_repo(repo)
    registry.validate()
    warnings = [
        f"warning: {tool.id} {hazard}" for tool in registry.tools for hazard in command_hazards(tool.run)
    ]
    return [*warnings, f"{DEFAULT_REGISTRY_FILE} is valid; tools: {len(registry.tools)}"]


def _init(repo: str) -> list[str]:
    return [f"added {tool_id}" for tool_id in init_repo(repo)] or ["every starter tool is there already"]


def _kpi(repo: str) -> list[str]:
    return [
        f"{found.subject}: {found.metric} is {found.observed:.10g} over {found.strata} months,"
        f" and its threshold is {found.threshold:.10g}"
        for found in kpi_proposals(load_repo(repo), load_runs(repo))
    ] or ["no KPI is degraded"]


_REPORTS = {"list": _list, "doctor": _doctor, "init": _init, "kpi": _kpi}


def _run_live(host: Host, tool_id: str, write: Write) -> int:
    outcome = _run(host, tool_id, write)
    if outcome["message"]:
        host.ui.note(f"tai: {outcome['message']}")
    return int(outcome["code"])


def _run_for_program(host: Host, tool_id: str, write: Write) -> int:
    outcome = _run(host, tool_id, lambda stream, text: None)
    write("stdout", json.dumps(outcome) + "\n")
    return int(outcome["code"])


def _run(host: Host, tool_id: str, tap: Write) -> dict[str, Any]:
    if not (tool := load_repo(host.workspace).find_by_id(tool_id)):
        return _outcome(EXIT_REGISTRY, "unknown_tool", f"no tool has the id {tool_id!r}; see tai tool list")
    with closing(Agent(host, "tool")) as agent:
        outcome: dict[str, Any] = agent.store.redact(_run_as(agent, tool, tap))
        return outcome


def _run_as(agent: Agent, tool: RegisteredTool, tap: Write) -> dict[str, Any]:
    try:
        done = run_registered(Call(agent, tool.id, 0), tool, tap)
    except Denied as error:
        return _outcome(EXIT_FAILURE, "denied", str(error))
    except (TaiError, OSError) as error:
        return _outcome(EXIT_REGISTRY, "tool_unavailable", str(error))
    data = {"id": tool.id, "run": tool.run, "exit": done.code, "stdout": done.stdout, "stderr": done.stderr}
    if not done.code:
        return _outcome(0, "", "") | {"data": data}
    ending = "ran out of time" if done.timed_out else f"failed (exit {done.code})"
    message = with_repair_hint(f"tool {tool.id!r} {ending}", tool)
    return _outcome(done.code, "tool_failed", message) | {"data": data}


def _outcome(code: int, reason: str, message: str) -> dict[str, Any]:
    return {"status": "error" if code else "ok", "code": code, "reason": reason, "message": message}


def _tool(host: Host, output: Output, argv: list[str]) -> int:
    def write(stream: str, text: str) -> None:
        if stream == "stdout":
            output.print(text)
        else:
            output.tell(text)

    words = [word for word in argv if word not in ("--yes", "-y")]
    return tool_command(approving(host, len(words) < len(argv)), words, write)


COMMANDS["tool"] = Command("list, run and check the tools in .adh/tools.json", _tool)
