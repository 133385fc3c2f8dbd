#!/usr/bin/env python3
"""Exports a tai module's tool tables and prompt texts, one JSON file for each name, for the port to load."""

import argparse
import importlib.util
import json
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

FORMAT = 1
TABLES = ("TOOL_SCHEMAS", "TOOL_TAGS", "CORE_TOOLS", "LAZY_NAME_STOP")
ORACLE = Path(__file__).resolve().parent


def load(reference: Path) -> dict[str, object]:
    """Runs the file as a module, not as a program, and returns its names."""
    loader = SourceFileLoader("tai", str(reference))
    spec = importlib.util.spec_from_loader("tai", loader)
    assert spec
    module = sys.modules["tai"] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(reference.resolve().parent))
    sys.argv = [str(reference)]
    loader.exec_module(module)
    return vars(module)


def sorted_set(value: object) -> list[object]:
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"it holds a {type(value).__name__}, which JSON cannot")


def render(names: dict[str, object]) -> dict[str, str]:
    """Returns the text of each file. A prompt is a list of its lines, so that it reads well in a diff."""
    values: dict[str, object] = {name: names[name] for name in TABLES if name in names}
    for name, value in names.items():
        if name.endswith("_PROMPT") and isinstance(value, str):
            values[name] = value.split("\n")
    if not values:
        raise ValueError(f"it defines no *_PROMPT and none of {', '.join(TABLES)}")
    files = {"format.json": f"{FORMAT}\n"}
    for name, value in values.items():
        try:
            files[f"{name}.json"] = json.dumps(value, indent=1, default=sorted_set) + "\n"
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name}: {error}") from error
    return files


def stale(files: dict[str, str], out: Path) -> list[str]:
    """Returns the files that differ, are missing or are left from an earlier export. Others are not ours."""
    ours = [path for path in out.glob("*.json") if path.stem in TABLES or path.stem.endswith("_PROMPT")]
    found = {path.name: path.read_text(errors="replace") for path in [*ours, *out.glob("format.json")]}
    return sorted(name for name in files.keys() | found.keys() if files.get(name) != found.get(name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, default=ORACLE / "tai.py", metavar="FILE")
    parser.add_argument("--out", type=Path, default=ORACLE.parent / "port/internal/data/files", metavar="DIR")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if DIR is stale")
    options = parser.parse_args()
    try:
        files = render(load(options.reference))
    except (Exception, SystemExit) as error:  # The reference is anyone's code.
        print(f"cannot export {options.reference}: {type(error).__name__}: {error}", file=sys.stderr)
        return 2
    changed = stale(files, options.out)
    if options.check:
        for name in changed:
            print(f"{options.out / name} is stale: run make data", file=sys.stderr)
        return 1 if changed else 0
    options.out.mkdir(parents=True, exist_ok=True)
    for name in changed:
        if name in files:
            (options.out / name).write_text(files[name])
        else:
            (options.out / name).unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
