"""Runs a Python program, and records which lines of its own files it reaches.

    python cover_command.py FOLDER SCRIPT [ARG...]
    python cover_command.py FOLDER -m MODULE [ARG...]

When the process ends, it writes a new JSON file in FOLDER. A process that a signal kills writes nothing.
"""

from __future__ import annotations

import sys

# This folder holds modules that the program must not find. Under -I and -P it is not on the path.
HAS_PATH_ENTRY = not sys.flags.safe_path
if HAS_PATH_ENTRY:
    del sys.path[0]

import ast  # noqa: E402
import atexit  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import runpy  # noqa: E402
from types import CodeType  # noqa: E402
from typing import Any, NoReturn  # noqa: E402

INSTALL_FOLDERS = ("site-packages", "dist-packages")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def entry_packages(script: str) -> set[str]:
    """Returns what a launcher in a bin folder imports, since its own code is installed elsewhere."""
    if os.path.basename(os.path.dirname(script)) != "bin":
        return set()
    with open(script, "rb") as file:
        tree = ast.parse(file.read())
    return {
        node.module.partition(".")[0]
        for node in tree.body
        if isinstance(node, ast.ImportFrom) and node.module
    }


def is_own(path: str, packages: set[str], stage: str) -> bool:
    """The program's own files are those that are not installed, and those of its entry packages."""
    parts = path.split(os.sep)
    for folder, name in zip(parts, parts[1:], strict=False):
        if folder in INSTALL_FOLDERS:
            return name.removesuffix(".py") in packages
    return os.path.isabs(path) and not path.startswith((STANDARD_LIBRARY, stage))


def record(folder: str, packages: set[str]) -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    coverage = runpy.run_path(os.path.join(here, "taidiff_worker", "coverage.py"))["Coverage"]()
    seen: set[str] = set()
    # The home and the workspace, which lie beside FOLDER, hold only what the script laid out.
    stage = os.path.dirname(folder) + os.sep

    def on_event(event: str, args: tuple[Any, ...]) -> None:
        if event != "exec" or not isinstance(args[0], CodeType) or args[0].co_filename in seen:
            return
        path = args[0].co_filename
        seen.add(path)
        if is_own(path, packages, stage):
            coverage.add_file(path, args[0])

    def write() -> None:
        os.makedirs(folder, exist_ok=True)
        name = os.path.join(folder, os.urandom(8).hex())
        with open(name, "w", encoding="utf-8") as file:
            json.dump(coverage.report(), file)
        os.rename(name, name + ".json")

    real_exit = os._exit

    def write_and_exit(status: int) -> NoReturn:
        write()
        real_exit(status)

    os._exit = write_and_exit
    atexit.register(write)
    sys.addaudithook(on_event)
    coverage.start()


def main() -> None:
    folder, *argv = sys.argv[1:]
    if argv[0] == "-m":
        sys.argv = argv[1:]
        if HAS_PATH_ENTRY:
            sys.path.insert(0, os.getcwd())
        record(folder, {argv[1].partition(".")[0]})
        runpy.run_module(argv[1], run_name="__main__", alter_sys=True)
        return
    sys.argv = argv
    script = os.path.abspath(argv[0])
    if HAS_PATH_ENTRY:
        sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
    record(folder, entry_packages(script))
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
