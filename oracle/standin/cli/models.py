"""tai update-models."""

from standin.agent.models import update_models_command
from standin.cli.flags import UsageError, parse
from standin.cli.main import COMMANDS, Command
from standin.cli.output import Output
from standin.host.host import Host
from standin.text.unicode import printable

SUMMARY = "fetch and show the server's list of models"


def _update_models(host: Host, output: Output, argv: list[str]) -> int:
    _, words = parse(f"update-models\n{SUMMARY}", [], argv)
    if words:
        raise UsageError("update-models takes no arguments")
    output.print(printable(update_models_command(host)) + "\n")
    return 0


COMMANDS["update-models"] = Command(SUMMARY, _update_models)
