"""Bots: named instructions, shared by all agents."""

from dataclasses import astuple, dataclass
from typing import Any

from standin.errors import TaiError
from standin.vault.store import Store, Transaction, define

define("bots", "CREATE TABLE IF NOT EXISTS bots (name TEXT PRIMARY KEY, instructions TEXT, model TEXT)")


@dataclass(frozen=True)
class Bot:
    """Instructions that can be called up by name."""

    name: str
    instructions: str
    model: str  # empty for the agent's own


def add_bot(store: Store, bot: Bot) -> None:
    def apply(transaction: Transaction, args: list[Any]) -> None:
        if not transaction.run("INSERT OR IGNORE INTO bots VALUES (?, ?, ?) RETURNING name", *args):
            raise TaiError(f"@{bot.name} exists; delete it first, or choose another name")

    store.change("add_bot", list(astuple(bot)), apply)


def remove_bot(store: Store, name: str) -> None:
    store.change(
        "remove_bot",
        [name],
        lambda transaction, args: transaction.run("DELETE FROM bots WHERE name = ?", *args),
    )


def all_bots(store: Store) -> dict[str, Bot]:
    return {
        row[0]: Bot(*row) for row in store.query("SELECT name, instructions, model FROM bots ORDER BY name")
    }
