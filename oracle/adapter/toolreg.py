"""Function suites for the tool registry and for verdicts, which take JSON text in place of objects."""

from typing import Any


def rewrite(tai: Any, text: str) -> Any:
    return tai.dump_registry(tai.parse_registry(text))


def starter(tai: Any) -> Any:
    return tai.dump_registry(tai.starter_registry())


def validate(tai: Any, text: str) -> Any:
    return tai.parse_registry(text).validate()


def find(tai: Any, text: str, wanted: str) -> list[Any]:
    """Returns what find_by_id and find_by_verifies give."""
    registry = tai.parse_registry(text)
    return [
        tool and tool.to_json() for tool in (registry.find_by_id(wanted), registry.find_by_verifies(wanted))
    ]


def proposals(tai: Any, registry: str, runs: str) -> Any:
    return tai.kpi_proposals(tai.parse_registry(registry), tai.parse_runs(runs))
