package engine

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/finding"
	"taidiff/diffrun/internal/shrink"
)

// budget is how much work a mismatch is worth. The limits are counts, so that results do not depend on load.
type budget struct {
	repeats, orderRepeats int // of each side against itself; a small Go map keeps its order most of the time
	tries, triesInSuite   int // of the shrinker
}

var (
	functionBudget     = budget{repeats: 8, orderRepeats: 64, tries: 3000, triesInSuite: 60_000}
	conversationBudget = budget{repeats: 3, orderRepeats: 16, tries: 120, triesInSuite: 600}
)

const (
	twins = 3 // further processes of each side
	// A hang is shrunk with a short limit, in few tries, since each success takes that long.
	hangLimit = 500 * time.Millisecond
	hangCost  = 300
	crashCost = 10
	// maxTrials bounds the answers that are remembered.
	maxTrials = 256
	// largeInput is the number of bytes that count as one more try, and past which answers are not remembered.
	largeInput = 32 << 10
)

// trial is one case that was run again.
type trial struct {
	cases.Case
	input   []byte
	answers [2]answer
	judgement
	// wobbles is where each side differed from itself, in so many repeats.
	wobbles [2][]wobble
	repeats int
}

type wobble struct {
	compare.Diff
	again answer
}

// examiner looks into one suite's mismatches, on one rig.
type examiner struct {
	*rig
	ctx     context.Context
	suite   *suite
	budget  budget
	literal bool // cases are left as they are
	trials  map[string]*trial
	shrunk  []*trial
	err     error // the first, after which nothing more is run
}

func (r *run) examiner(ctx context.Context, su *suite, err error) *examiner {
	e := &examiner{rig: r.rig(0), ctx: ctx, suite: su, budget: functionBudget, literal: r.replay || r.NoShrink, trials: map[string]*trial{}, err: err}
	if su.function == nil {
		e.budget = conversationBudget
	}
	return e
}

// try runs a case on both sides. It returns nil once there has been an error.
func (e *examiner) try(c cases.Case, limit time.Duration) *trial {
	t := &trial{Case: c, input: wire.Encode(c.Input())}
	if known := e.trials[string(t.input)]; known != nil && known.Origin == c.Origin {
		return known
	}
	if e.err == nil {
		t.answers, e.err = e.both(e.ctx, e.suite, c, attempt{limit: limit})
	}
	if e.err != nil {
		return nil
	}
	if t.judgement = e.judge(e.suite, c, t.input, t.answers, false); len(e.trials) >= maxTrials {
		clear(e.trials)
	}
	if limit == 0 && len(t.input) < largeInput {
		e.trials[string(t.input)] = t
	}
	return t
}

// seekReturn asks the reference alone for more generated cases, if it raised on each of so few that it may be chance.
func (e *examiner) seekReturn() {
	const enough = 200
	t := &e.suite.totals
	for i := t.Generated; i > 0 && i < enough && !t.Returns && e.suite.function != nil && e.err == nil; i++ {
		var a answer
		if a, e.err = e.one(e.ctx, e.suite, e.suite.generate(e.Seed, i), ref, attempt{}); a.fault != nil {
			return
		}
		t.Returns = e.err == nil && a.returned()
	}
}

func (t *trial) find(match func(compare.Diff) bool) (compare.Diff, bool) {
	if t != nil {
		if i := slices.IndexFunc(t.open, match); i >= 0 {
			return t.open[i], true
		}
	}
	return compare.Diff{}, false
}

func (e *examiner) examine(b *finding.Bucket) finding.Witness {
	var limit time.Duration
	if b.Diff.Channel == "timeout" {
		if limit = hangLimit; b.Case.Script != nil {
			limit = 4 * hangLimit
		}
		limit = min(limit, e.limit(b.Case.Script != nil))
	}
	t := e.try(b.Case, limit)
	if t == nil {
		return finding.Witness{Case: b.Case, Diff: b.Diff, Unexamined: true}
	}
	d, again := t.find(func(d compare.Diff) bool { return d.Within(b.Diff) })
	if !again {
		if d, again = t.find(b.Diff.SameKind); !again {
			d = b.Diff
		}
	}
	if w, unstable := e.unsteady(t, d, !again); unstable {
		return w
	}
	if !again {
		w := e.witness(t, d)
		w.Unstable = "one side"
		return w
	}
	if !e.literal && b.Case.Origin.Source != cases.Saved && d.Channel != "expect" && d.Way != "unbound" {
		small, smallDiff := e.shrink(t, d, limit)
		if d.Channel == "timeout" && small != t { // Slow under the short limit is not yet hung.
			if _, hung := e.try(small.Case, 0).find(d.SameKind); !hung {
				small, smallDiff = t, d
			}
		}
		if w, unstable := e.unsteady(small, smallDiff, false); unstable {
			return w
		}
		t, d = small, smallDiff
	}
	if d.Channel == "timeout" {
		d = b.Diff // It names the full limit.
	}
	return e.witness(t, d)
}

func (e *examiner) witness(t *trial, d compare.Diff) finding.Witness {
	w := finding.Witness{Case: t.Case, Diff: d, Ref: e.shown(t.answers[ref]), Port: e.shown(t.answers[port])}
	for _, which := range bothSides {
		if a := t.answers[which]; a.fault != nil && d.Place == which.String() {
			w.Stderr = a.fault.Stderr
		} else if a.stderr != "" && (d.Channel == "expect" || d.Channel == "exit") {
			w.Stderr = strings.TrimSpace(w.Stderr + "\n" + which.String() + ": " + a.stderr)
		}
	}
	return w
}

