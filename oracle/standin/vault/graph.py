"""Facts of the form subject, relation, object, which all the agents of a vault share."""

from typing import Any, NamedTuple

from standin.errors import TaiError
from standin.vault.store import Store, Transaction, define

__all__ = ["Edge", "add_edge"]

define(
    "graph",
    "CREATE TABLE IF NOT EXISTS edges (agent TEXT, seq INTEGER, at REAL,"
    " subject TEXT, relation TEXT, object TEXT, PRIMARY KEY (agent, seq))",
)

_SELECT = "SELECT subject, relation, object, agent, seq FROM edges ORDER BY 1, 2, 3"


class Edge(NamedTuple):
    subject: str
    relation: str
    object: str

    def __str__(self) -> str:
        return f"{self.subject} -[{self.relation}]-> {self.object}"

    def folded(self) -> "Edge":
        """Names that differ only in case are the same name."""
        return Edge(self.subject.lower(), self.relation.lower(), self.object.lower())


def list_edges(store: Store) -> list[Edge]:
    return [Edge(*row[:3]) for row in store.query(_SELECT)]


def add_edge(store: Store, edge: Edge) -> bool:
    """Returns whether the edge is new."""

    def apply(transaction: Transaction, args: list[Any]) -> bool:
        if _keys_of(transaction, Edge(*args)):
            return False
        transaction.append("edges", *args)
        return True

    return store.change("add_edge", list(edge), apply)


def delete_edge(store: Store, edge: Edge) -> None:
    def apply(transaction: Transaction, args: list[Any]) -> None:
        keys = _keys_of(transaction, Edge(*args))
        if not keys:
            raise TaiError(f"there is no link {edge}; graph_neighbors lists a node's links")
        for key in keys:
            transaction.run("DELETE FROM edges WHERE agent = ? AND seq = ?", *key)

    store.change("delete_edge", list(edge), apply)


def _keys_of(transaction: Transaction, edge: Edge) -> list[Any]:
    wanted = edge.folded()
    return [row[3:] for row in transaction.run(_SELECT) if Edge(*row[:3]).folded() == wanted]
