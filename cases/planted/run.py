"""Plants known bugs in right ports, and measures findings and gates. docs/figures.md has the method."""

from __future__ import annotations

import argparse
import resource
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents import Agent
from library import Library
from pair import Pair
from slips import Slips

ROOT = Path(__file__).resolve().parents[2]
PAIRS: dict[str, Callable[[str, Path, str, int], Pair[Any]]] = {
    "functions": Library,
    "slips": Slips,
    "chat_agent": Agent,
    "messages_agent": Agent,
}
KNOWN_BUGS = (1, 3, 8)
MAX_MEMORY = 8 << 30  # A mutant may allocate without end.


def with_their_own(owners: list[list[Any]]) -> set[Any]:
    """The most bugs that can each be given a different finding. `owners` has the possible bugs of each."""
    finding_of: dict[Any, int] = {}

    def place(finding: int, tried: set[Any]) -> bool:
        for bug in owners[finding]:
            if bug not in tried:
                tried.add(bug)
                if bug not in finding_of or place(finding_of[bug], tried):
                    finding_of[bug] = finding
                    return True
        return False

    for finding in range(len(owners)):
        place(finding, set())
    return set(finding_of)


def measure_findings(pair: Pair[Any], k: int, verbose: bool) -> Counter[str]:
    bugs = pair.known(k)
    pair.reset(bugs)
    pair.diffrun("run")
    findings = pair.findings()
    owners = [pair.owners(finding, bugs) for finding in findings]
    pair.plant(bugs)
    for bug in [*bugs, None] if verbose else ():
        own = [f for f, by in zip(findings, owners, strict=True) if bug in (by or [None])]
        inputs = [f"{f['input']:.70} {f['way']}" for f in own]
        if len(inputs) != 1:
            print("   ", bug, *inputs, sep="\n        ")
    owning = with_their_own(owners)
    showing = owning | pair.showing(bugs)
    sums = {
        "bugs": len(bugs),
        "that show": len(showing),
        "with their own": len(owning),
        "findings": len(findings),
    }
    return Counter(sums)


def measure_gates(pair: Pair[Any], k: int, seeds: range) -> Counter[str]:
    """Needs the run of measure_findings. A new bug counts if a plain run of the same seed finds it alone."""
    bugs = pair.known(k)
    pair.commit()
    pair.diffrun("accept", "--all", "--reason", "planted")
    sums = Counter({"red after accept, same seed": pair.diffrun("run")})
    for seed in seeds:
        run = ["run", "--seed", str(seed), "--no-shrink"]
        new = pair.new(k, seed)
        only = ["--only", pair.suites_of(new), "--fail-fast"]
        pair.plant([new])
        is_found = pair.without_rules(*run, *only)
        sums.update({"seeds": 1, "new bugs": is_found})
        pair.plant(bugs)
        sums["baseline: false reds"] += pair.without_rules(*run, "--baseline", "HEAD")
        sums["accept: false reds"] += pair.with_rules(*run)
        sums["accept: red suites"] += len({finding["suite"] for finding in pair.findings("passing-out")})
        if is_found:
            pair.plant([*bugs, new])
            reds = {
                "baseline": pair.without_rules(*run, *only, "--baseline", "HEAD"),
                "accept": pair.with_rules(*run, *only),
            }
            if not any(reds.values()) and pair.is_hidden(new, bugs, seed):
                print(f"    the known bugs hide, on seed {seed}: {new}")
                sums["new bugs that are hidden"] += 1
                continue
            for gate, is_red in reds.items():
                sums[f"{gate}: let through"] += 1 - is_red
                if not is_red:
                    print(f"    {gate} let through, on seed {seed}: {new}")
    return sums


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draw", type=int, default=49, help="which bugs; tuning has seen draws up to 48")
    parser.add_argument("--pairs", default=",".join(PAIRS))
    parser.add_argument("--seeds", type=int, default=20, help="for the gates, shared out among the ks")
    parser.add_argument("--verbose", action="store_true", help="list each bug that has not one finding")
    parser.add_argument("--diffrun", default=str(ROOT / "bin" / "diffrun"))
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    with tempfile.TemporaryDirectory() as folder:
        for name in options.pairs.split(","):
            pair = PAIRS[name](name, Path(folder), options.diffrun, options.draw)
            for turn, k in enumerate(KNOWN_BUGS):
                sums = measure_findings(pair, k, options.verbose)
                if options.seeds:
                    sums.update(measure_gates(pair, k, range(2 + turn, 2 + options.seeds, len(KNOWN_BUGS))))
                print(f"{name}, k={k}:", "; ".join(f"{what} {n}" for what, n in sums.items()), flush=True)


if __name__ == "__main__":
    main()