// shown returns an answer as a saved case holds it.
func (e *examiner) shown(a answer) wire.Value {
	switch {
	case a.unbound != "":
		return wire.Object{{Key: "unbound", Value: true}}
	case a.fault != nil:
		return wire.Object{{Key: "fault", Value: a.fault.What}}
	case e.suite.function == nil:
		return e.stage.Unexpand(a.value)
	}
	return a.value
}

// unsteady compares each side with itself, and reports whether one differs at the place of d. If the difference did
// not show again, then any place will do.
func (e *examiner) unsteady(t *trial, d compare.Diff, vanished bool) (finding.Witness, bool) {
	repeats := e.budget.repeats
	switch {
	case d.Channel == "timeout":
		repeats = 0
	case d.Channel == "crash" && !vanished:
		repeats = 1
	case vanished || strings.HasSuffix(d.Way, "order"):
		repeats = e.budget.orderRepeats
	}
	for {
		for _, which := range bothSides {
			for _, w := range t.wobbles[which] {
				if w.Channel == d.Channel && (w.Place == d.Place || w.Path == d.Path) || vanished {
					out := e.witness(t, w.Diff)
					out.Ref, out.Port, out.Unstable = e.shown(t.answers[which]), e.shown(w.again), which.String()
					return out, true
				}
			}
		}
		if t.repeats >= repeats || e.err != nil {
			return finding.Witness{}, false
		}
		t.repeats++
		for _, which := range bothSides {
			e.repeat(t, which)
		}
	}
}

func (e *examiner) repeat(t *trial, which side) {
	first := t.answers[which]
	if e.err != nil || first.unbound != "" || first.fault != nil && first.fault.Timeout {
		return
	}
	var again answer
	if again, e.err = e.one(e.ctx, e.suite, t.Case, which, attempt{twin: t.repeats % (twins + 1)}); e.err != nil {
		return
	}
	var diffs []compare.Diff
	switch {
	case first.fault == nil && again.fault == nil:
		first.failures, again.failures = nil, nil
		diffs = compare.Leading(e.differences(e.suite, t.input, [2]answer{first, again}, false))
	case first.fault == nil || again.fault == nil:
		diffs = []compare.Diff{oneSided("crash", which, "fails only at times", "")}
	}
	for _, d := range diffs {
		if !slices.ContainsFunc(t.wobbles[which], func(w wobble) bool { return w.SameKind(d) }) {
			t.wobbles[which] = append(t.wobbles[which], wobble{d, again})
		}
	}
}

// shrink returns the smallest case that it can find with the same difference.
func (e *examiner) shrink(t *trial, d compare.Diff, limit time.Duration) (*trial, compare.Diff) {
	start, tries := t, e.budget.tries
	cost := 1
	if t.Script == nil {
		cost = max(cost, map[string]int{"timeout": hangCost, "crash": 2 * crashCost}[d.Channel])
	} else if d.Channel == "timeout" {
		cost = crashCost
	}
	keep := func(c cases.Case, match func(compare.Diff) bool) bool {
		c.Want, c.Origin = nil, start.Origin
		if tries <= 0 || e.budget.triesInSuite <= 0 || e.err != nil {
			tries = 0
			return false
		}
		if input := wire.Encode(c.Input()); e.trials[string(input)] == nil {
			price := 1 + len(input)/largeInput
			tries, e.budget.triesInSuite = tries-price, e.budget.triesInSuite-price
		}
		candidate := e.try(c, limit)
		found, ok := candidate.find(match)
		// A smaller conversation must still be one that the reference can hold, or it could never be made to pass.
		if ok = ok && (c.Script == nil || len(candidate.answers[ref].failures) == 0 || d.Place == "ref"); ok {
			t, d, tries = candidate, found, tries-(cost-1)
		}
		return ok
	}
	within := func(found compare.Diff) bool { return found.Within(d) }
	if t.Script == nil {
		allowed := e.suite.calls.Allows(t.Args, t.Kwargs) // An example need not be within the generators.
		tries *= 2                                        // The shrinker counts each test too.
		shrink.Value(t.Input(), &tries, func(v wire.Value, plain bool) bool {
			c, err := cases.FromInput(t.Suite, v.(wire.Object))
			if err != nil || len(c.Args) != len(t.Args) && !allowed || allowed && !e.suite.calls.Allows(c.Args, c.Kwargs) {
				return false
			}
			if plain {
				return keep(c, d.SameKind)
			}
			return keep(c, within)
		})
		return t, d
	}
	// One bug shows on several channels, and one small case serves them all.
	for _, earlier := range e.shrunk {
		if found, ok := earlier.find(within); ok && start.traits.HasAll(earlier.traits.Needs()) {
			return earlier, found
		}
	}
	free := e.Project.Generator().Free
	shrink.Greedy(t.Script, 4*tries, func(s *cases.Script) iter.Seq[*cases.Script] { return s.Smaller(free) }, func(s *cases.Script) bool {
		return keep(cases.Case{Suite: t.Suite, Script: s}, within)
	})
	e.shrunk = append(e.shrunk, t)
	return t, d
}
