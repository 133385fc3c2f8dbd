package recorder

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

const (
	// maxHangs is the number of time-outs in one suite at which recording gives up. Each costs the whole limit.
	maxHangs = 8
	// hashSeeds is the number of the reference's instances that repeats go round.
	hashSeeds = 4
)

// UnstableError says that the reference differs from itself, so that there is no one answer to record.
type UnstableError struct{ text string }

func (e *UnstableError) Error() string { return e.text }

// asker gets the reference's answers to the cases of one suite. It is safe for concurrent use.
type asker struct {
	suite suite.Suite
	hangs atomic.Int64
}

// answers runs a batch on one instance of the reference. A time-out counts only if it repeats.
func (k *asker) answers(ctx context.Context, on side.Side, batch []suite.Encoded) ([]compare.Answer, error) {
	s := k.suite
	plan := s.Plan()
	answers := make([]compare.Answer, len(batch))
	var runnable []suite.Encoded
	for i, c := range batch {
		if plan.Unfit != "" {
			answers[i] = side.Unrecorded(plan.Unfit)
		} else if why := s.Obstacle(c.Case); why != "" {
			answers[i] = side.Unrecorded("when it was recorded, " + why)
		} else {
			runnable = append(runnable, c)
		}
	}
	stream := s.Run(ctx, on, compare.Ref, runnable)
	defer stream.Close()
	for i, c := range batch {
		if answers[i].Refusal != nil {
			continue
		}
		a, err := stream.Next(side.Attempt{Limit: plan.Policy.Timeout})
		if err == nil && a.Hung() {
			a, err = suite.RunOne(ctx, s, on, compare.Ref, c, 0)
		}
		if err != nil {
			return nil, err
		}
		if a.Hung() && k.hangs.Add(1) >= maxHangs {
			const problem = "the reference keeps running out of time, as in %s; narrow the suite's args, or raise `timeout`"
			return nil, fmt.Errorf(problem, s.ShowInput(c.Case))
		}
		answers[i] = a
	}
	return answers, nil
}

// steadyAnswers returns the answers that will hold in another run. It asks a second reference too, which has other
// paths and another hash seed. A case whose answer depends on the paths gets none.
func (k *asker) steadyAnswers(ctx context.Context, pair, other *side.Pair, batch []suite.Encoded) ([]compare.Answer, error) {
	answers, err := k.answers(ctx, pair.Side(compare.Ref), batch)
	if err != nil {
		return nil, err
	}
	again, err := k.answers(ctx, other.Instance(compare.Ref, 1), batch)
	if err != nil {
		return nil, err
	}
	for i, c := range batch {
		isScript := c.Script != nil
		line, second := pair.Freeze(nil, answers[i], isScript), other.Freeze(nil, again[i], isScript)
		if bytes.Equal(line.Answer, second.Answer) && bytes.Equal(line.Remarks, second.Remarks) {
			continue
		}
		moved, err := pair.Thaw(second, isScript)
		if err != nil {
			return nil, err
		}
		if len(differences(k.suite, c, answers[i], moved)) == 0 {
			continue
		}
		if err := k.checkStable(ctx, pair, c, answers[i]); err != nil {
			return nil, err
		}
		answers[i] = side.Unrecorded("the answer changes with the scratch folder, and so was not recorded")
	}
	return answers, nil
}

// checkStable repeats a case at the same paths, and returns an UnstableError if the answer changes.
func (k *asker) checkStable(ctx context.Context, pair *side.Pair, c suite.Encoded, first compare.Answer) error {
	s := k.suite
	for i := range s.Plan().Policy.Repeats {
		later, err := suite.RunOne(ctx, s, pair.Instance(compare.Ref, (i+1)%hashSeeds), compare.Ref, c, 0)
		if err != nil {
			return err
		}
		diffs := compare.Leading(differences(s, c, first, later))
		if len(diffs) == 0 {
			continue
		}
		text := "UNSTABLE " + showChange(s, c, diffs[0], first, later, "once", "again")
		const cure = "\nthe reference differs from itself, so nothing was recorded; mend that, or add a mask:\n"
		return &UnstableError{text + cure + gate.SuggestMask(s, diffs[0])}
	}
	return nil
}

// differences compares two answers of the reference. Unlike two sides, two answers that fail alike agree.
func differences(s suite.Suite, c suite.Encoded, a, b compare.Answer) []compare.Diff {
	bothRefuse := a.Refusal != nil && b.Refusal != nil
	sameFault := a.Fault != nil && b.Fault != nil && (a.Hung() && b.Hung() || a.Fault.Cause == b.Fault.Cause)
	if bothRefuse || sameFault {
		return nil
	}
	a.Missed, b.Missed = nil, nil
	return s.Compare(c, compare.Answers{Ref: a, Port: b}, false)
}

// showChange describes a difference between two answers of the reference, each under its label.
func showChange(s suite.Suite, c suite.Encoded, d compare.Diff, a, b compare.Answer, labelA, labelB string) string {
	evidence := report.Explain(d, a.Shown(), b.Shown())
	const format = "%s\n  input   %s\n  %-7s %s\n  %-7s %s"
	return fmt.Sprintf(format, report.Headline(c.Suite, d), s.ShowInput(c.Case), labelA, evidence.Ref, labelB, evidence.Port)
}
