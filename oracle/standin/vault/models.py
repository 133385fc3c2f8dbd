"""The models that each server listed when it was last asked."""

from typing import Any

from standin.vault.store import Store, Transaction, define

define("models", "CREATE TABLE IF NOT EXISTS models (server TEXT, name TEXT, PRIMARY KEY (server, name))")


def set_models(store: Store, server: str, names: list[str]) -> None:
    def apply(transaction: Transaction, args: list[Any]) -> None:
        transaction.run("DELETE FROM models WHERE server = ?", args[0])
        for name in args[1]:
            transaction.run("INSERT OR IGNORE INTO models VALUES (?, ?)", args[0], name)

    store.change("set_models", [server, names], apply)


def known_models(store: Store, server: str) -> list[str]:
    return [name for (name,) in store.query("SELECT name FROM models WHERE server = ? ORDER BY name", server)]
