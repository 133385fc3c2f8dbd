package engine

import (
	"context"

	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// conclude examines the mismatches and checks the accept rules. It returns the first error, which may be the run's.
// After an error it runs nothing more, but still reports what has been counted.
func (r *run) conclude(ctx context.Context, err error) error {
	ruleHits := map[int]int{}
	for _, s := range r.suites {
		r.status.Store("shrinking the mismatches of " + s.Plan().Name)
		tally := r.states[s].tally
		examiner := triage.NewExaminer(s, r.gate, r.runner(ctx, s))
		examiner.NoShrink = r.Replay || r.NoShrink
		examiner.Err = err
		if totals := &tally.Totals; totals.Generated > 0 && !totals.Returns {
			totals.Returns = examiner.ReferenceReturns(r.Seed, totals.Generated)
		}
		r.report.AddSuite(s, tally, examiner.Group(&tally.Hits))
		err = examiner.Err
		for rule, hits := range tally.RuleHits {
			ruleHits[rule] += hits
		}
	}
	r.report.AddMasks()

	for i, rule := range r.gate.Rules {
		// The first shard of a run checks the rules of its suites. Any run checks a rule that it relied on.
		check := ruleHits[i] > 0 || !r.Replay && r.Shard == 0 && r.Has(rule.Suite)
		stale := false
		if check && err == nil {
			stale, err = r.gate.Stale(rule, func(s suite.Suite) suite.RunFunc { return r.runner(ctx, s) })
		}
		r.report.AddRule(rule, ruleHits[i], stale)
	}
	return err
}
