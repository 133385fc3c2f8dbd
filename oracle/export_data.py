#!/usr/bin/env python3
"""Exports a tai module's tool tables and prompt texts, one JSON file for each name, for the port to load.

The module is imported as the worker imports it: in a scratch home, with no input, and under the guard.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from taidiff_worker.config import PERMISSIONS, parse_config
from taidiff_worker.faults import GuardRefusal, WorkerError
from taidiff_worker.guard import Guard
from taidiff_worker.pipes import Pipes, leave
from taidiff_worker.session import Session

FORMAT = 1
TABLES = ("TOOL_SCHEMAS", "TOOL_TAGS", "CORE_TOOLS", "LAZY_NAME_STOP")
ORACLE = Path(__file__).resolve().parent
PORT_DATA = ORACLE.parent / "port/internal/data/files"


def load(reference: Path, allow: list[str], scratch: str, out: Path) -> dict[str, object]:
    """Returns the module's names. From here on the process can write only to scratch and out."""
    config = parse_config(json.dumps({"module": str(reference), "scratch": scratch, "allow": allow}))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        del os.environ[name]
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = None
    os.chdir(scratch)
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ORACLE]
    session = Session(config)
    session.load(Guard(config.allow, [scratch, str(out)], server=None))
    return vars(session.reference.module)


def sorted_set(value: object) -> list[object]:
    if isinstance(value, (set, frozenset)):
        return sorted(value)
    raise TypeError(f"it holds a {type(value).__name__}, which JSON cannot")


def render(names: dict[str, object]) -> tuple[dict[str, str], list[str]]:
    """Returns the text of each file, and what is amiss. A prompt is a list of lines, for diffs."""
    values: dict[str, object] = {name: names[name] for name in TABLES if name in names}
    for name, value in list(names.items()):
        if name.endswith("_PROMPT") and isinstance(value, str):
            values[name] = value.split("\n")
    problems = [] if values else [f"it defines no *_PROMPT and none of {', '.join(TABLES)}"]
    files = {"format.json": f"{FORMAT}\n"}
    for name, value in values.items():
        try:
            files[f"{name}.json"] = json.dumps(value, indent=1, default=sorted_set) + "\n"
        except (TypeError, ValueError, RecursionError) as error:
            problems.append(f"{name}: {error}")
    return files, problems


def stale(files: dict[str, str], out: Path) -> list[str]:
    """Returns the files that differ, are missing or are left from an earlier export. Others are not ours."""
    ours = [path for path in out.glob("*.json") if path.stem in TABLES or path.stem.endswith("_PROMPT")]
    found = {path.name: path.read_text(errors="replace") for path in [*ours, *out.glob("format.json")]}
    return sorted(name for name in files.keys() | found.keys() if files.get(name) != found.get(name))


def export(reference: Path, out: Path, allow: list[str], check: bool) -> int:
    if not check:
        out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            files, problems = render(load(reference, allow, scratch, out))
        except (GuardRefusal, WorkerError) as error:
            cure = ", and give this program the same word with --allow" * isinstance(error, GuardRefusal)
            print(f"cannot export {reference}: {error}{cure}", file=sys.stderr)
            return 2
    for problem in problems:
        print(f"not exported from {reference}: {problem}", file=sys.stderr)
    # The port lays any other folder over its own data, which so must be whole.
    if problems and out == PORT_DATA:
        return 2
    changed = stale(files, out)
    for name in changed:
        if check:
            print(f"{out / name} is stale: run make data", file=sys.stderr)
        elif name in files:
            (out / name).write_text(files[name])
        else:
            (out / name).unlink()
    return 1 if check and changed else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, default=ORACLE / "tai.py", metavar="FILE")
    parser.add_argument("--out", type=Path, default=PORT_DATA, metavar="DIR")
    parser.add_argument("--allow", action="append", default=[], choices=PERMISSIONS, help="lift a guard rule")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if DIR is stale")
    options = parser.parse_args()
    Pipes()  # The module finds stdin empty, and prints to stderr.
    leave(export(options.reference, options.out.resolve(), options.allow, options.check))


if __name__ == "__main__":
    main()
