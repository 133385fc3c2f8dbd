"""Helpers such as agents have, with the mistakes that porters make. Both are model-written, in helpers/."""

from __future__ import annotations

import shutil
import sys
import tomllib
from pathlib import Path
from random import Random

from functions import Functions, Planted

HELPERS = Path(__file__).with_name("helpers")


class Slips(Functions):
    def __init__(self, name: str, folder: Path, program: str, draw: int) -> None:
        self._text = (HELPERS / "ref.py").read_text()
        bugs: dict[str, list[Planted]] = {}
        for bug in tomllib.loads((HELPERS / "bugs.toml").read_text())["bug"]:
            if self._text.count(bug["old"]) != 1:
                raise ValueError(f"ref.py must hold this just once: {bug['old']}")
            bugs.setdefault(bug["function"], []).append(Planted(bug["function"], (bug["old"], bug["new"])))
        for function, own in bugs.items():
            Random(f"{function}{draw}").shuffle(own)
        tables = (HELPERS / "functions.toml").read_text()
        super().__init__(name, folder, program, dict.fromkeys(bugs, self._text), tables)
        self._bugs = bugs
        shutil.copy(HELPERS / "golike.py", self.folder / "port")
        sys.path.insert(0, str(HELPERS))

    def _changed(self, name: str, changes: list[tuple[str, str]]) -> str:
        text = self._text
        for old, new in changes:
            text = text.replace(old, new)
        return "from golike import *\n" + text
