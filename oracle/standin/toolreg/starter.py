"""The tools that tai tool init declares. None of them needs to be installed."""

from standin.toolreg.registry import RegisteredTool, Registry

__all__ = ["starter_registry"]

_MODELITH = "install modelith from github.com/stacklok/modelith"


def starter_registry() -> Registry:
    tools = (
        RegisteredTool(
            "modelith-lint",
            "modelith lint --format json",
            "every reference in the domain model resolves",
            result="json",
            repair_hint=_MODELITH,
        ),
        RegisteredTool(
            "modelith-render-check",
            "modelith render --check",
            "the rendered Markdown agrees with the model's YAML",
            repair_hint=_MODELITH,
        ),
        RegisteredTool(
            "skillsaw-eval",
            "skillsaw eval --json",
            "a skill meets the nine-part rubric",
            result="json",
            repair_hint="install skillsaw from github.com/StevenACoffman/skillsaw",
        ),
        RegisteredTool(
            "exegesis-verify",
            "exegesis verify",
            "distilled skills are valid and can be traced to their sources",
            repair_hint="install exegesis from github.com/StevenACoffman/exegesis",
        ),
    )
    return Registry(tools)
