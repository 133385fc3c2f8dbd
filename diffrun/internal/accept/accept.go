// Package accept turns findings into rules.
//
// A rule starts from the forms that a finding took in its run, so that run is green once all are accepted. For a cheap
// suite, more seeds are then run (survey.go). They show further forms of the same cause, and inputs that the rule must
// not cover.
package accept

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// Request says which findings to accept: those of some saved cases, some of the last run's by ID, or all of those.
type Request struct {
	Paths, Findings []string
	All             bool
	Kind, Reason    string
	// Options gives the last run's output folder, and the jobs and the time of the survey.
	engine.Options
}

// Outcome is what accepting did.
type Outcome struct {
	Added []gate.Rule
	// Already names the cases whose findings had rules before.
	Already []string
	// Left holds the differences that are still open in the accepted cases. They belong to other findings.
	Left []compare.Diff
	// Unseen holds the IDs of other findings that only the survey met.
	Unseen map[string]bool
	// Unsettled names the suites for which the survey's time ran out before a whole round showed nothing new.
	Unsettled []string
}

// acceptor holds what one request works with.
type acceptor struct {
	Request
	Outcome
	launcher *side.Launcher
	gate     *gate.Gate
	runner   func(suite.Suite) suite.RunFunc
	batches  suite.BatchFunc
	suites   map[string]suite.Suite
	met      []*target // the findings of the survey that are accepted too
}

// Accept adds a rule for each finding to the project's file of rules.
// A finding that cannot be accepted gives an error, and the others are accepted all the same.
func Accept(ctx context.Context, l *side.Launcher, g *gate.Gate, r Request) (Outcome, error) {
	chosen, others, err := choose(r)
	if err == nil {
		err = l.Prepare(ctx)
	}
	if err != nil {
		return Outcome{}, err
	}
	a := &acceptor{Request: r, launcher: l, gate: g, suites: map[string]suite.Suite{}}
	a.Unseen = map[string]bool{}
	a.runner = func(s suite.Suite) suite.RunFunc { return suite.On(ctx, s, l.Pair(0)) }
	a.batches = suite.BatchesOn(ctx, l.Pair(0))
	var refused error
	chosen = slices.DeleteFunc(chosen, func(t *target) bool {
		needsRule, err := a.check(ctx, t)
		refused = errors.Join(refused, err)
		return !needsRule
	})
	if len(chosen) == 0 || ctx.Err() != nil {
		return a.Outcome, refused
	}
	others = slices.DeleteFunc(others, func(t *target) bool { return !a.mayHide(ctx, chosen, t) })
	matching, err := a.survey(ctx, chosen, others)
	if err == nil {
		err = a.write(ctx, slices.Concat(chosen, a.met), others, matching)
	}
	return a.Outcome, errors.Join(refused, err)
}

// open reads a target's case, and prepares its suite.
func (a *acceptor) open(ctx context.Context, t *target) error {
	var err error
	t.record, err = cases.Load(t.path)
	if err != nil {
		return err
	}
	t.suite, err = suite.ForCase(a.launcher.Project, t.record.Case)
	if err != nil {
		return err
	}
	if prepared := a.suites[t.record.Suite]; prepared != nil {
		t.suite = prepared
		return a.Recording.Seek([]cases.Case{t.record.Case})
	}
	a.suites[t.record.Suite] = t.suite
	if a.Recording != nil {
		return a.Recording.Prepare(ctx, []suite.Suite{t.suite}, a.gate.Agreeing())
	}
	return suite.Prepare(ctx, []suite.Suite{t.suite}, a.launcher.Pair(0).Side(compare.Ref))
}

// try runs a target's case, unless one of some others has the same.
func (a *acceptor) try(t *target, tried []*target) error {
	if i := slices.IndexFunc(tried, func(other *target) bool { return other.path == t.path }); i >= 0 {
		t.trial = tried[i].trial
		return nil
	}
	var err error
	t.trial, err = a.gate.Try(t.suite, a.runner(t.suite), suite.Encode(t.record.Case), 0)
	return err
}

// check runs a target's case, and reports whether it shows a steady difference that needs a rule.
func (a *acceptor) check(ctx context.Context, t *target) (needsRule bool, err error) {
	if err := a.open(ctx, t); err != nil {
		return false, err
	}
	if err := a.try(t, nil); err != nil {
		return false, err
	}
	switch {
	case t.trial.NotRun != "":
		return false, fmt.Errorf("%s cannot be run: %s", t.path, t.trial.NotRun)
	case len(t.trial.All) == 0:
		return false, fmt.Errorf("%s matches, so there is nothing to accept", t.path)
	}
	own := t.ownDiffs()
	if len(own) == 0 && t.id != "" {
		return false, fmt.Errorf("%s no longer shows finding %s; run again, and accept what that run finds", t.path, t.id)
	}
	hasRule := t.id == "" || slices.ContainsFunc(a.gate.Rules, func(r gate.Rule) bool { return r.Finding == t.id })
	if hasRule && !slices.ContainsFunc(t.trial.Open, t.covered) {
		a.Already = append(a.Already, t.path)
		return false, nil
	}
	examiner := triage.NewExaminer([]suite.Suite{t.suite}, a.gate, a.batches)
	examiner.NoShrink = t.id != "" // The run has compared each side with itself already.
	if err := examiner.CheckStable(t.trial, own); err != nil {
		return false, fmt.Errorf("%s: %w", t.path, err)
	}
	return true, nil
}

