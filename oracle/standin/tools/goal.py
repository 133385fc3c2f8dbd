"""The verify loop: a prompt that begins with /goal is worked on until a verifier finds it met."""

import json
from dataclasses import asdict, replace

from standin.agent.loop import TURN_WRAPPERS, Agent, Turn
from standin.agent.tool import Call
from standin.errors import TaiError
from standin.goal.brief import GOAL_RETRY_PROMPT, GOAL_VERIFIER_PROMPT, verifier_brief
from standin.goal.verdict import BadVerdict, GoalFailure, GoalVerdict, parse_verdict
from standin.host.approval import Denied
from standin.toolreg.registry import RegisteredTool, Registry
from standin.tools.registered import offers, run_registered, usable_registry, with_repair_hint
from standin.vault.audit import add_audit
from standin.vault.history import add_step
from standin.vault.verdicts import add_verdict

__all__ = ["GoalVerifier"]

DEFAULT_ROUNDS = 3
VERDICT_ATTEMPTS = 2


class GoalVerifier:
    """Judges an agent's work in a conversation of its own, and has registered tools settle findings."""

    def __init__(self, agent: Agent, goal: str) -> None:
        self._agent = agent
        self._goal = goal
        self._step = 0
        self._outcomes: dict[RegisteredTool, tuple[str, str]] = {}

    def verify(self) -> GoalVerdict:
        agent, registry = self._agent, usable_registry(self._agent)
        self._outcomes.clear()
        claimed = self._ask(offers(agent, registry))
        verdict = GoalVerdict(tuple(self._settle(failure, registry) for failure in claimed.failures))
        add_verdict(agent.store, agent.session, self._goal, verdict.met, list(map(asdict, verdict.failures)))
        return verdict

    def _ask(self, checks: str) -> GoalVerdict:
        agent = self._agent
        messages = [
            {"role": "system", "content": GOAL_VERIFIER_PROMPT},
            {"role": "user", "content": verifier_brief(self._goal, agent.messages, checks)},
        ]
        for _ in range(VERDICT_ATTEMPTS):
            reply = agent.client.complete(agent.store.redact(messages))
            self._step = add_step(agent.store, agent.session, reply.prompt_tokens, reply.completion_tokens)
            try:
                return parse_verdict(agent.store.redact(reply.text))
            except BadVerdict as error:
                problem = f"the reply is no verdict: {error}"
            messages += [{"role": "assistant", "content": reply.text}, {"role": "user", "content": problem}]
        raise TaiError(problem)

    def _settle(self, failure: GoalFailure, registry: Registry) -> GoalFailure:
        if not failure.ref:
            return replace(failure, evidence="no-ref: it names no check")
        if not (tool := registry.find_by_id(failure.ref) or registry.find_by_verifies(failure.ref)):
            return replace(failure, evidence=f"unknown-ref: no check is named {failure.ref!r}")
        if not tool.can_settle(failure.kind):
            return replace(failure, evidence=f"wrong-kind: {tool.id!r} does not settle {failure.kind!r}")
        if tool not in self._outcomes:
            self._outcomes[tool] = self._run(tool)
        status, evidence = self._outcomes[tool]
        return replace(failure, status=status, evidence=evidence)

    def _run(self, tool: RegisteredTool) -> tuple[str, str]:
        """Returns the status that a tool gives its findings, and the evidence."""
        self._agent.host.ui.note(f"goal: checking with {tool.id}")
        status, outcome = "unconfirmed", "ok"
        try:
            done = run_registered(Call(self._agent, "goal", self._step), tool)
            evidence = with_repair_hint(done.envelope, tool) if done.code else done.envelope
            if not done.timed_out:
                status = "confirmed" if done.code else "refuted"
        except Denied as error:
            outcome, evidence = "denied", str(error)
        except (TaiError, OSError) as error:
            outcome, evidence = "error", f"tool-failed: {error}"
        add_audit(self._agent.store, "goal", "run_check", json.dumps({"id": tool.id}), outcome, evidence)
        return status, evidence


def _pursue(agent: Agent, rest: Turn, prompt: str) -> str:
    words = prompt.split(None, 1)
    if words[:1] != ["/goal"]:
        return rest(prompt)
    if len(words) == 1:
        raise TaiError("say what the goal is: /goal TEXT")
    rounds = agent.host.setting("TAI_GOAL_ROUNDS", DEFAULT_ROUNDS)
    # A turn that is resumed in a later round has that round's findings after the goal.
    goal = words[1].partition(f"\n\n{GOAL_RETRY_PROMPT}")[0]
    verifier = GoalVerifier(agent, goal)
    for number in range(1, rounds + 1):
        answer = rest(prompt)
        try:
            verdict = verifier.verify()
        except TaiError as error:
            raise _unfinished(agent, f"the goal could not be verified: {error}", answer) from error
        agent.host.ui.note(f"goal: {'met' if verdict.met else 'not met'} in round {number} of {rounds}")
        if verdict.met:
            return answer
        prompt = f"/goal {goal}\n\n{GOAL_RETRY_PROMPT}\n{verdict.report()}"
    reason = f"the goal is not met, and TAI_GOAL_ROUNDS allows no further round:\n{verdict.report()}"
    raise _unfinished(agent, reason, answer)


def _unfinished(agent: Agent, reason: str, answer: str) -> TaiError:
    return TaiError(agent.store.redact(f"{reason}\nThe last answer was:\n{answer}"))


TURN_WRAPPERS["goal"] = _pursue
