"""A host that shows the user no secret."""

from dataclasses import replace

from standin.host.host import Host
from standin.host.ui import UI, ask_unseen
from standin.text.redact import RedactingStream
from standin.vault.store import Store

__all__ = ["redacting_host"]


class RedactingUI:
    def __init__(self, ui: UI, store: Store) -> None:
        self._ui = ui
        self._store = store
        self._stream = RedactingStream(store.redactor, ui.stream)

    def note(self, text: str) -> None:
        self.flush()
        self._ui.note(self._store.redact(text))

    def stream(self, text: str) -> None:
        self._stream.write(text)

    def flush(self) -> None:
        """Shows streamed text that was held back because it could have begun a value."""
        self._stream.flush()

    def ask(self, question: str) -> str | None:
        self.flush()
        return self._ui.ask(self._store.redact(question))

    def ask_unseen(self, question: str) -> str | None:
        return ask_unseen(self._ui, self._store.redact(question))


def redacting_host(host: Host, store: Store) -> Host:
    approval = replace(host.approval, ui=RedactingUI(host.approval.ui, store))
    return replace(host, ui=RedactingUI(host.ui, store), approval=approval)
