"""One parser for each program's stdout. None raises: what it does not know, it skips."""

from standin.clis.output import NO_ENDING, CliOutput, Event, count, events, member, string

__all__ = [
    "parse_claude_output",
    "parse_codex_output",
    "parse_gemini_output",
    "parse_grok_output",
    "parse_muse_output",
    "parse_opencode_output",
]


def parse_claude_output(stdout: str) -> CliOutput:
    out = CliOutput()
    for event in events(stdout):
        out.note_session(string(event, "session_id"))
        if string(event, "type") != "result":
            continue
        _take_usage(out, event)
        # An API failure has the subtype "success", so only is_error tells.
        if event.get("is_error") is False:
            out.text, out.error = string(event, "result"), ""
        else:
            errors = event.get("errors")
            listed = [error for error in errors if isinstance(error, str)] if isinstance(errors, list) else []
            subtype = string(event, "subtype")
            out.fail(string(event, "result"), "; ".join(listed), "" if subtype == "success" else subtype)
    return out.finished()


def _take_usage(out: CliOutput, event: Event) -> None:
    usage = event.get("usage")
    out.input_tokens = count(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    out.output_tokens = count(usage, "output_tokens")


def parse_codex_output(stdout: str) -> CliOutput:
    out, ended = CliOutput(), False
    for event in events(stdout):
        match string(event, "type"):
            case "thread.started":
                out.note_session(string(event, "thread_id"))
            case "item.completed" if string(event, "item.type") == "agent_message":
                out.text = string(event, "item.text")
            case "turn.completed":
                out.error, ended = "", True
                out.input_tokens = count(event, "usage.input_tokens")
                out.output_tokens = count(event, "usage.output_tokens")
            case "turn.failed":
                out.fail(string(event, "error.message"))
                ended = True
            case "error" if not ended:  # may be only the notice of a retry
                out.fail(string(event, "message"))
    return out.finished()


def parse_gemini_output(stdout: str) -> CliOutput:
    out, pieces, ended = CliOutput(), [], False
    for event in events(stdout):
        out.note_session(string(event, "session_id"))
        match string(event, "type"):
            case "message" if string(event, "role") == "assistant":
                pieces.append(string(event, "content"))
            case "error" if string(event, "severity") == "error" and not ended:
                out.fail(string(event, "message"))
            case "result":
                out.input_tokens = count(event, "stats.input_tokens")
                out.output_tokens = count(event, "stats.output_tokens")
                if string(event, "status") == "success":
                    out.error = ""
                else:  # with no error of its own, the reason is in an earlier event
                    earlier = "" if out.error == NO_ENDING else out.error
                    out.fail(string(event, "error.message"), string(event, "error.type"), earlier)
                ended = True
            case "" if isinstance(event.get("error"), dict):
                out.fail(string(event, "error.message"), string(event, "error.type"))
            case "" if isinstance(event.get("response"), str):
                pieces, out.error = [event["response"]], ""
                models = member(event, "stats.models")
                each = models.values() if isinstance(models, dict) else ()
                out.input_tokens = sum(count(model, "tokens.prompt") for model in each)
                out.output_tokens = sum(count(model, "tokens.candidates") for model in each)
    out.text = "".join(pieces)
    return out.finished()


def parse_opencode_output(stdout: str) -> CliOutput:
    """There is no closing event: a run is whole if it has text, no error, and does not end on a tool call."""
    out, message, reason, failed = CliOutput(), "", "", False
    blocks: list[str] = []
    for event in events(stdout):
        out.note_session(string(event, "sessionID"))
        part = event.get("part")
        match string(event, "type"):
            case "text":
                if string(part, "messageID") != message:
                    message, blocks = string(part, "messageID"), []
                blocks.append(string(part, "text"))
            case "step_finish":
                reason = string(part, "reason")
                out.input_tokens += count(part, "tokens.input", "tokens.cache.read", "tokens.cache.write")
                out.output_tokens += count(part, "tokens.output")
            case "error":
                out.fail(string(event, "error.data.message"), string(event, "error.name"))
                failed = True
    out.text = "\n\n".join(filter(None, blocks))
    if not failed and reason == "tool-calls":
        out.fail("it stopped at a tool call, which may have been refused")
    elif not failed:
        out.error = "" if out.text else "its output has no text"
    return out.finished()


def parse_grok_output(stdout: str) -> CliOutput:
    out, pieces = CliOutput(), []
    for event in events(stdout):
        out.note_session(string(event, "sessionId"))
        match string(event, "type"):
            case "text":
                pieces.append(string(event, "data"))
            case "error":
                out.fail(string(event, "message"))
            case "end":
                _end_grok(out, event)
            case "" if "stopReason" in event:
                pieces = [string(event, "text")]
                _end_grok(out, event)
    out.text = "".join(pieces)
    return out.finished()


def _end_grok(out: CliOutput, event: Event) -> None:
    _take_usage(out, event)
    reason = string(event, "stopReason")
    if reason in ("end_turn", "EndTurn"):
        out.error = ""
    elif out.error in ("", NO_ENDING):  # an error event says more
        out.fail(reason and f"it stopped early: {reason}")


def parse_muse_output(stdout: str) -> CliOutput:
    out, pieces = CliOutput(), []
    for event in events(stdout):
        if string(event, "stream.kind") == "session":
            out.note_session(string(event, "stream.id"))
        kind = string(event, "payload_type")
        if kind == "run.output.delta":
            pieces.append(string(event, "payload.text"))
        elif kind == "run.terminal.completed":
            out.error = ""
            if whole := string(event, "payload.text"):
                pieces = [whole]
        elif kind.startswith("run.terminal."):
            out.fail(string(event, "payload.reason"), kind.removeprefix("run.terminal."))
    out.text = "".join(pieces)
    return out.finished()
