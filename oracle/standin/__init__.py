"""The stand-in agent. docs/tai/agent.md specifies its behaviour and says how to extend it."""

import importlib
import pkgutil
from collections.abc import Iterator
from types import ModuleType


def modules(package: ModuleType) -> Iterator[ModuleType]:
    """Imports and yields every module below a package, in order of name."""
    for found in sorted(pkgutil.iter_modules(package.__path__), key=lambda found: found.name):
        module = importlib.import_module(f"{package.__name__}.{found.name}")
        yield module
        if found.ispkg:
            yield from modules(module)


def public_names() -> dict[str, object]:
    """Loads the whole stand-in, so that each module has registered itself, and returns every __all__."""
    return {
        name: getattr(module, name)
        for module in modules(importlib.import_module(__name__))
        for name in getattr(module, "__all__", ())
    }
