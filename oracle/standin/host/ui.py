"""How an agent speaks with its user."""

from typing import Protocol


class UI(Protocol):
    def note(self, text: str) -> None:
        """Tells the user what the agent is doing."""

    def stream(self, text: str) -> None:
        """Shows a piece of the model's text as it arrives. A note follows if the reply is given up."""

    def ask(self, question: str) -> str | None:
        """Returns the user's line, or None if nobody is there to answer."""


def ask_unseen(ui: UI, question: str) -> str | None:
    """Is ui.ask without the echo of what is typed, if ui has a method for that."""
    answer: str | None = getattr(ui, "ask_unseen", ui.ask)(question)
    return answer
