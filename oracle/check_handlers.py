#!/usr/bin/env python3
"""Checks that each tool's handler both succeeded and failed, on each side, in the conversations of a run.

The evidence is the audit rows of the vaults that diffrun's --keep leaves. A call whose arguments break the
tool's schema never reaches the handler, and so counts for nothing.
"""

import argparse
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import tai  # noqa: F401  (registers the tools)
from standin.agent.arguments import check_arguments
from standin.data import TOOL_SCHEMAS
from standin.errors import TaiError

SIDES = ("ref", "port")
PATHS = {"ok": "success", "error": "failure", "denied": "failure"}
SCHEMAS = {entry["function"]["name"]: entry["function"]["parameters"] for entry in TOOL_SCHEMAS}


def calls(vault: Path) -> list[tuple[str, str, str]]:
    """Returns each call's tool, arguments and outcome. A vault that a script has ruined has none."""
    try:
        with closing(sqlite3.connect(f"{vault.absolute().as_uri()}?mode=ro", uri=True)) as db:
            return db.execute("SELECT tool, arguments, outcome FROM audit").fetchall()
    except sqlite3.Error:
        return []


def reached(keep: Path, side: str) -> Iterator[tuple[str, str]]:
    """Yields the tool and the path of each call that got to its handler."""
    for vault in keep.glob(f"**/{side}/home/**/vault.db"):
        for tool, arguments, outcome in calls(vault):
            if tool not in SCHEMAS or outcome not in PATHS:
                continue
            try:
                check_arguments(SCHEMAS[tool], arguments)
            except TaiError:
                continue
            yield tool, PATHS[outcome]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keep", type=Path, metavar="DIR", help="such as out/keep")
    keep = parser.parse_args().keep
    seen = {side: set(reached(keep, side)) for side in SIDES}
    if not any(seen.values()):
        print(f"{keep} holds no vault with a tool call: run diffrun with --keep", file=sys.stderr)
        return 2
    gaps = [
        f"{tool}: no {path} in {' or '.join(lacking)}"
        for tool in SCHEMAS
        for path in ("success", "failure")
        if (lacking := [side for side in SIDES if (tool, path) not in seen[side]])
    ]
    print("\n".join(gaps) or f"all {len(SCHEMAS)} tool handlers succeeded and failed on both sides")
    return 1 if gaps else 0


if __name__ == "__main__":
    sys.exit(main())
