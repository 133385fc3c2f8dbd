"""Places and executes the reference module and its adapter."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

from .config import Config
from .faults import Unbound, WorkerError, log_traceback, summary_of
from .imports import put_first
from .sources import ADAPTER_PACKAGE, Sources


class Reference:
    """Making one prepares the interpreter; none of the user's code runs until load."""

    def __init__(self, config: Config) -> None:
        self.module = ModuleType("reference")
        self.is_port = config.port
        self._config = config
        self._adapter: ModuleType | WorkerError | None = None
        self._path = config.module
        if os.path.basename(self._path) == "__init__.py":
            self._path = os.path.dirname(self._path)
        folder = os.path.dirname(self._path)
        root, self._name = _place(self._path)
        self.sources = Sources(self._path, root, config.cache)
        self.sources.install()
        if self._path:
            _entry_file(self._path, "reference")
            sys.argv = [config.module]
            put_first(root)
            if folder != root:
                sys.path.append(folder)

    def load(self) -> None:
        """Raises whatever the module does."""
        if not self._path:
            return
        if "." in self._name:
            self.module = import_module(self._name)
            return
        name = self._name
        while name in sys.modules:
            name += "_"
        self.module = _execute(name, self._path, "reference")

    def adapter(self) -> ModuleType:
        if not self._config.adapter:
            raise Unbound("the project has no adapter")
        if self._adapter is None:
            try:
                self._adapter = _execute(ADAPTER_PACKAGE, self._config.adapter, "adapter")
            except BaseException as error:
                log_traceback(error)
                self._adapter = WorkerError(f"cannot load {self._config.adapter}: {summary_of(error)}")
        if isinstance(self._adapter, WorkerError):
            raise self._adapter.with_traceback(None)
        return self._adapter

    def own_modules(self) -> list[ModuleType]:
        return [
            module
            for module in list(sys.modules.values())
            if isinstance(module, ModuleType) and vars(module).get("__file__") in self.sources.own
        ]


def _place(path: str) -> tuple[str, str]:
    """Returns the folder that a module is imported from, and its name there."""
    folder, name = os.path.split(path)
    importable = name.endswith(".py") or os.path.isdir(path)
    name = name.removesuffix(".py").replace(".", "_")
    if name == "__main__" and not _is_package(folder):
        name = "_main_"
    if importable and name.isidentifier():
        while _is_package(folder):
            folder, package = os.path.split(folder)
            name = f"{package}.{name}"
    return folder, name


def _is_package(folder: str) -> bool:
    return os.path.basename(folder).isidentifier() and os.path.isfile(os.path.join(folder, "__init__.py"))


def _entry_file(path: str, role: str) -> str:
    file = os.path.join(path, "__init__.py") if os.path.isdir(path) else path
    if not os.path.isfile(file):
        raise WorkerError(f"the {role} must be a Python file or a package folder, and there is no {file}")
    return file


def _execute(name: str, path: str, role: str) -> ModuleType:
    file = _entry_file(path, role)
    # An adapter of one file is a package too, so that it can import its neighbours relatively.
    package = file != path or name == ADAPTER_PACKAGE
    loader = SourceFileLoader(name, file)
    spec = spec_from_file_location(
        name, file, loader=loader, submodule_search_locations=[os.path.dirname(file)] if package else None
    )
    assert spec is not None
    sys.modules[name] = module_from_spec(spec)
    loader.exec_module(sys.modules[name])
    return sys.modules[name]
