"""One of the two small agents, with the tool entries that `doctor` prints."""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from pair import Finding, Pair

PROJECT = """
reference.command = ["{python}", "-S", "{project}/ref.py", "{prompt}"]
port.command = ["{python}", "-S", "{project}/port/agent.py", "{prompt}"]
"""


class Agent(Pair[str]):
    def __init__(self, name: str, folder: Path, program: str, draw: int) -> None:
        super().__init__(name, folder, program)
        self._source = Path(__file__).with_name(f"{name}.py").read_text()
        self._bugs: list[str] = sorted(set(re.findall(r'"([a-z-]+)" (?:not )?in BUGS', self._source)))
        Random(draw).shuffle(self._bugs)
        (self.folder / "ref.py").write_text(self._source)
        (self.folder / "port").mkdir()
        self.plant([])
        project = self.folder / "diffrun.toml"
        project.write_text(PROJECT)
        doctor = subprocess.check_output(
            [program, "doctor", "--python", sys.executable], cwd=self.folder, text=True
        )
        project.write_text(PROJECT + doctor[doctor.index("[[tool]]") :])

    def known(self, k: int) -> list[str]:
        return self._bugs[:k]

    def new(self, k: int, seed: int) -> str:
        others = self._bugs[k:]
        return others[seed % len(others)]

    def suites_of(self, bug: str) -> str:
        return "conversation.*"

    def plant(self, bugs: Sequence[str]) -> None:
        source = self._source.replace("BUGS: list[str] = []", f"BUGS = {list(bugs)}")
        (self.folder / "port" / "agent.py").write_text(source)

    def owners(self, finding: Finding, bugs: Sequence[str]) -> list[str]:
        def shown(f: Finding) -> tuple[object, ...]:
            return tuple(f.get(key) for key in ("channel", "where", "ref", "port"))

        def gives_it(bug: str) -> bool:
            self.plant([bug])
            self.diffrun("replay", finding["case"], "--out", "replayed")
            return shown(finding) in map(shown, self.findings("replayed"))

        return list(filter(gives_it, bugs))
