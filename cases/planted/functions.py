"""Functions of Python's library, copied at run time. Their bugs are operator, constant and branch mutants."""

from __future__ import annotations

import json
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from pair import Finding, Pair

sys.path.append(str(Path(__file__).resolve().parents[1] / "rare"))
from mutants import HUNG, Mutant, Planter, Subject, answer_of, exposing  # noqa: E402
from subjects import Call  # noqa: E402

# Each function, with its module and its number of arguments.
FUNCTIONS = {
    "decode_header": ("email.header", 1),
    "http2time": ("http.cookiejar", 1),
    "normpath": ("ntpath", 1),
    "parsedate_tz": ("email._parseaddr", 1),
    "parse_qsl": ("urllib.parse", 1),
    "split": ("shlex", 1),
    "translate": ("fnmatch", 1),
    "unescape": ("html", 1),
    "urljoin": ("urllib.parse", 2),
    "wrap": ("textwrap", 1),
}
# A bug must show on at least MIN_CASES of the first seed's cases, and on at most MAX_SHARE of them.
MIN_CASES = 3
MAX_SHARE = 0.3
MAX_BUGS = 10  # of one function

LOGGING_FUNCTION = """
import json, {name}_source
def {name}(*args):
    with open({log!r}, "a") as log:
        print(json.dumps(args), file=log)
    return {name}_source.{name}(*args)
"""


class Planted(NamedTuple):
    function: str
    mutant: Mutant


class Functions(Pair[Planted]):
    def __init__(self, folder: Path, program: str, draw: int) -> None:
        super().__init__("functions", folder, program)
        ref = self.folder / "ref"
        ref.mkdir()
        for name, (module, _) in FUNCTIONS.items():
            stem = Path(sysconfig.get_path("stdlib"), *module.split("."))
            source = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
            shutil.copy(source, ref / f"{name}_source.py")
        (ref / "index.py").write_text("".join(f"from {name}_source import {name}\n" for name in FUNCTIONS))
        shutil.copytree(ref, self.folder / "port")
        sys.path.insert(0, str(ref))
        self._planters = {name: Planter(import_module(f"{name}_source"), name) for name in FUNCTIONS}
        self._calls = self._first_calls()
        self._bugs = {name: self._choose(name, calls, draw) for name, calls in self._calls.items()}

    def _write_project(self, port: str) -> None:
        text = f'reference.module = "ref/index.py"\nport = {port}\n'
        for name, (_, count) in FUNCTIONS.items():
            text += f'[[function]]\nname = "{name}"\nargs = {["text"] * count}\n'
        (self.folder / "diffrun.toml").write_text(text)

    def _first_calls(self) -> dict[str, list[Call]]:
        """The cases of the first seed, from a port that writes them down."""
        logs = {name: self.folder / f"{name}.log" for name in FUNCTIONS}
        logger = self.folder / "port" / "logger.py"
        logger.write_text("".join(LOGGING_FUNCTION.format(name=n, log=str(log)) for n, log in logs.items()))
        self._write_project('{ module = "port/logger.py", allow = ["write"] }')
        self.diffrun("run", "--jobs", "1")
        logger.unlink()
        self._write_project('{ module = "port/index.py" }')
        lines = {name: sorted(log.read_text().splitlines()) for name, log in logs.items()}
        return {name: [(tuple(json.loads(line)), {}) for line in lines[name]] for name in FUNCTIONS}

    def _choose(self, name: str, calls: list[Call], draw: int) -> list[Planted]:
        """Draws bugs on different lines. Each shows on some case on which no other does."""
        planter = self._planters[name]
        expected = planter.answers(calls)
        candidates = list(planter.candidates(calls))
        Random(draw).shuffle(candidates)
        chosen: dict[Mutant, set[int]] = {}
        for mutant in candidates:
            if len(chosen) == MAX_BUGS or any(other.line == mutant.line for other in chosen):
                continue
            shown = _shown_by(planter, mutant, calls, expected)
            sets = [*chosen.values(), shown]
            alone = [own.difference(*(other for other in sets if other is not own)) for own in sets]
            if len(shown) >= MIN_CASES and all(alone):
                chosen[mutant] = shown
        return [Planted(name, mutant) for mutant in chosen]

    def known(self, k: int) -> list[Planted]:
        return [bug for bugs in self._bugs.values() for bug in bugs[: min(k, len(bugs) - 1)]]

    def new(self, k: int, seed: int) -> Planted:
        bugs = list(self._bugs.values())[seed % len(self._bugs)]
        return Random(seed).choice([bug for bug in bugs if bug not in self.known(k)])

    def suites_of(self, bug: Planted) -> str:
        return bug.function

    def _source(self, name: str, bugs: Sequence[Planted]) -> str:
        return self._planters[name].source_with([bug.mutant for bug in bugs if bug.function == name])

    def plant(self, bugs: Sequence[Planted]) -> None:
        for name in FUNCTIONS:
            (self.folder / "port" / f"{name}_source.py").write_text(self._source(name, bugs))

    def owners(self, finding: Finding, bugs: Sequence[Planted]) -> list[Planted]:
        call: Call = (tuple(json.loads(Path(finding["case"]).read_bytes())["args"]), {})
        return list(self._owners(finding["suite"], bugs, [call]))

    def showing(self, bugs: Sequence[Planted]) -> set[Planted]:
        return {bug for name, calls in self._calls.items() for bug in self._owners(name, bugs, calls)}

    def _load(self, name: str, bugs: Sequence[Planted]) -> Subject:
        scope: dict[str, Any] = {"__name__": name}
        exec(self._source(name, bugs), scope)
        function: Subject = scope[name]
        return function

    def _owners(self, name: str, bugs: Sequence[Planted], calls: list[Call]) -> Iterator[Planted]:
        """For each differing call, each bug that alone gives the port's answer, or whose repair will do."""
        own = [bug for bug in bugs if bug.function == name]
        ref, port = self._load(name, []), self._load(name, own)
        alone = {bug: self._load(name, [bug]) for bug in own}
        mended = {bug: self._load(name, [other for other in own if other != bug]) for bug in own}
        for call in calls:
            right, wrong = answer_of(ref, call), answer_of(port, call)
            if right != wrong:
                for bug in own:
                    if answer_of(alone[bug], call) == wrong or answer_of(mended[bug], call) == right:
                        yield bug


def _shown_by(planter: Planter, mutant: Mutant, calls: list[Call], expected: dict[int, str]) -> set[int]:
    """The calls that expose a mutant. It is empty for one that is too common, hangs, or does not import."""
    try:
        function = planter.planted(mutant)
    except Exception:
        return set()
    shown: set[int] = set()
    for index in exposing(function, calls, expected):
        shown.add(index)
        if len(shown) > MAX_SHARE * len(expected) or answer_of(function, calls[index]) == HUNG:
            return set()
    return shown
