"""tai rag stats, and tai rag eval."""

import argparse
import json
import os
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from standin.cli.main import COMMANDS, Command
from standin.errors import TaiError
from standin.host.host import Host
from standin.rag.evaluation import DEFAULT_K, RetrievalEval
from standin.rag.stats import RagStats
from standin.vault.store import Store


def rag(host: Host, argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tai rag", allow_abbrev=False)
    verbs = parser.add_subparsers(dest="verb", required=True)
    stats = verbs.add_parser("stats", help="count what the vault holds")
    evaluate = verbs.add_parser("eval", help="score search on queries with known answers")
    evaluate.add_argument("file", help='JSON Lines: {"query": "words", "relevant": ["memory:KEY"]}')
    evaluate.add_argument("-k", type=int, default=DEFAULT_K, help="how many results count")
    for verb in (stats, evaluate):
        verb.add_argument("--json", action="store_true", help="print JSON")
    args = parser.parse_args(argv)
    result: RagStats | RetrievalEval
    with closing(Store(host, "main")) as store:
        if args.verb == "stats":
            result = RagStats.collect(store)
        else:
            result = RetrievalEval.run(store, _read(os.path.join(host.workspace, args.file)), args.k)
    sys.stdout.write(json.dumps(asdict(result)) + "\n" if args.json else result.report())
    return 0


def _read(path: str) -> str:
    try:
        return Path(path).read_bytes().decode(errors="replace")
    except OSError as error:
        raise TaiError(str(error)) from error


COMMANDS["rag"] = Command("measure the vault and its search", rag)
