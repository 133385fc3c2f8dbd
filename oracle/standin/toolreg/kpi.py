"""The run log, and the KPIs that it shows to be degraded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from standin.toolreg.fields import items, load_document, member, number, typed
from standin.toolreg.registry import Registry

__all__ = ["kpi_proposals", "parse_runs"]

MIN_STRATA = 2


@dataclass(frozen=True)
class ToolRun:
    """stratum is the month in UTC, as YYYY-MM."""

    tool: str
    stratum: str
    ran: bool
    failed: bool
    duration_ms: int


@dataclass(frozen=True)
class Proposal:
    """A tool that someone should look at. Nothing is changed for them."""

    subject: str
    kind: str
    metric: str
    observed: float
    threshold: float
    strata: int


def parse_runs(text: str) -> list[ToolRun]:
    log = {"runs": typed(load_document(text), list, "the log")}
    return [_parse_run(*item) for item in items(log, "runs", dict, "")]


def kpi_proposals(registry: Registry, runs: Sequence[ToolRun]) -> list[Proposal]:
    """Returns the KPIs that are strictly past their thresholds on runs from at least two months."""
    proposals = []
    for tool in registry.tools:
        for kpi in tool.kpis:
            counted = [run for run in runs if run.tool == tool.id and _counts(run, kpi.metric)]
            if (strata := len({run.stratum for run in counted})) < MIN_STRATA:
                continue
            observed = float(len(counted))
            if kpi.metric == "run_duration_ms":
                observed = sum(run.duration_ms for run in counted) / len(counted)
            if {"above": observed > kpi.threshold, "below": observed < kpi.threshold}.get(kpi.direction):
                proposals.append(Proposal(tool.id, "tool", kpi.metric, observed, kpi.threshold, strata))
    return sorted(proposals, key=lambda proposal: (proposal.subject, proposal.metric))


def _counts(run: ToolRun, metric: str) -> bool:
    return {"run_failure": run.failed, "run_duration_ms": run.ran}.get(metric, False)


def _parse_run(fields: dict[str, Any], prefix: str) -> ToolRun:
    number(fields, "duration_ms", prefix)
    return ToolRun(
        member(fields, "tool", str, prefix),
        member(fields, "stratum", str, prefix),
        member(fields, "ran", bool, prefix),
        member(fields, "failed", bool, prefix),
        member(fields, "duration_ms", int, prefix),
    )
