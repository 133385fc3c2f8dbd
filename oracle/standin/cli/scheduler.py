"""tai scheduler, and the scheduler beside a chat."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from standin.background.listing import describe_schedule, describe_schedules
from standin.background.scheduler import (
    SCHEDULER_ID,
    run_scheduler_loop,
    scheduler_tick,
    start_scheduler,
    tick_interval,
)
from standin.cli.flags import Flag, UsageError, parse
from standin.cli.main import COMMANDS, COMPANIONS, Command, approving
from standin.cli.output import Output
from standin.errors import TaiError
from standin.host.host import Host
from standin.text.unicode import printable
from standin.vault.schedules import remove_schedule, require_schedule
from standin.vault.store import Store

SUMMARY = "run scheduled jobs as they fall due"

_MODES = [
    Flag("once", "run what is due now, and exit"),
    Flag("list", "list the schedules"),
    Flag("show", "show the schedule NAME and its latest results", str),
    Flag("remove", "remove the schedule NAME", str),
]


def _scheduler(host: Host, output: Output, argv: list[str]) -> int:
    flags, words = parse(f"scheduler [flags]\n{SUMMARY}", _MODES, argv)
    if words:
        raise UsageError(f"scheduler takes only flags, not {words[0]!r}")
    if sum(mode.name in flags for mode in _MODES) > 1:
        raise UsageError("give only one of --once, --list, --show and --remove")
    interval = tick_interval(host)
    with closing(Store(approving(host, flags.get("yes", False)), SCHEDULER_ID)) as store:
        if flags.get("list"):
            output.print(printable(describe_schedules(store)) + "\n")
        elif "show" in flags:
            output.print(printable(describe_schedule(store, flags["show"])) + "\n")
        elif "remove" in flags:
            remove_schedule(store, require_schedule(store, flags["remove"]).name)
        elif flags.get("once"):
            scheduler_tick(store)
        else:
            run_scheduler_loop(store, interval)
    return 0


@contextmanager
def _beside(host: Host, chat: bool) -> Iterator[None]:
    with ExitStack() as stack:
        if chat:
            try:
                stack.callback(start_scheduler(host))
            except TaiError as error:
                host.ui.note(f"scheduler: {error}")
        yield


COMMANDS["scheduler"] = Command(SUMMARY, _scheduler)
COMPANIONS["scheduler"] = _beside
