"""Python functions, whose port is a copy with bugs in it."""

from __future__ import annotations

import json
import shutil
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from pair import Finding, Pair

sys.path.append(str(Path(__file__).resolve().parents[1] / "rare"))
from mutants import Subject, answer_of  # noqa: E402
from subjects import Call  # noqa: E402

LOGGING_FUNCTION = """
import json, {name}_source
def {name}(*args):
    with open({log!r}, "a") as log:
        print(json.dumps(args), file=log)
    return {name}_source.{name}(*args)
"""


class Planted(NamedTuple):
    function: str
    change: Any


class Functions(Pair[Planted]):
    def __init__(self, name: str, folder: Path, program: str, sources: dict[str, str], tables: str) -> None:
        """`sources` has the text of each function's module, and `tables` their part of the project file."""
        super().__init__(name, folder, program)
        self._names = list(sources)
        self._tables = tables
        ref = self.folder / "ref"
        ref.mkdir()
        for function, text in sources.items():
            (ref / f"{function}_source.py").write_text(text)
        (ref / "index.py").write_text("".join(f"from {n}_source import {n}\n" for n in self._names))
        shutil.copytree(ref, self.folder / "port")
        self._calls = self._calls_of(self.with_rules)
        self._bugs: dict[str, list[Planted]] = {}

    @abstractmethod
    def _changed(self, name: str, changes: list[Any]) -> str:
        """The text of a function's module with some changes."""

    def _source(self, name: str, bugs: Sequence[Planted]) -> str:
        return self._changed(name, [bug.change for bug in bugs if bug.function == name])

    def _write_project(self, port: str) -> None:
        text = f'reference.module = "ref/index.py"\nport = {port}\n{self._tables}'
        (self.folder / "diffrun.toml").write_text(text)

    def _calls_of(self, diffrun: Callable[..., int], *args: str) -> dict[str, list[Call]]:
        """The cases of a run, from a port that writes them down."""
        logs = {name: self.folder / f"{name}.log" for name in self._names}
        for log in logs.values():
            log.write_text("")
        logger = self.folder / "port" / "logger.py"
        logger.write_text("".join(LOGGING_FUNCTION.format(name=n, log=str(log)) for n, log in logs.items()))
        self._write_project('{ module = "port/logger.py", allow = ["write"] }')
        diffrun("run", "--jobs", "1", *args)
        logger.unlink()
        self._write_project('{ module = "port/index.py" }')
        lines = {name: sorted(log.read_text().splitlines()) for name, log in logs.items()}
        return {name: [(tuple(json.loads(line)), {}) for line in lines[name]] for name in self._names}

    def known(self, k: int) -> list[Planted]:
        return [bug for bugs in self._bugs.values() for bug in bugs[: min(k, len(bugs) - 1)]]

    def new(self, k: int, seed: int) -> Planted:
        bugs = list(self._bugs.values())[seed % len(self._bugs)]
        return Random(seed).choice([bug for bug in bugs if bug not in self.known(k)])

    def suites_of(self, bug: Planted) -> str:
        return bug.function

    def plant(self, bugs: Sequence[Planted]) -> None:
        for name in self._names:
            (self.folder / "port" / f"{name}_source.py").write_text(self._source(name, bugs))

    def owners(self, finding: Finding, bugs: Sequence[Planted]) -> list[Planted]:
        call: Call = (tuple(json.loads(Path(finding["case"]).read_bytes())["args"]), {})
        return list(self._owners(finding["suite"], bugs, [call]))

    def showing(self, bugs: Sequence[Planted]) -> set[Planted]:
        return {bug for name, calls in self._calls.items() for bug in self._owners(name, bugs, calls)}

    def is_hidden(self, new: Planted, known: Sequence[Planted], seed: int) -> bool:
        name = new.function
        self.plant([*known, new])
        calls = self._calls_of(self.without_rules, "--seed", str(seed), "--only", name, "--no-shrink")[name]
        ref, old, port = (self._load(name, bugs) for bugs in ([], known, [*known, new]))
        return all(answer_of(port, call) in (answer_of(ref, call), answer_of(old, call)) for call in calls)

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
