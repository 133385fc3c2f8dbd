"""Finds the user's modules once, in the parent, so that no child has to search their folders."""

from __future__ import annotations

import os
import sys
from importlib import machinery
from importlib.machinery import FileFinder, ModuleSpec
from types import ModuleType


class _PreparedFinder(FileFinder):
    """The standard finder, with some answers ready. Each is given once, since an import changes its spec."""

    def __init__(self, folder: str) -> None:
        super().__init__(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )
        self._ready: dict[str, ModuleSpec] = {}

    def prepare(self, name: str) -> None:
        spec = super().find_spec(name)
        if spec is not None and spec.cached:  # which the spec works out once, when asked
            self._ready[name] = spec

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        return self._ready.pop(fullname, None) or super().find_spec(fullname, target)

    def invalidate_caches(self) -> None:
        self._ready.clear()
        super().invalidate_caches()


def prepare_import(name: str, file: str) -> None:
    """Searches for a module in the folder where a child found it. None of it is executed."""
    folder = os.path.dirname(file.removesuffix("/__init__.py"))
    finder = sys.path_importer_cache.get(folder)
    if not isinstance(finder, _PreparedFinder):
        finder = sys.path_importer_cache[folder] = _PreparedFinder(folder)
    finder.prepare(name)