// mayHide runs another finding's case if a new rule might cover it, and reports whether it still differs.
func (a *acceptor) mayHide(ctx context.Context, chosen []*target, other *target) bool {
	if a.open(ctx, other) != nil { // Its case may have been deleted since the run.
		return false
	}
	scope := other.suite.Plan().MaskScope
	if !slices.ContainsFunc(chosen, func(t *target) bool { return t.suite.Plan().MaskScope == scope }) {
		return false
	}
	return a.try(other, chosen) == nil && slices.ContainsFunc(other.trial.Open, other.shown)
}

// write makes the rules, and stores them with the inputs that they must not cover.
func (a *acceptor) write(ctx context.Context, chosen, others []*target, matching map[string]*triage.Sample) error {
	conversations, err := a.conversationPins(ctx, chosen, others)
	if err != nil {
		return err
	}
	var pins []gate.Pin
	var unpin []cases.Case
	for _, t := range chosen {
		rule := gate.NewRule(t.trial.Case, t.forms)
		rule.Finding = t.id
		rule.Kind = a.Kind
		rule.Reason = a.Reason
		if t.path != "" {
			rule.Case = a.nameInRules(t.path)
		}
		rule.Answer = t.suite.Pin(t.trial.Answers.Port)
		own := append(needing(matching[t.trial.Suite], t.trial.Suite, t.forms), conversations[t]...)
		for _, other := range others {
			hidden := func(d compare.Diff) bool { return other.shown(d) && rule.Accepts(&other.trial, d) }
			if other.path != t.path && slices.ContainsFunc(other.trial.Open, hidden) {
				own = append(own, pinOf(&other.trial, chosen, others))
			}
		}
		rule.Pinned = len(own) > 0
		pins = append(pins, own...)
		unpin = append(unpin, t.trial.Case)
		a.Added = append(a.Added, rule)
	}
	renewed, dropped, err := a.reviewPins(others)
	if err != nil {
		return err
	}
	pins, unpin = append(renewed, pins...), append(unpin, dropped...)
	for i, t := range chosen {
		if t.path != "" && slices.IndexFunc(chosen, func(other *target) bool { return other.path == t.path }) == i {
			a.Left = append(a.Left, compare.Leading(a.leftOpen(&t.trial))...)
		}
	}
	if err := a.gate.Add(a.Added, pins, unpin); err != nil {
		a.Outcome = Outcome{}
		return err
	}
	return nil
}

// reviewPins runs the earlier pins, which may differ by now through a bug that is being accepted.
// Such a call is dropped. A conversation still has much that is right, so it is pinned anew.
func (a *acceptor) reviewPins(others []*target) (renewed []gate.Pin, dropped []cases.Case, err error) {
	for _, c := range a.gate.Agreeing() {
		s := a.suites[c.Suite]
		if s == nil {
			continue
		}
		limit := s.Plan().Policy.HangLimit
		if s.Plan().Policy.Costly { // A conversation may well take longer than that.
			limit = 0
		}
		trial, err := a.gate.Try(s, a.runner(s), suite.Encode(c), limit)
		if err != nil {
			return nil, nil, err
		}
		isOther := slices.ContainsFunc(others, func(t *target) bool { return slices.Equal(t.trial.Bytes, trial.Bytes) })
		isNeeded := func(r gate.Rule) bool {
			return r.Pinned && slices.ContainsFunc(trial.Open, func(d compare.Diff) bool { return r.Accepts(&trial, d) })
		}
		switch {
		case isOther || !slices.ContainsFunc(a.Added, isNeeded): // A rule that is not pinned covers it as it is.
		case s.Plan().Policy.Costly:
			renewed = append(renewed, gate.PinOf(&trial, a.leftOpen(&trial)))
		default:
			dropped = append(dropped, c)
		}
	}
	return renewed, dropped, nil
}

// leftOpen returns the open differences of a trial that none of the new rules covers.
func (a *acceptor) leftOpen(t *gate.Trial) []compare.Diff {
	return slices.DeleteFunc(slices.Clone(t.Open), func(d compare.Diff) bool {
		return slices.ContainsFunc(a.Added, func(r gate.Rule) bool { return r.Accepts(t, d) })
	})
}

// nameInRules returns a case's path relative to the file of rules, if the case lies below that file's folder.
func (a *acceptor) nameInRules(path string) string {
	path, _ = filepath.Abs(path) // It fails only without a current folder, and the case has just been read.
	if rel, err := filepath.Rel(filepath.Dir(a.launcher.Project.Rules), path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return ""
}
