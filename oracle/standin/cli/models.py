"""tai update-models."""

import argparse

from standin.agent.models import update_models_command
from standin.cli.main import COMMANDS, Command
from standin.host.host import Host
from standin.text.unicode import printable

SUMMARY = "fetch and show the server's list of models"


def _update_models(host: Host, argv: list[str]) -> int:
    argparse.ArgumentParser(prog="tai update-models", description=SUMMARY).parse_args(argv)
    print(printable(update_models_command(host)))
    return 0


COMMANDS["update-models"] = Command(SUMMARY, _update_models)
