"""Tools that set up prompts to run later."""

import re

from standin.agent.tool import Args, Call, Tool, param
from standin.background.listing import describe_schedule, describe_schedules
from standin.errors import TaiError
from standin.text.schedule import first_due, format_time
from standin.tools.capture import spill_result
from standin.vault.schedules import add_schedule, remove_schedule, require_schedule

TAGS = ["schedule", "schedules", "scheduled", "cron", "remind", "every", "daily", "hourly", "tomorrow"]


def schedule(call: Call, args: Args) -> str:
    name, prompt, approved = args["name"], args["prompt"], args.get("approve_all", False)
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,39}", name):
        raise TaiError("a name has 1 to 40 of a-z, 0-9, _ and -, and begins with a letter or a digit")
    if not prompt.strip():
        raise TaiError("the prompt is blank")
    when = " ".join(args["when"].split())
    due = first_due(when, int(call.host.clock.now()))
    rights = ", with every action of its runs approved" if approved else ""
    call.host.approval.require(f"scheduling {call.agent.store.redact(prompt)!r} {when}{rights}")
    add_schedule(call.agent.store, name, when, prompt, call.host.workspace, approved, due)
    return f"Scheduled {name}, first due {format_time(due)}. It runs while a chat or `tai scheduler` is open."


def list_schedules(call: Call, args: Args) -> str:
    store = call.agent.store
    listing = describe_schedule(store, args["name"]) if "name" in args else describe_schedules(store)
    return spill_result(call, listing)


def unschedule(call: Call, args: Args) -> str:
    job = require_schedule(call.agent.store, args["name"])
    call.host.approval.require(f"removing the schedule {job.name}")
    remove_schedule(call.agent.store, job.name)
    return f"Removed {job.name}."


TOOLS = [
    Tool(
        "schedule",
        "Have a fresh agent answer a prompt later, once or repeatedly, in this workspace.",
        schedule,
        required={
            "name": param("string", "A new name of a-z, 0-9, _ and -."),
            "when": param(
                "string",
                "'in 10m', 'every 1h30m', 'at 2030-01-31 09:00' or 'cron 0 9 * * 1-5'."
                " The last two are in UTC unless an offset such as +02:00 follows.",
            ),
            "prompt": param("string", "What to do at that time, with all that the agent needs to know."),
        },
        optional={
            "approve_all": param("boolean", "Ask the user to let its runs write files and run commands.")
        },
        tags=TAGS,
    ),
    Tool(
        "list_schedules",
        "Give the current time and every schedule, or one schedule with its latest results.",
        list_schedules,
        optional={"name": param("string", "The schedule to show.")},
        tags=TAGS,
    ),
    Tool(
        "unschedule",
        "Remove a schedule and its results.",
        unschedule,
        required={"name": param("string", "Its name.")},
        tags=TAGS,
    ),
]
