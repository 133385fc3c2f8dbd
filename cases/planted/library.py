"""Functions of Python's library, copied at run time. Their bugs are operator, constant and branch mutants."""

from __future__ import annotations

import sys
import sysconfig
from importlib import import_module
from pathlib import Path
from random import Random

from functions import Functions, Planted

sys.path.append(str(Path(__file__).resolve().parents[1] / "rare"))
from mutants import HUNG, Mutant, Planter, answer_of, exposing  # noqa: E402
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


class Library(Functions):
    def __init__(self, name: str, folder: Path, program: str, draw: int) -> None:
        sources, tables = {}, ""
        for function, (module, count) in FUNCTIONS.items():
            stem = Path(sysconfig.get_path("stdlib"), *module.split("."))
            sources[function] = (
                stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
            ).read_text()
            tables += f'[[function]]\nname = "{function}"\nargs = {["text"] * count}\n'
        super().__init__(name, folder, program, sources, tables)
        sys.path.insert(0, str(self.folder / "ref"))
        self._planters = {n: Planter(import_module(f"{n}_source"), n) for n in FUNCTIONS}
        self._bugs = {n: self._choose(n, calls, draw) for n, calls in self._calls.items()}

    def _changed(self, name: str, changes: list[Mutant]) -> str:
        return self._planters[name].source_with(changes)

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
