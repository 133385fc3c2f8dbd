"""tai rag stats, and tai rag eval."""

import json
import os
from contextlib import closing
from dataclasses import asdict

from standin.cli.flags import Flag, UsageError, parse
from standin.cli.main import COMMANDS, Command
from standin.cli.output import Output
from standin.disk import naming
from standin.host.host import Host
from standin.rag.evaluation import DEFAULT_K, RetrievalEval
from standin.rag.stats import RagStats
from standin.vault.store import Store

USAGE = "rag stats [--json], or tai rag eval FILE [-k N] [--json]"
HELP = (
    "stats counts what the vault holds. eval scores search on queries with known answers.\n"
    'FILE is JSON Lines: {"query": "words", "relevant": ["memory:KEY"]}'
)

_FLAGS = [Flag("json", "print JSON"), Flag("k", f"how many results count; {DEFAULT_K} by default", int, "k")]


def rag(host: Host, output: Output, argv: list[str]) -> int:
    flags, words = parse(f"{USAGE}\n{HELP}", _FLAGS, argv)
    stats = words == ["stats"] and "k" not in flags
    if not stats and (len(words) != 2 or words[0] != "eval"):
        raise UsageError(f"usage: tai {USAGE}")
    result: RagStats | RetrievalEval
    with closing(Store(host, "main")) as store:
        if stats:
            result = RagStats.collect(store)
        else:
            questions = _read(os.path.join(host.workspace, words[1]))
            result = RetrievalEval.run(store, questions, flags.get("k", DEFAULT_K))
    output.print(json.dumps(asdict(result)) + "\n" if flags.get("json") else result.report())
    return 0


def _read(path: str) -> str:
    with naming(path), open(path, "rb") as file:
        return file.read().decode(errors="replace")


COMMANDS["rag"] = Command("measure the vault and its search", rag)
