"""tai scheduler, and the scheduler beside a chat."""

import argparse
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
from standin.cli.main import COMMANDS, COMPANIONS, Command
from standin.errors import TaiError
from standin.host.host import Host
from standin.text.unicode import printable
from standin.vault.schedules import remove_schedule, require_schedule
from standin.vault.store import Store

SUMMARY = "run scheduled jobs as they fall due"


def _scheduler(host: Host, argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tai scheduler", description=SUMMARY, allow_abbrev=False)
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--once", action="store_true", help="run what is due now, and exit")
    modes.add_argument("--list", action="store_true", help="list the schedules")
    modes.add_argument("--show", metavar="NAME", help="show a schedule and its latest results")
    modes.add_argument("--remove", metavar="NAME", help="remove a schedule")
    args = parser.parse_args(argv)
    interval = tick_interval(host)
    with closing(Store(host, SCHEDULER_ID)) as store:
        if args.list:
            print(printable(describe_schedules(store)))
        elif args.show is not None:
            print(printable(describe_schedule(store, args.show)))
        elif args.remove is not None:
            remove_schedule(store, require_schedule(store, args.remove).name)
        elif args.once:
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
