"""Measures how many rare bugs in other people's code each tool finds. docs/figures.md has the method.

`make rare` installs what it needs.
"""

from __future__ import annotations

import argparse
import pickle
import tomllib
from bisect import bisect_right
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

import tools
from mutants import Mutant, Planter
from subjects import Target

ROOT = Path(__file__).resolve().parents[2]
FEW_CASES = 1000  # the default of a suite


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("published", "tuning"), default="published")
    parser.add_argument("--only", default="*", help="a glob of modules")
    parser.add_argument("--tools", default="search,draws,atheris,hypothesis", help="search must come first")
    parser.add_argument("--seeds", default="1,2,3")
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--survivors", action="store_true", help="list the mutants that the search missed")
    parser.add_argument("--diffrun", default=str(ROOT / "bin" / "diffrun"))
    parser.add_argument("--cache", type=Path, default=ROOT / ".cache" / "rare")
    return parser.parse_args()


def rare_mutants(target: Target, planter: Planter) -> list[Mutant]:
    path = target.folder / "rare.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(planter.rare(target.test_calls())))
    mutants: list[Mutant] = pickle.loads(path.read_bytes())
    return mutants


def measure(target: Target, options: argparse.Namespace) -> Counter[str]:
    """Returns sums over the seeds, and prints them."""
    target.fetch()
    planter = Planter(target.load(), target.function)
    mutants = rare_mutants(target, planter)
    sums: Counter[str] = Counter()
    missed: Counter[Mutant] = Counter()
    for seed in map(int, options.seeds.split(",")):
        sums["mutants"] += len(mutants)
        seconds = 0.0
        for tool in options.tools.split(",") if mutants else ():
            if tool in ("search", "draws"):
                flags = ["--no-search"] * (tool == "draws")
                run = tools.diffrun(target, options.diffrun, seed, options.cases, flags)
            else:
                run = tools.rival(target, tool, seed, options.cases, seconds)
            found = planter.first_exposing(mutants, run.calls)
            limits = {"": options.cases, f" in {FEW_CASES}": FEW_CASES}
            if tool == "search":
                seconds = run.seconds[-1]
                sums["seconds"] += seconds  # type: ignore[assignment]
                missed.update(mutant for mutant, index in zip(mutants, found, strict=True) if index is None)
            elif tool != "draws":
                limits[" in equal time"] = bisect_right(run.seconds, seconds)
                sums[f"cases of {tool} in equal time"] += limits[" in equal time"]
            for name, limit in limits.items():
                sums[f"found by {tool}{name}"] += sum(index is not None and index < limit for index in found)
    print(f"{target.module}.{target.function}:", ", ".join(f"{name} {n:.0f}" for name, n in sums.items()))
    for mutant, times in sorted(missed.items()) if options.survivors else ():
        print(f"    missed {times}x, line {mutant.line}, {mutant.kind}: {mutant.change}")
    return sums


def main() -> None:
    options = parse_options()
    entries = tomllib.loads(Path(__file__).with_name("targets.toml").read_text())["target"]
    total: Counter[str] = Counter()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # A process can load only one target.
        for entry in entries[options.half == "published" :: 2]:
            if fnmatch(entry["module"], options.only):
                total.update(
                    pool.submit(measure, Target(cache=options.cache.resolve(), **entry), options).result()
                )
    for name, n in total.items():
        share = f" ({n / total['mutants']:.1%})" if name.startswith("found") else ""
        print(f"{name}: {n:.0f}{share}")


if __name__ == "__main__":
    main()
