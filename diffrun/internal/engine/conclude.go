package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// By default, examining may take examineFactor times as long as the run did, and at least minExamine.
const (
	examineFactor = 2
	minExamine    = 5 * time.Second
)

// scope is the suites that run the same code, so that one cause can show in any of them.
type scope struct {
	suites   []suite.Suite
	hits     *triage.Hits
	examiner *triage.Examiner
	findings []*triage.Finding
}

// scopesOf groups suites by their code. All the conversation suites are one scope.
func scopesOf(suites []suite.Suite) []*scope {
	var scopes []*scope
	byName := map[string]*scope{}
	for _, s := range suites {
		plan := s.Plan()
		if byName[plan.MaskScope] == nil {
			byName[plan.MaskScope] = &scope{hits: triage.NewHits(plan.Policy.Costly)}
			scopes = append(scopes, byName[plan.MaskScope])
		}
		byName[plan.MaskScope].suites = append(byName[plan.MaskScope].suites, s)
	}
	return scopes
}

// conclude examines the mismatches and checks the accept rules. It returns the first error, which may be the run's.
// After an error it runs nothing more, but still reports what has been counted.
func (r *run) conclude(ctx context.Context, err error) error {
	if err == nil {
		err = r.searchForReturns(ctx)
	}
	err = r.examine(ctx, err)
	ruleHits := map[int]int{}
	for _, s := range r.suites {
		tally := r.states[s].tally
		r.report.AddSuite(s, tally)
		for rule, hits := range tally.RuleHits {
			ruleHits[rule] += hits
		}
	}
	for _, sc := range r.scopes {
		if sc.examiner != nil {
			r.report.AddFindings(sc.suites, sc.findings, sc.examiner)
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

// searchForReturns tries further cases in each suite whose reference has only raised.
func (r *run) searchForReturns(ctx context.Context) (err error) {
	for _, s := range r.suites {
		if totals := &r.states[s].tally.Totals; err == nil && totals.Generated > 0 && !totals.Returns {
			totals.Returns, err = triage.ReferenceReturns(s, r.runner(ctx, s), r.Seed, totals.Generated)
		}
	}
	return err
}

// examine turns the mismatches of each scope into findings. The scopes share the jobs and the time.
func (r *run) examine(ctx context.Context, runErr error) error {
	allowed := r.Examine
	if allowed == 0 {
		allowed = max(minExamine, examineFactor*time.Since(r.start))
	}
	deadline := time.Now().Add(allowed)
	todo := slices.DeleteFunc(slices.Clone(r.scopes), func(sc *scope) bool { return sc.hits.Empty() })
	// What a small scope leaves of its time goes to the later ones.
	slices.SortStableFunc(todo, func(a, b *scope) int { return a.hits.Work() - b.hits.Work() })
	pool := newJobs(r.Jobs)
	var group sync.WaitGroup
	for i, sc := range todo {
		job, _ := pool.take(context.WithoutCancel(ctx), r.Jobs)
		pair := r.launcher.Pair(job)
		e := triage.NewExaminer(sc.suites, r.gate, suite.BatchesOn(ctx, pair))
		e.NoShrink = r.Replay || r.NoShrink || r.Recording != nil
		e.Err = runErr
		rounds := (len(todo) - i + r.Jobs - 1) / r.Jobs
		shares := 1
		if i < r.Jobs { // A job's first scope also has to start the processes that trace and repeat.
			shares++
		}
		e.Deadline = time.Now().Add(time.Until(deadline) * time.Duration(shares) / time.Duration(rounds-1+shares))
		name := sc.suites[len(sc.suites)-1].Plan().Name
		e.Progress = func(done, all int) { r.status.Store(fmt.Sprintf("examining %s: %d of %d", name, done, all)) }
		e.Found = func(f *triage.Finding) { r.tell("found: " + report.Headline(f.Case.Suite, f.Diff)) }
		sc.examiner = e
		e.Probes = r.supplier.Probes(ctx, sc.suites[0], job)
		group.Go(func() {
			sc.findings = e.Group(sc.hits)
			pool.release(job)
		})
	}
	group.Wait()
	for _, sc := range todo {
		if runErr == nil {
			runErr = sc.examiner.Err
		}
	}
	return runErr
}
