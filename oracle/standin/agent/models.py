"""Keeps the server's list of models, by which fallbacks are ordered."""

from contextlib import closing

from standin.host.host import Host
from standin.llm.client import ChatClient
from standin.vault.models import known_models, set_models
from standin.vault.store import Store

__all__ = ["update_models_command"]


def update_models_command(host: Host) -> str:
    """Fetches and stores the list, and returns it with what changed. A failure leaves the old one."""
    client = ChatClient(host, "main")
    models = client.list_models()
    with closing(Store(host, "main")) as store:
        before = known_models(store, client.base_url)
        set_models(store, client.base_url, models)
    lines = [model if model in before else f"{model} (new)" for model in models]
    lines += [f"{model} (gone)" for model in before if model not in models]
    if client.model not in models:
        lines.append(f"The server does not list {client.model}; TAI_MODEL chooses another.")
    return "\n".join(lines)
