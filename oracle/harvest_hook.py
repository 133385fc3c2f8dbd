"""`diffrun harvest` puts this file on PYTHONPATH as sitecustomize.py, so each Python runs it."""

import os
import sys
from importlib import import_module


def _start() -> None:
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    if sys.hexversion >= 0x030B0000:
        sys.path.append(os.path.join(os.path.dirname(folder), "oracle"))
        harvest = import_module("taidiff_worker.harvest")
        sys.path.pop()
        harvest.start(folder)
    # This file hides any sitecustomize of the user's, which must still run.
    this = sys.modules.pop("sitecustomize")
    try:
        import_module("sitecustomize")
    except ModuleNotFoundError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
