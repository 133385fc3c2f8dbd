package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/goal"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/toolreg"
	"taidiff/port/py"
)

const (
	defaultGoalRounds = 3
	verdictAttempts   = 2
)

// pursueGoal works on a prompt that begins with /goal until a verifier finds it met.
func pursueGoal(ctx context.Context, a *agent.Agent, rest agent.Turn, prompt string) (string, error) {
	words := py.FieldsN(prompt, 1)
	if len(words) == 0 || words[0] != "/goal" {
		return rest(ctx, prompt)
	}
	if len(words) == 1 {
		return "", errors.New("say what the goal is: /goal TEXT")
	}
	rounds, err := a.Host.Setting("TAI_GOAL_ROUNDS", defaultGoalRounds)
	if err != nil {
		return "", err
	}
	// A turn that is resumed in a later round has that round's findings after the goal.
	retry := "\n\n" + data.Prompt("GOAL_RETRY_PROMPT")
	wanted, _, _ := strings.Cut(words[1], retry)
	verifier := &goalVerifier{agent: a, goal: wanted}
	for round := 1; ; round++ {
		answer, err := rest(ctx, prompt)
		if err != nil {
			return "", err
		}
		verdict, err := verifier.verify(ctx)
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		} else if err != nil {
			return "", unfinishedGoal(a, "the goal could not be verified: "+err.Error(), answer)
		}
		if verdict.Met() {
			a.Host.UI.Note(fmt.Sprintf("goal: met in round %d of %d", round, rounds))
			return answer, nil
		}
		a.Host.UI.Note(fmt.Sprintf("goal: not met in round %d of %d", round, rounds))
		if round == rounds {
			return "", unfinishedGoal(a,
				"the goal is not met, and TAI_GOAL_ROUNDS allows no further round:\n"+verdict.Report(), answer)
		}
		prompt = "/goal " + wanted + retry + "\n" + verdict.Report()
	}
}

func unfinishedGoal(a *agent.Agent, reason, answer string) error {
	return errors.New(a.Store.Redact(reason + "\nThe last answer was:\n" + answer))
}

// goalVerifier judges an agent's work in a conversation of its own, and has the repository's checks settle findings.
type goalVerifier struct {
	agent    *agent.Agent
	goal     string
	step     int
	outcomes map[*toolreg.Tool]checkOutcome // of this round
}

type checkOutcome struct {
	status   goal.Status
	evidence string
}

func (v *goalVerifier) verify(ctx context.Context) (goal.Verdict, error) {
	registry := usableRegistry(v.agent)
	v.outcomes = map[*toolreg.Tool]checkOutcome{}
	verdict, err := v.ask(ctx, offers(v.agent, registry))
	if err != nil {
		return verdict, err
	}
	for i, failure := range verdict.Failures {
		outcome, err := v.settle(ctx, failure, registry)
		if err != nil {
			return verdict, err
		}
		verdict.Failures[i].Status, verdict.Failures[i].Evidence = outcome.status, outcome.evidence
	}
	_, err = v.agent.Store.AddVerdict(v.agent.Session, v.goal, verdict.Met(), verdict.JSON())
	return verdict, err
}

func (v *goalVerifier) ask(ctx context.Context, checks string) (goal.Verdict, error) {
	a := v.agent
	var messages []llm.Message
	add := func(role llm.Role, content string) {
		messages = append(messages, llm.Message{Role: role, Content: a.Store.Redact(content)})
	}
	add(llm.RoleSystem, data.Prompt("GOAL_VERIFIER_PROMPT"))
	add(llm.RoleUser, goal.Brief(v.goal, a.Messages, checks))
	var problem error
	for range verdictAttempts {
		reply, err := a.Client.Complete(ctx, messages, nil, nil)
		if err != nil {
			return goal.Verdict{}, err
		}
		if v.step, err = a.Store.AddStep(a.Session, reply.PromptTokens, reply.CompletionTokens); err != nil {
			return goal.Verdict{}, err
		}
		verdict, err := goal.ParseVerdict(a.Store.Redact(reply.Text))
		if err == nil {
			return verdict, nil
		}
		problem = fmt.Errorf("the reply is no verdict: %w", err)
		add(llm.RoleAssistant, reply.Text)
		add(llm.RoleUser, problem.Error())
	}
	return goal.Verdict{}, problem
}

func (v *goalVerifier) settle(
	ctx context.Context, failure goal.Failure, registry toolreg.Registry,
) (_ checkOutcome, err error) {
	tool := cmp.Or(registry.FindByID(failure.Ref), registry.FindByVerifies(failure.Ref))
	switch {
	case failure.Ref == "":
		return checkOutcome{goal.Unconfirmed, "no-ref: it names no check"}, nil
	case tool == nil:
		return checkOutcome{goal.Unconfirmed, "unknown-ref: no check is named " + py.Repr(failure.Ref)}, nil
	case !tool.CanSettle(failure.Kind):
		return checkOutcome{
			goal.Unconfirmed,
			"wrong-kind: " + py.Repr(tool.ID) + " does not settle " + py.Repr(failure.Kind),
		}, nil
	}
	if _, ran := v.outcomes[tool]; !ran {
		v.outcomes[tool], err = v.run(ctx, tool)
	}
	return v.outcomes[tool], err
}

// run fails only with the vault, or at the end of ctx.
func (v *goalVerifier) run(ctx context.Context, tool *toolreg.Tool) (checkOutcome, error) {
	a := v.agent
	a.Host.UI.Note("goal: checking with " + tool.ID)
	done, err := RunRegistered(ctx, &agent.Call{Agent: a, Host: a.Host, ID: "goal", Step: v.step}, tool, nil)
	outcome, audited := checkOutcome{goal.Unconfirmed, done.Report}, "ok"
	switch _, denied := errors.AsType[host.Denied](err); {
	case ctx.Err() != nil:
		return outcome, context.Cause(ctx)
	case denied:
		audited, outcome.evidence = "denied", err.Error()
	case err != nil:
		audited, outcome.evidence = "error", "tool-failed: "+err.Error()
	case done.Code == 0:
		outcome.status = goal.Refuted
	case !done.TimedOut:
		outcome.status = goal.Confirmed
	}
	_, err = a.Store.AddAudit("goal", "run_check", py.Dumps(py.NewDict("id", tool.ID)), audited, outcome.evidence)
	return outcome, err
}
