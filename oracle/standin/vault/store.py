"""One agent's connection to the vault, and the one way to change it."""

import json
import os
import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from standin.errors import TaiError
from standin.host.host import Host
from standin.text.redact import MIN_SECRET_CHARS, Redactor, map_strings
from standin.text.unicode import well_formed

SCHEMA_VERSION = 1
BUSY_SECONDS = 5
KEY_VARIABLE = "OPENAI_API_KEY"
MIN_WORDY_KEY_CHARS = 16  # for a key with no digit

T = TypeVar("T")

# Each rewrites text on its way into the vault or the history. They run in order of name, after
# secrets are hidden.
REDACTORS: dict[str, Callable[["Store", str], str]] = {}

_SCHEMA: dict[str, tuple[str, ...]] = {}


def define(name: str, *statements: str) -> None:
    """Adds to the schema. The statements run whenever a vault is opened, so they say IF NOT EXISTS."""
    _SCHEMA[name] = statements


define(
    "counters",
    "CREATE TABLE IF NOT EXISTS counters (agent TEXT, name TEXT, last INTEGER, PRIMARY KEY (agent, name))",
)


class VaultError(TaiError):
    """The vault cannot be opened, read or written."""


@dataclass(frozen=True)
class Transaction:
    """One change under way."""

    _db: sqlite3.Connection
    agent_id: str
    now: float

    def run(self, sql: str, *params: Any) -> list[Any]:
        """Runs one statement and returns its rows. Lists and dicts are bound as JSON text."""
        return self._db.execute(sql, [_column(param) for param in params]).fetchall()

    def next_key(self, name: str) -> int:
        """Counts from 1 for each agent and name. A number is never given out twice."""
        sql = "INSERT INTO counters VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last"
        return int(self.run(sql, self.agent_id, name)[0][0])

    def append(self, table: str, *values: Any) -> int:
        """Adds a row to a table whose first columns are agent, seq and at, and returns its seq."""
        seq = self.next_key(table)
        marks = ", ?" * len(values)
        self.run(f"INSERT INTO {table} VALUES (?, ?, ?{marks})", self.agent_id, seq, self.now, *values)
        return seq


class Store:
    def __init__(self, host: Host, agent_id: str) -> None:
        self.host = host
        self.agent_id = agent_id
        self.path = os.path.join(host.home, "vault.db")
        self._lock = threading.RLock()
        self._redactor, self._secret_count = Redactor(), 0
        with self._guarded():
            os.makedirs(host.home, 0o700, exist_ok=True)
            _create_private(self.path)
            self._db = sqlite3.connect(
                self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._create_schema()
        except VaultError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def change(self, name: str, args: list[Any], apply: Callable[[Transaction, list[Any]], T]) -> T:
        """Makes every change: redacts args, gives them to apply in a transaction, and tells the observer."""
        args = self.redact(args)
        with self._transaction() as transaction:
            result = apply(transaction, args)
        if self.host.observer:
            self.host.observer(self.agent_id, name, args)
        return result

    def append(self, name: str, table: str, *values: Any) -> int:
        """Makes a change that is one Transaction.append."""
        return self.change(name, list(values), lambda transaction, args: transaction.append(table, *args))

    def query(self, sql: str, *params: Any) -> list[Any]:
        """Returns the rows of a statement that changes nothing."""
        with self._guarded():
            return self._db.execute(sql, [_column(param) for param in params]).fetchall()

    def known_secrets(self) -> list[tuple[str, str]]:
        """Returns the name and value of all that is hidden, oldest first, after the agent's own key."""
        return self._own_key() + self.query("SELECT name, value FROM secrets ORDER BY rowid")

    def _own_key(self) -> list[tuple[str, str]]:
        """Local servers take any word as a key, such as "ollama". To hide that would only garble text."""
        key = well_formed(self.host.env.get(KEY_VARIABLE, "")).strip()
        shortest = MIN_SECRET_CHARS if re.search("[0-9]", key) else MIN_WORDY_KEY_CHARS
        return [(KEY_VARIABLE, key)] if len(key) >= shortest else []

    def redactor(self) -> Redactor:
        """Hides what any process has stored here. If the vault cannot be read, the values last seen serve."""
        with self._lock, suppress(VaultError):
            if len(secrets := self.known_secrets()) != self._secret_count:
                self._redactor, self._secret_count = Redactor(secrets), len(secrets)
        return self._redactor

    def redact(self, value: T) -> T:
        """Returns a copy of a JSON value whose strings have lost their secrets and passed the redactors."""
        redactor = self.redactor()

        def clean(text: str) -> str:
            text = redactor.hide(text)
            for name in sorted(REDACTORS):
                text = REDACTORS[name](self, text)
            return text

        redacted: T = map_strings(value, clean)
        return redacted

    def _create_schema(self) -> None:
        with self._transaction() as transaction:
            version = transaction.run("PRAGMA user_version")[0][0]
            if version > SCHEMA_VERSION:
                raise VaultError(
                    f"vault {self.path}: its schema version is {version}, and this tai knows only "
                    f"{SCHEMA_VERSION}; upgrade tai, or set TAI_HOME to another folder"
                )
            for name in sorted(_SCHEMA):
                for statement in _SCHEMA[name]:
                    transaction.run(statement)
            if version != SCHEMA_VERSION:
                transaction.run(f"PRAGMA user_version = {SCHEMA_VERSION}")

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield Transaction(self._db, self.agent_id, self.host.clock.now())

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise VaultError(f"vault {self.path}: {error}") from error


def _create_private(path: str) -> None:
    # An existing vault is left unopened: closing any descriptor of it would drop this process's SQLite locks.
    if not os.path.exists(path):
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    elif os.path.isfile(path) and os.stat(path).st_mode & 0o077:
        os.chmod(path, 0o600)


def _column(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value)
    return well_formed(value) if isinstance(value, str) else value
