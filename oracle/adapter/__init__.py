"""Runs the worker protocol's $conversation on a tai module, using only that module's names.

To compare a tai.py whose agent is built differently, copy this folder and change conversation.py.
"""

from .conversation import conversation

__all__ = ["conversation"]
