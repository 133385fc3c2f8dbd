"""The steps that a script can put between prompts. Each module here adds its own STEPS to the table."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

from ..world import Scene

_STEPS: dict[str, Callable[[Scene, dict[str, Any]], str]] = {}
for _found in pkgutil.iter_modules(__path__):
    _STEPS.update(importlib.import_module(f".{_found.name}", __name__).STEPS)


def run_step(scene: Scene, step: dict[str, Any]) -> str:
    """Runs the step that one of the object's keys names. Its text is that turn's answer."""
    for name in sorted(step):
        if name in _STEPS:
            return _STEPS[name](scene, step)
    raise ValueError(f"no step is named by any of {sorted(step)}")
