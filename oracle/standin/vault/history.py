"""What was said: sessions, their messages, and a step for each reply of the model."""

from typing import Any

from standin.vault.store import Store, define

define(
    "history",
    "CREATE TABLE IF NOT EXISTS sessions (agent TEXT, seq INTEGER, at REAL,"
    " workspace TEXT, PRIMARY KEY (agent, seq))",
    "CREATE TABLE IF NOT EXISTS messages (agent TEXT, seq INTEGER, at REAL,"
    " session INTEGER, body TEXT, PRIMARY KEY (agent, seq))",
    "CREATE TABLE IF NOT EXISTS steps (agent TEXT, seq INTEGER, at REAL,"
    " session INTEGER, prompt_tokens INTEGER, completion_tokens INTEGER, PRIMARY KEY (agent, seq))",
)


def add_session(store: Store, workspace: str) -> int:
    """The path is kept as it is, even if it holds a secret: resuming finds the session by it."""
    return store.change(
        "add_session", [workspace], lambda transaction, _: transaction.append("sessions", workspace)
    )


def add_message(store: Store, session: int, message: dict[str, Any]) -> int:
    return store.append("add_message", "messages", session, message)


def add_step(store: Store, session: int, prompt_tokens: int, completion_tokens: int) -> int:
    return store.append("add_step", "steps", session, prompt_tokens, completion_tokens)
