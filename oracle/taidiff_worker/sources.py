"""The user's source files: which are the reference's own, and their bytecode, compiled once for a run."""

from __future__ import annotations

import fcntl
import marshal
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER, source_hash
from types import CodeType

from .imports import is_installed, is_within

ADAPTER_PACKAGE = "_taidiff_adapter"


class Sources:
    def __init__(self, module: str, tree: str, cache: str) -> None:
        self.own: dict[str, CodeType] = {}  # the reference's files that have been loaded
        self.compiled: dict[str, CodeType] = {}  # those, and the adapter's
        self.on_load: Callable[[str, CodeType], None] | None = None
        self._texts: dict[str, bytes] = {}
        self._module = module
        self._tree = tree
        self._cache = cache
        self._passing: list[str] = []

    def install(self) -> None:
        """Takes over the loading of the user's files, by import or by any other use of importlib."""
        standard = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = os.path.abspath(loader.path)
            package = (name or loader.name).partition(".")[0]
            if package == ADAPTER_PACKAGE:
                return self.compile(path)
            if path in self.own or (package != __package__ and self._is_own(path)):
                return self.load(path)
            return standard(loader, name)

        sys.dont_write_bytecode = True
        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    def disown(self, folders: list[str]) -> None:
        """Names a conversation's folders, whose files are not the reference's even within its tree."""
        real = [os.path.realpath(folder) for folder in folders if folder]
        self._passing = [folder for folder in real if not is_within(self._tree, folder)]

    def load(self, path: str) -> CodeType:
        """Compiles a file, and counts it as one of the reference's."""
        known = path in self.own
        self.own[path] = self.compile(path)
        if not known and self.on_load is not None:
            self.on_load(path, self.own[path])
        return self.own[path]

    def compile(self, path: str) -> CodeType:
        """Reads the file each time, as the reference may write modules and import them."""
        with open(path, "rb", buffering=0) as file:
            source = file.read()
        if source != self._texts.get(path):
            self.compiled[path] = self._through_cache(path, source) if self._cache else _compile(path, source)
            self._texts[path] = source
        return self.compiled[path]

    def _is_own(self, path: str) -> bool:
        if not self._module or any(is_within(path, folder) for folder in self._passing):
            return False
        return is_within(path, self._module) or (is_within(path, self._tree) and not is_installed(path))

    def _through_cache(self, path: str, source: bytes) -> CodeType:
        key = source_hash(MAGIC_NUMBER + os.fsencode(path) + b"\0" + source).hex()
        try:
            if not os.path.isdir(self._cache):
                os.makedirs(self._cache, exist_ok=True)
            fd = os.open(os.path.join(self._cache, key), os.O_RDWR | os.O_CREAT, 0o600)
        except OSError:
            return _compile(path, source)
        with open(fd, "r+b", buffering=0) as entry:
            try:
                # Workers start together: one compiles while the others wait.
                fcntl.flock(entry, fcntl.LOCK_EX)
                code: CodeType = marshal.loads(entry.read())
                return code
            except (OSError, EOFError, ValueError, TypeError):  # new, or its writer was killed
                pass
            code = _compile(path, source)
            try:
                entry.seek(0)
                entry.write(marshal.dumps(code))
            except (OSError, ValueError):  # the next worker compiles it again
                return code
            return code


def _compile(path: str, source: bytes) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)
