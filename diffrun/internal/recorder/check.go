package recorder

import (
	"context"
	"sync"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// Change tells of the recorded answers of one suite that the reference no longer gives.
type Change struct {
	Cases int
	// Example shows the shortest of them.
	Example string

	input string
}

// Checked is the outcome of Check.
type Checked struct {
	// Cases counts the recorded answers that were checked, and NotRun those that this machine cannot check.
	Cases, NotRun int
	Changes       []*Change
}

// Check runs the cases of the job's Recording on the reference, and compares as a run does.
// The suites must have been supplied by that recording.
func Check(ctx context.Context, job Job, suites []suite.Suite) (Checked, error) {
	var mu sync.Mutex
	var checked Checked
	askers := map[suite.Suite]*asker{}
	changes := map[suite.Suite]*Change{}
	for _, s := range suites {
		askers[s] = &asker{suite: s}
		changes[s] = &Change{}
	}
	take := func(pair *side.Pair, _ int, s suite.Suite, batch []suite.Encoded) error {
		answers, err := askers[s].answers(ctx, pair.Side(compare.Ref), batch)
		if err != nil {
			return err
		}
		for i, c := range batch {
			line, _, err := job.Recording.Find(&c.Case, c.Bytes)
			if err != nil {
				return err
			}
			stored, err := pair.Thaw(line, c.Script != nil)
			if err != nil {
				return err
			}
			if isUnrecorded(stored) {
				continue
			}
			diffs := compare.Leading(differences(s, c, stored, answers[i]))
			mu.Lock()
			if isUnrecorded(answers[i]) {
				checked.NotRun++
			} else {
				checked.Cases++
				changes[s].count(s, c, diffs, stored, answers[i])
			}
			mu.Unlock()
		}
		return nil
	}
	_, err := engine.Deal(ctx, job.Options, job.Launcher, job.Gate, suites, job.Progress, take)
	for _, s := range suites {
		if changes[s].Cases > 0 {
			checked.Changes = append(checked.Changes, changes[s])
		}
	}
	return checked, err
}

func isUnrecorded(a compare.Answer) bool { return a.Refusal != nil && a.Refusal.Unrecorded }

func (ch *Change) count(s suite.Suite, c suite.Encoded, diffs []compare.Diff, stored, now compare.Answer) {
	if len(diffs) == 0 {
		return
	}
	ch.Cases++
	input := string(c.Bytes)
	if ch.Cases == 1 || len(input) < len(ch.input) || len(input) == len(ch.input) && input < ch.input {
		ch.input = input
		ch.Example = showChange(s, c, diffs[0], stored, now, "then", "now")
	}
}
