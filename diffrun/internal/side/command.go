package side

import (
	"cmp"
	"context"
	"errors"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/stage"
)

// maxPlays bounds how often one conversation is played, when the machine got in the way of observing it.
const maxPlays = 3

// commandSide is an unmodified program. It is started once for each turn of a conversation, or once for a session.
type commandSide struct {
	opaque
	pair   *Pair
	role   compare.Role
	config project.Side
	// coverage is nil unless the side records the lines that it reaches.
	coverage *commandCoverage
}

func newCommandSide(pair *Pair, role compare.Role, instance int) Side {
	l := pair.launcher
	s := &commandSide{pair: pair, role: role, config: l.Project.Side(role)}
	if l.options.Cover && role == compare.Ref && instance == 0 {
		s.coverage = newCommandCoverage(pair)
	}
	return s
}

func (s *commandSide) Close() {}

func (s *commandSide) Identify(context.Context, Work) (Identity, error) {
	_, err := s.argv()
	return s.pair.launcher.identifyProgram(s.config.Command), err
}

func (s *commandSide) Coverage(context.Context) ([]FileCoverage, error) {
	if s.coverage == nil {
		return nil, nil
	}
	return s.coverage.read()
}

func (s *commandSide) Call(context.Context, string, [][]byte) Stream { return noFunctions{} }

// noFunctions refuses every call.
type noFunctions struct{}

func (noFunctions) Close() {}

func (noFunctions) Next(Attempt) (compare.Answer, error) {
	return compare.Answer{Refusal: &compare.Refusal{What: "unbound", Why: "a command has no functions"}}, nil
}

// argv returns the command line. The stage expands its arguments, because they may hold {prompt}.
func (s *commandSide) argv() ([]string, error) {
	argv := append([]string{s.pair.launcher.program(s.config.Command[0])}, s.config.Command[1:]...)
	if s.coverage == nil {
		return argv, nil
	}
	return s.coverage.wrap(argv)
}

func (s *commandSide) Converse(ctx context.Context, script *cases.Script, how Attempt) (compare.Answer, error) {
	argv, err := s.argv()
	if err != nil {
		return compare.Answer{}, err
	}
	c := s.config
	p := s.pair.launcher.Project
	command := &stage.Command{
		Argv: argv, Env: c.Env, Stdin: c.Stdin, Files: c.Files, TTY: c.TTY, Timeout: how.Limit,
		Session: c.Session, JoinTurns: p.Reference.Session || p.Port.Session,
	}
	if c.Session {
		command.Stdin = cmp.Or(c.Stdin, "{prompt}\n")
	}
	for plays := 1; ; plays++ {
		start := time.Now()
		a, seen, err := s.pair.play(ctx, s.role, stage.Side{Command: command}, script, how.Keep)
		timedOut := errors.Is(seen.Err, stage.ErrTimeout)
		// A large program's first start compiles it, and a later start goes on from there.
		wasCompiling := timedOut && compiledSince(s.pair.launcher.bytecodeFolder(), start)
		if err == nil && plays < maxPlays && (seen.Blurred || wasCompiling) {
			continue
		}
		a.Unobserved = cases.WorkerChannels()
		if seen.Err != nil {
			a.Fault = newFault("was stopped: "+seen.Err.Error(), a.Stderr)
			a.Fault.Timeout = timedOut
		} else if seen.Crash != "" {
			a.Fault = endedFault("ended: "+seen.Crash, a.Stderr)
		}
		return a, err
	}
}
