"""Holds the table in docs/tai/names.md to the code."""

import builtins
import fnmatch
import importlib
import pkgutil
import re
import sys
import tomllib
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "oracle"))


def quoted(cell):
    return re.findall("`([^`]+)`", cell)


def rows():
    lines = [line for line in (ROOT / "docs/tai/names.md").read_text().splitlines() if line.startswith("| ")]
    return [line.strip("| ").split(" | ") for line in lines[1:]]


def defined_in(module):
    """Returns a module's own names, with its classes' members and its tools."""
    names = {tool.name for tool in getattr(module, "TOOLS", ())}
    imported = re.findall(r"^from \S+ import (\([^)]*\)|.*)", Path(module.__file__).read_text(), re.MULTILINE)
    for name in vars(module).keys() - re.findall(r"\w+", " ".join(imported)):
        names.add(name)
        if isinstance(value := getattr(module, name), type):
            names.update(f"{name}.{member}" for member in vars(value))
    return names


class Names(unittest.TestCase):
    def test_each_python_name_is_where_its_row_says(self):
        self.assertGreater(len(rows()), 50)
        for names, modules, _, _ in rows():
            known = set().union(
                *(defined_in(importlib.import_module(f"standin.{m}")) for m in quoted(modules))
            )
            for name in quoted(re.sub("`[^`]+` as ", "", names)):
                with self.subTest(name):
                    if modules != "Python's own":
                        self.assertTrue(fnmatch.filter(known, name), f"not in {modules}")
                    elif hasattr(builtins, name.split(".")[0]):
                        pkgutil.resolve_name(f"builtins:{name}")
                    else:
                        pkgutil.resolve_name(name)

    def test_each_go_package_exists(self):
        for package in {package for row in rows() for package in quoted(row[2])}:
            with self.subTest(package):
                self.assertTrue(any((ROOT / "port/internal" / package).glob("*.go")))

    def test_each_suite_and_script_exists(self):
        files = [tomllib.loads(path.read_text()) for path in ROOT.glob("cases/suites/*.toml")]
        suites = [suite["name"] for file in files for suite in file.get("function", ())]
        for name in {name for row in rows() for name in quoted(row[3])}:
            with self.subTest(name):
                if "/" in name:
                    self.assertTrue(any((ROOT / "cases/conversations").glob(name)))
                else:
                    self.assertTrue(fnmatch.filter(suites, name))
