"""A vault for one case, and the function suite on what its host lets the user see."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from .world import World


class _Watcher(World):
    """A user who also records streamed text."""

    def stream(self, text: str) -> None:
        self.shown.append(["stream", text])


@contextmanager
def new_vault(tai: Any, notes: list[Any]) -> Iterator[Any]:
    """Each note is [kind, key, title, body, tags]."""
    world = _Watcher(0, [])
    with tempfile.TemporaryDirectory() as home:
        host = tai.Host(home, {"TAI_HOME": home}, world, tai.Approval(world, False), clock=world)
        with closing(host.ports), closing(tai.Store(host, "main")) as store:
            for note in notes:
                tai.save_note(store, tai.Note(*note))
            yield store


def redacting_ui(tai: Any, actions: list[list[str]]) -> Any:
    """Each action is [hide, note, stream or ask, text]. Returns what reaches the user."""
    with new_vault(tai, []) as store:
        ui = tai.redacting_host(store.host, store).ui
        for action, text in actions:
            if action == "hide":
                tai.hide_secret(store, "S", text)
            else:
                getattr(ui, action)(text)
        return store.host.ui.shown
