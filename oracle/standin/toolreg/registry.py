"""The registry: its fields, its JSON form, look-up and validation."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from standin.errors import TaiError
from standin.toolreg.fields import items, load_document, member, number, spell, typed

__all__ = ["KPI", "RegisteredTool", "Registry", "dump_registry", "parse_registry"]

REGISTRY_FORMAT = 1
FINDING_KINDS = ("oracle", "invariant", "device", "nfr", "contract")

_TEXT_FIELDS = ("id", "run", "result", "verifies", "repair_hint", "if_absent")
_REQUIRED = ("id", "run", "verifies")


@dataclass(frozen=True)
class KPI:
    """direction is the bad side of the threshold: above or below."""

    metric: str
    threshold: float
    direction: str


@dataclass(frozen=True)
class RegisteredTool:
    """adjudicates is None for a tool that nobody classified, and empty for one that settles nothing."""

    id: str
    run: str
    verifies: str
    result: str = ""
    repair_hint: str = ""
    if_absent: str = ""
    kpis: tuple[KPI, ...] = ()
    adjudicates: tuple[str, ...] | None = None

    def can_settle(self, kind: str) -> bool:
        return self.adjudicates is None or kind in self.adjudicates

    def defect(self) -> str:
        """Returns the first thing that is wrong with the tool by itself, or the empty string."""
        for name in _REQUIRED:
            if not getattr(self, name):
                return f"{name} is empty"
        for kind in self.adjudicates or ():
            if kind not in FINDING_KINDS:
                return f"adjudicates holds {kind!r}; the kinds are {', '.join(FINDING_KINDS)}"
        for kpi in self.kpis:
            if not kpi.metric:
                return "a KPI has no metric"
            if kpi.direction not in ("above", "below"):
                return f"the direction of KPI {kpi.metric!r} must be above or below"
        return ""

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name in _TEXT_FIELDS if (value := getattr(self, name)) or name in _REQUIRED}
        if self.kpis:
            fields["kpis"] = [asdict(kpi) for kpi in self.kpis]
        if self.adjudicates is not None:
            fields["adjudicates"] = list(self.adjudicates)
        return fields


@dataclass(frozen=True)
class Registry:
    """A repository's tools, in the order of its file."""

    tools: tuple[RegisteredTool, ...] = ()

    def find_by_id(self, tool_id: str) -> RegisteredTool | None:
        return next((tool for tool in self.tools if tool.id == tool_id), None)

    def find_by_verifies(self, verifies: str) -> RegisteredTool | None:
        """Returns the first tool with exactly these words."""
        return next((tool for tool in self.tools if tool.verifies == verifies), None)

    def validate(self) -> None:
        """Raises for the first defect. A program that is not installed is none."""
        seen = set()
        for index, tool in enumerate(self.tools):
            if defect := "its id is taken" if tool.id in seen else tool.defect():
                raise TaiError(f"tools[{index}] ({tool.id!r}): {defect}")
            seen.add(tool.id)


def parse_registry(text: str) -> Registry:
    """Checks the format and the types, and nothing more. Unknown keys are ignored."""
    document = typed(load_document(text), dict, "the registry")
    if (version := json.dumps(document.get("format", REGISTRY_FORMAT))) != str(REGISTRY_FORMAT):
        raise TaiError(f"its format is {version}, and this tai knows only {REGISTRY_FORMAT}")
    return Registry(tuple(_parse_tool(*item) for item in items(document, "tools", dict, "")))


def dump_registry(registry: Registry) -> str:
    return spell({"format": REGISTRY_FORMAT, "tools": [tool.to_json() for tool in registry.tools]})


def _parse_tool(fields: dict[str, Any], prefix: str) -> RegisteredTool:
    texts = {name: member(fields, name, str, prefix) for name in _TEXT_FIELDS}
    kpis = tuple(_parse_kpi(*item) for item in items(fields, "kpis", dict, prefix))
    kinds = tuple(kind for kind, _ in items(fields, "adjudicates", str, prefix))
    return RegisteredTool(
        **texts, kpis=kpis, adjudicates=None if fields.get("adjudicates") is None else kinds
    )


def _parse_kpi(fields: dict[str, Any], prefix: str) -> KPI:
    return KPI(
        member(fields, "metric", str, prefix),
        number(fields, "threshold", prefix),
        member(fields, "direction", str, prefix),
    )
