package side

import (
	"context"
	"errors"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/stage"
)

// commandSide is an unmodified program, which is started once for each turn of a conversation.
type commandSide struct {
	opaque
	pair   *Pair
	role   compare.Role
	config project.Side
}

func (s *commandSide) Close() {}

func (s *commandSide) Identify(context.Context, Work) (Identity, error) {
	return s.pair.launcher.identifyProgram(s.config.Command), nil
}

func (s *commandSide) Call(context.Context, string, [][]byte) Stream { return noFunctions{} }

// noFunctions refuses every call.
type noFunctions struct{}

func (noFunctions) Close() {}

func (noFunctions) Next(Attempt) (compare.Answer, error) {
	return compare.Answer{Refusal: &compare.Refusal{What: "unbound", Why: "a command has no functions"}}, nil
}

func (s *commandSide) Converse(ctx context.Context, script *cases.Script, how Attempt) (compare.Answer, error) {
	c := s.config
	// The stage expands the arguments, because they may hold {prompt}.
	argv := append([]string{s.pair.launcher.program(c.Command[0])}, c.Command[1:]...)
	command := &stage.Command{Argv: argv, Env: c.Env, Stdin: c.Stdin, Files: c.Files, TTY: c.TTY, Timeout: how.Limit}
	a, failure, err := s.pair.play(ctx, s.role, stage.Side{Command: command}, script, how.Keep)
	a.Unobserved = []cases.Channel{cases.Result, cases.Schemas, cases.Messages, cases.Events}
	if failure != nil {
		a.Fault = newFault("was stopped: "+failure.Error(), a.Stderr)
		a.Fault.Timeout = errors.Is(failure, stage.ErrTimeout)
		return a, err
	}
	for _, exit := range array(a.Value, string(cases.Exit)) {
		if signal, killed := exit.(string); killed {
			a.Fault = endedFault("ended: "+signal, a.Stderr)
		}
	}
	return a, err
}
