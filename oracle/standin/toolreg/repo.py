"""The registry and the run log as files. A rewrite is atomic, and keeps the keys that tai does not know."""

import contextlib
import fcntl
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import TypeVar

from standin.disk import naming, write_safely
from standin.errors import TaiError
from standin.text.jsontext import load_json
from standin.toolreg.fields import spell
from standin.toolreg.kpi import ToolRun, parse_runs
from standin.toolreg.registry import Registry, dump_registry, parse_registry
from standin.toolreg.starter import starter_registry

__all__ = ["DEFAULT_REGISTRY_FILE", "load_repo"]

DEFAULT_REGISTRY_FILE = ".adh/tools.json"
RUN_LOG_FILE = ".adh/tool-runs.json"
MAX_FILE_BYTES = 16 << 20

T = TypeVar("T")


def load_repo(repo: str) -> Registry:
    """Reads a repository's registry without validating it. A missing file is an empty registry."""
    return _load(repo, DEFAULT_REGISTRY_FILE, parse_registry, "{}")[0]


def load_runs(repo: str) -> list[ToolRun]:
    return _load(repo, RUN_LOG_FILE, parse_runs, "[]")[0]


def log_run(repo: str, run: ToolRun) -> None:
    with _locked(repo, RUN_LOG_FILE):
        _, text = _load(repo, RUN_LOG_FILE, parse_runs, "[]")
        _replace(repo, RUN_LOG_FILE, spell([*load_json(text), asdict(run)]))


def init_repo(repo: str) -> list[str]:
    """Adds the starter tools that the registry lacks, and returns their ids."""
    with _locked(repo, DEFAULT_REGISTRY_FILE):
        registry, text = _load(repo, DEFAULT_REGISTRY_FILE, parse_registry, dump_registry(Registry()))
        added = [tool for tool in starter_registry().tools if not registry.find_by_id(tool.id)]
        if added:
            document = load_json(text)
            document["tools"] = (document.get("tools") or []) + [tool.to_json() for tool in added]
            _replace(repo, DEFAULT_REGISTRY_FILE, spell(document))
    return [tool.id for tool in added]


def _load(repo: str, name: str, parse: Callable[[str], T], missing: str) -> tuple[T, str]:
    try:
        text = _read(os.path.join(repo, name), missing)
        return parse(text), text
    except (TaiError, OSError, UnicodeError) as error:
        raise TaiError(f"{name}: {error}") from error


def _read(path: str, missing: str) -> str:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return missing
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
        raise TaiError(f"it must be a regular file of at most {MAX_FILE_BYTES} bytes")
    with naming(path), open(path, "rb") as file:
        return file.read().decode()


@contextlib.contextmanager
def _locked(repo: str, name: str) -> Iterator[None]:
    """Locks the file's folder, so that two writers lose nothing and no lock file is left."""
    folder = os.path.dirname(os.path.join(repo, name))
    try:
        os.makedirs(folder, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
    except OSError as error:
        raise TaiError(f"{name}: {error}") from error


def _replace(repo: str, name: str, text: str) -> None:
    path = os.path.join(repo, name)
    if name != DEFAULT_REGISTRY_FILE and os.path.islink(path):
        # Nobody approves this write, so a link in the repository must not lead it to another file.
        os.unlink(path)
    write_safely(path, text.encode())
