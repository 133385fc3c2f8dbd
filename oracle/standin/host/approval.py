"""The user's consent to what a tool is about to do."""

from dataclasses import dataclass

from standin.errors import TaiError
from standin.host.ui import UI

__all__ = ["ask_approval"]


class Denied(TaiError):
    def __init__(self, guidance: str = "") -> None:
        super().__init__(f"denied: {guidance or 'the user said no'}")
        self.guidance = guidance


@dataclass(frozen=True)
class Approval:
    """Asks the user, unless all is approved beforehand."""

    ui: UI
    approve_all: bool = False

    def require(self, action: str) -> None:
        """Returns if the action may go ahead."""
        if not self.approve_all:
            ask_approval(self.ui, action)


def ask_approval(ui: UI, action: str) -> None:
    """Raises Denied unless the user says yes. Any answer but yes or no is guidance for the model."""
    answer = ui.ask(f"Allow {action}? [y/N, or say what to do instead]")
    if answer is None:
        raise Denied("nobody is there to approve this; the user can pass --yes")
    answer = answer.strip()
    if answer.lower() not in ("y", "yes"):
        raise Denied("" if answer.lower() in ("n", "no") else answer)
