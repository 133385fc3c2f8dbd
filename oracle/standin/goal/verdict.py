"""A verifier's verdict, and how it is read from a model's reply."""

from dataclasses import dataclass
from typing import Any

from standin.errors import TaiError
from standin.llm.members import string_at
from standin.text.jsontext import BadJSON, load_json
from standin.text.truncate import truncate
from standin.text.unicode import well_formed

__all__ = ["GoalFailure", "GoalVerdict", "parse_verdict"]

MAX_FAILURES = 20
MAX_FIELD_CHARS = 500


class BadVerdict(TaiError):
    """A reply that holds no verdict."""


@dataclass(frozen=True)
class GoalFailure:
    """One way in which the work may fall short. Only a check can confirm or refute it."""

    summary: str
    kind: str = ""
    ref: str = ""
    status: str = "unconfirmed"
    evidence: str = ""

    def describe(self) -> str:
        return f"- {self.summary} [{self.status}]\n  " + self.evidence.rstrip("\n").replace("\n", "\n  ")


@dataclass(frozen=True)
class GoalVerdict:
    """The goal is met when no failure stands."""

    failures: tuple[GoalFailure, ...] = ()

    @property
    def met(self) -> bool:
        return all(failure.status == "refuted" for failure in self.failures)

    def report(self) -> str:
        """Lists the failures that stand."""
        return "\n".join(failure.describe() for failure in self.failures if failure.status != "refuted")


def parse_verdict(text: str) -> GoalVerdict:
    """Reads from the first { to the last }, after any thinking. A reply in doubt never counts as met."""
    text = text.rpartition("</think>")[2]
    start, end = text.find("{"), text.rfind("}")
    if not 0 <= start < end:
        raise BadVerdict("it holds no JSON object")
    try:
        verdict = load_json(text[start : end + 1])
    except BadJSON as error:
        raise BadVerdict(f"its JSON is not valid: {error}") from error
    if not isinstance(verdict.get("met"), bool):
        raise BadVerdict('"met" must be true or false')
    findings = [] if verdict.get("findings") is None else verdict["findings"]
    if not isinstance(findings, list) or len(findings) > MAX_FAILURES:
        raise BadVerdict(f'"findings" must be a list of at most {MAX_FAILURES}')
    if not verdict["met"] and not findings:
        raise BadVerdict("a goal that is not met needs a finding")
    return GoalVerdict(tuple(map(_failure, findings)))


def _failure(finding: Any) -> GoalFailure:
    summary = finding if isinstance(finding, str) else string_at(finding, "summary")
    if not summary.strip():
        raise BadVerdict('each finding needs a "summary"')
    return GoalFailure(
        _tidy(summary), _tidy(string_at(finding, "kind")).lower(), _tidy(string_at(finding, "ref"))
    )


def _tidy(text: str) -> str:
    return truncate(" ".join(well_formed(text).split()), MAX_FIELD_CHARS)
