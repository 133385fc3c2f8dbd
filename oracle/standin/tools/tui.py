"""Control of the text user interface that the agent runs under."""

import json
import os

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.terminal.tui import as_text, grr_control_call, grr_control_path
from standin.tools.capture import spill_result

DEFAULT_SECONDS = 10


def tui_control(call: Call, args: Args) -> str:
    path, timeout = grr_control_path(call.host.env), call.host.setting("TAI_TUI_TIMEOUT", DEFAULT_SECONDS)
    if path is None:
        raise TaiError("no TUI is known; the user can set GRR_CONTROL to its socket")
    method, params = args["method"], args.get("params", {})
    shown = call.agent.store.redact([method, params])
    call.host.approval.require(f"calling {shown[0]!r} of the TUI with {json.dumps(shown[1])}")
    result = grr_control_call(os.path.join(call.host.workspace, path), method, params, timeout)
    return spill_result(call, as_text(result))


TOOLS = [
    Tool(
        "tui_control",
        "Call a method of the user's text interface, grr. The method help lists the others.",
        tui_control,
        required={"method": param("string", "Its name.", minLength=1)},
        optional={"params": param("object", "Its arguments, by name.")},
        tags=["grr", "pane"],
    ),
]
