"""Fetches a target's source into the cache, and records the inputs that its own tests give it."""

from __future__ import annotations

import inspect
import os
import pickle
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import unittest
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

Call = tuple[tuple[Any, ...], dict[str, Any]]

# A copy of a standard module gets this name, so that it hides nothing that the benchmark imports.
COPY = "subject"


@dataclass
class Target:
    module: str
    function: str
    tests: list[str]
    cache: Path
    package: str = ""

    @property
    def folder(self) -> Path:
        return self.cache / self.module

    @property
    def project(self) -> Path:
        """Holds the code under test, as a user's folder would."""
        return self.folder / "project"

    def fetch(self) -> None:
        if self.project.exists():
            return
        partial = self.folder / "partial"
        shutil.rmtree(self.folder, ignore_errors=True)
        partial.mkdir(parents=True)
        if self.package:
            top = self.module.partition(".")[0]
            shutil.copytree(self._download() / top, partial / top)
        else:
            path = _file_of(Path(sysconfig.get_path("stdlib"), *self.module.split(".")))
            if re.search(r"^from \.", path.read_text(), re.MULTILINE):
                shutil.copytree(path.parent, partial / COPY)
            else:
                shutil.copy(path, partial / f"{COPY}.py")
        subprocess.run([sys.executable, "-B", __file__], input=pickle.dumps(self), check=True)
        partial.rename(self.project)

    def _download(self) -> Path:
        name = self.package.partition("==")[0]
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
        subprocess.run([*pip, "--no-binary", name, "--dest", str(self.folder), self.package], check=True)
        with tarfile.open(next(self.folder.glob("*.tar.gz"))) as archive:
            archive.extractall(self.folder / "source", filter="data")
        return self.import_root()

    def distribution(self) -> Path:
        return next((self.folder / "source").iterdir())

    def import_root(self) -> Path:
        root = self.distribution()
        return root / "src" if (root / "src").is_dir() else root

    @property
    def name_in_project(self) -> str:
        if self.package:
            return self.module
        return f"{COPY}.{self.module.rpartition('.')[2]}" if (self.project / COPY).is_dir() else COPY

    @property
    def file(self) -> Path:
        return _file_of(self.project.joinpath(*self.name_in_project.split(".")))

    def load(self) -> ModuleType:
        """Imports the copy. A process can do so for one target only."""
        sys.path.insert(0, str(self.project))
        for name in [name for name in sys.modules if name.partition(".")[0] == self.name_in_project]:
            del sys.modules[name]
        return import_module(self.name_in_project)

    def test_calls(self) -> list[Call]:
        calls: list[Call] = pickle.loads((self.folder / "tests.pickle").read_bytes())
        return calls


def _file_of(stem: Path) -> Path:
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


def _record_tests(target: Target) -> None:
    """Keeps the required arguments of each call, if all are text or all bytes. Each tool can make those."""
    if target.package:
        sys.path.insert(0, str(target.import_root()))
    function = getattr(import_module(target.module), target.function)
    required = sum(p.default is p.empty for p in inspect.signature(function).parameters.values())
    seen: dict[tuple[Any, ...], None] = {}

    def recorder(*args: Any, **kwargs: Any) -> Any:
        seen[tuple(arg if type(arg) in (str, bytes) else None for arg in args[:required])] = None
        return function(*args, **kwargs)

    setattr(import_module(target.module), target.function, recorder)  # The module may be a proxy.
    for module in list(sys.modules.values()):
        for name, value in list(vars(module).items()):
            if value is function:
                setattr(module, name, recorder)
    with open(target.folder / "tests.log", "w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        if target.package:
            os.chdir(target.distribution())
            import_module("pytest").main(["-q", "-o", "addopts=", "-p", "no:cacheprovider", *target.tests])
        else:
            os.chdir(target.folder)
            unittest.main(module=None, argv=["unittest", *target.tests], exit=False)
    by_type: list[list[Call]] = [
        [(args, {}) for args in seen if list(map(type, args)) == [kind] * required] for kind in (str, bytes)
    ]
    calls: list[Call] = max(by_type, key=len)
    if not calls:
        raise SystemExit(f"the tests never called {target.function}")
    (target.folder / "tests.pickle").write_bytes(pickle.dumps(calls))


if __name__ == "__main__":
    _record_tests(pickle.load(sys.stdin.buffer))
