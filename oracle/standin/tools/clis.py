"""Tools that hand a task to another agent's command-line program."""

from standin.agent.tool import Args, Call, Tool, param
from standin.clis.muse import muse_run
from standin.clis.output import CliOutput
from standin.clis.programs import PROGRAMS
from standin.clis.run import CliRun, check_identifier, prepare_cli
from standin.errors import TaiError
from standin.tools.capture import spill_result

DEFAULT_MUSE_SESSION = "default"


def cli_run(call: Call, args: Args) -> str:
    session = args.get("session", "")
    check_identifier("session", session)
    out = _approved(call, args["program"], args, session).execute(session)
    return _report(call, out, out.session)


def run_muse(call: Call, args: Args) -> str:
    name = args.get("session") or DEFAULT_MUSE_SESSION
    check_identifier("session", name)
    run = _approved(call, "muse", args, name)
    return _report(call, muse_run(call.agent.store, run, name, args.get("fresh", False)), name)


def _approved(call: Call, name: str, args: Args, session: str) -> CliRun:
    model = args.get("model", "")
    run = prepare_cli(call.host, name, args["prompt"], model, args.get("timeout", 0))
    action = f"asking {name}"
    if model:
        action += f" (model {model})"
    if session:
        action += f" in session {session}"
    call.host.approval.require(f"{action}: {call.agent.store.redact(args['prompt'])!r}")
    return run


def _report(call: Call, out: CliOutput, session: str) -> str:
    result = out.error or out.text or "(no text)"
    if session:
        result += f"\n[session {session}]"
    if out.input_tokens or out.output_tokens:
        result += f"\n[tokens: {out.input_tokens} in, {out.output_tokens} out]"
    result = spill_result(call, result)
    if out.error:
        raise TaiError(result)
    return result


_PROMPT = param("string", "The whole task. It sees nothing of this conversation.")
_OPTIONS = {
    "model": param("string", "One of its models; by default its own choice."),
    "timeout": param("integer", "Seconds until it is killed.", minimum=1, maximum=86400),
}
_BY_ID = [name for name in PROGRAMS if name != "muse"]

TOOLS = [
    Tool(
        "cli_run",
        "Give a task to claude, codex, gemini, opencode or grok. It works in the workspace.",
        cli_run,
        required={"program": param("string", "Which one.", enum=_BY_ID), "prompt": _PROMPT},
        optional={"session": param("string", "The id from an earlier result, to go on there."), **_OPTIONS},
        tags=_BY_ID,
    ),
    Tool(
        "muse_run",
        "Give a task to Muse Code. It works in the workspace, and remembers the session's earlier tasks.",
        run_muse,
        required={"prompt": _PROMPT},
        optional={
            "session": param("string", f"A name of your choice; '{DEFAULT_MUSE_SESSION}' by default."),
            "fresh": param("boolean", "Start the session anew."),
            **_OPTIONS,
        },
        tags=["muse"],
    ),
]
