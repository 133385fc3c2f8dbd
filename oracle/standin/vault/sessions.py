"""What resuming needs: the history as it was saved, and how far each tool call got."""

from typing import Any

from standin.errors import TaiError
from standin.text.jsontext import load_json
from standin.vault.store import Store, Transaction, define

define(
    "starts",
    "CREATE TABLE IF NOT EXISTS starts (agent TEXT, seq INTEGER, at REAL,"
    " step INTEGER, call_id TEXT, audited INTEGER, PRIMARY KEY (agent, seq))",
    "CREATE INDEX IF NOT EXISTS starts_by_step ON starts (agent, step)",
)

# Servers reuse call ids, so an audit row belongs to a start only if it lies before the next start of that id.
_OUTCOME = """
SELECT (SELECT result FROM audit
        WHERE agent = own.agent AND call_id = own.call_id AND seq > own.audited AND NOT EXISTS (
            SELECT 1 FROM starts AS later WHERE later.agent = own.agent AND later.call_id = own.call_id
            AND later.seq > own.seq AND later.audited < audit.seq)
        ORDER BY seq LIMIT 1)
FROM starts AS own WHERE agent = ? AND step = ? AND call_id = ?"""


def start_call(store: Store, step: int, call_id: str) -> None:
    """Records that a call is about to run, with the key of the latest audit row. Only one process can."""

    def apply(transaction: Transaction, args: list[Any]) -> None:
        started = "SELECT 1 FROM starts WHERE agent = ? AND step = ? AND call_id = ?"
        if transaction.run(started, store.agent_id, *args):
            raise TaiError("another tai has resumed this turn")
        rows = transaction.run("SELECT coalesce(max(seq), 0) FROM audit WHERE agent = ?", store.agent_id)
        transaction.append("starts", *args, rows[0][0])

    store.change("start_call", [step, call_id], apply)


def call_outcome(store: Store, step: int, call_id: str) -> tuple[bool, str | None]:
    """Returns whether a call was started, and its result if it finished."""
    rows = store.query(_OUTCOME, store.agent_id, step, call_id)
    return (True, rows[0][0]) if rows else (False, None)


def latest_session(store: Store, workspace: str) -> int:
    """Returns 0 if there is none."""
    sql = "SELECT coalesce(max(seq), 0) FROM sessions WHERE agent = ? AND workspace = ?"
    return int(store.query(sql, store.agent_id, workspace)[0][0])


def latest_step(store: Store, session: int) -> int:
    sql = "SELECT coalesce(max(seq), 0) FROM steps WHERE agent = ? AND session = ?"
    return int(store.query(sql, store.agent_id, session)[0][0])


def session_messages(store: Store, session: int) -> list[dict[str, Any]]:
    sql = "SELECT body FROM messages WHERE agent = ? AND session = ? ORDER BY seq"
    return [load_json(body) for (body,) in store.query(sql, store.agent_id, session)]
