"""A project in a folder of its own, whose port can be given known bugs."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

Bug = TypeVar("Bug")
Finding = dict[str, Any]


class Pair(ABC, Generic[Bug]):
    def __init__(self, name: str, folder: Path, program: str) -> None:
        self.name = name
        self.folder = folder / name
        self.folder.mkdir()
        self._program = program

    @abstractmethod
    def known(self, k: int) -> list[Bug]:
        """k bugs for each function or agent."""

    @abstractmethod
    def new(self, k: int, seed: int) -> Bug:
        """One bug that is not among the known ones."""

    @abstractmethod
    def suites_of(self, bug: Bug) -> str:
        """A glob of the suites in which a bug can show."""

    @abstractmethod
    def plant(self, bugs: Sequence[Bug]) -> None:
        """Writes the port with just these bugs."""

    @abstractmethod
    def owners(self, finding: Finding, bugs: Sequence[Bug]) -> list[Bug]:
        """The bugs that each, alone, account for the difference that a finding shows."""

    def showing(self, bugs: Sequence[Bug]) -> set[Bug]:
        """The bugs that could own a finding of the first seed. One bug may hide another in every case."""
        return set(bugs)

    def is_hidden(self, new: Bug, known: Sequence[Bug], seed: int) -> bool:
        """Whether the known bugs surely keep a new one from giving any new wrong answer in a plain run."""
        return False

    def diffrun(self, *args: str) -> int:
        """Returns the exit code, which is 0 or 1."""
        argv = [self._program, *args, "--python", sys.executable]
        done = subprocess.run(argv, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1):
            raise RuntimeError(f"{self.name}: {' '.join(args)}: {done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.returncode

    def reset(self, bugs: Sequence[Bug]) -> None:
        """Leaves the project with these bugs, and with no rule or saved case."""
        self.plant(bugs)
        shutil.rmtree(self.folder / "testdata", ignore_errors=True)
        for path in self.folder.glob("diffrun.accepted.*"):
            path.unlink()

    def with_rules(self, *args: str) -> int:
        """Runs with none of the saved cases, and keeps none."""
        code = self.diffrun(*args, "--seeds", "passing", "--out", "passing-out")
        shutil.rmtree(self.folder / "passing", ignore_errors=True)
        return code

    def without_rules(self, *args: str) -> int:
        rules = self.folder / "diffrun.accepted.toml"
        hidden = rules.rename(rules.with_suffix(".hidden"))
        code = self.with_rules(*args)
        hidden.rename(rules)
        return code

    def findings(self, out: str = "out") -> list[Finding]:
        findings: list[Finding] = json.loads((self.folder / out / "report.json").read_bytes())["findings"]
        return findings

    def commit(self) -> None:
        identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost"]
        for args in (
            ["init"],
            ["add", "port", "diffrun.toml"],
            [*identity, "commit", "--message", "Plant the known bugs"],
        ):
            subprocess.run(["git", *args], cwd=self.folder, check=True, capture_output=True)
