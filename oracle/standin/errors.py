"""The root of the failures that the agent expects."""

__all__ = ["TaiError"]


class TaiError(Exception):
    """A failure worded for its reader: the model if a tool handler raised it, otherwise the user."""
