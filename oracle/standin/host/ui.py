"""How an agent speaks with its user."""

from typing import Protocol


class UI(Protocol):
    def note(self, text: str) -> None:
        """Tells the user what the agent is doing."""

    def stream(self, text: str) -> None:
        """Shows a piece of the model's text as it arrives. A note follows if the reply is given up."""

    def ask(self, question: str) -> str | None:
        """Returns the user's line, or None if nobody is there to answer."""
