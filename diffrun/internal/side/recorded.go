package side

import (
	"context"
	"errors"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/worker"
	"taidiff/port/py/porttest/recorded"
)

// Recording holds the reference's answers. It is safe for concurrent use.
type Recording interface {
	// Identity describes the reference as it was recorded. Its Python is the value of {python_version}.
	Identity() Identity
	// Find returns the line of a case.
	Find(c *cases.Case, input []byte) (line recorded.Line, found bool, err error)
}

// UseRecording puts a recording in the reference's place. It must be called before Prepare.
func (l *Launcher) UseRecording(r Recording) { l.recording = r }

// recordedSide answers from a recording. Without one, it stands for a port that is not run.
type recordedSide struct {
	opaque
	pair      *Pair
	recording Recording
}

func (recordedSide) Close() {}

func (s recordedSide) Identify(context.Context, Work) (Identity, error) {
	if s.recording == nil {
		return Identity{}, nil
	}
	return s.recording.Identity(), nil
}

func (s recordedSide) Call(context.Context, string, [][]byte) Stream { return s }

func (s recordedSide) Next(how Attempt) (compare.Answer, error) {
	if s.recording == nil || how.Case == nil {
		return compare.Answer{}, errors.New("this needs a side that can be run, and not a recording")
	}
	line, found, err := s.recording.Find(how.Case, how.Input)
	if !found {
		return Unrecorded("no answer was recorded"), err
	}
	return s.pair.Thaw(line, how.Case.Script != nil)
}

func (s recordedSide) Converse(_ context.Context, _ *cases.Script, how Attempt) (compare.Answer, error) {
	return s.Next(how)
}

// AnswerInTest returns the answer that a port gave under `go test`.
func AnswerInTest(q recorded.Question) (compare.Answer, error) {
	if q.Panic != "" {
		return compare.Answer{Fault: endedFault("panicked", q.Panic)}, nil
	}
	reply, err := worker.ParseReply(q.Reply, 0, nil)
	a := answerOf(reply)
	a.Unobserved = []cases.Channel{cases.Files, cases.Rows}
	if len(q.Printed) > 0 {
		a.Value = a.Value.With(string(cases.Stdout), wire.Text(q.Printed))
	}
	return a, err
}

// Unrecorded returns the answer to a case that a recording cannot answer.
func Unrecorded(why string) compare.Answer {
	return compare.Answer{Refusal: &compare.Refusal{What: why, Unrecorded: true}}
}
