package triage

import (
	"cmp"
	"fmt"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
)

const (
	// instances is the number of processes of each side that repeats go round. Each has its own hash seed.
	instances = 4
	// quickRepeats is how often a costly case is repeated under NoShrink, or twice that for a difference in order.
	quickRepeats = 1
)

// repeat is one more run of a trial's case.
type repeat struct {
	answers compare.Answers
	// self holds the differences between each side's first answer and this one, and between those between the sides.
	self    compare.Both[[]compare.Diff]
	between []compare.Diff
}

// CheckStable returns an error, with a mask to paste, if a side differs from itself at one of a trial's differences.
func (e *Examiner) CheckStable(judged gate.Trial, diffs []compare.Diff) error {
	t := &trial{Trial: judged}
	for _, d := range diffs {
		if w, noisy := e.noiseAt(t, d, e.repeatsFor(d)); noisy {
			mask := gate.SuggestMask(e.suites[t.Suite], w.Diff)
			return fmt.Errorf("the %s side differs from itself there, which needs a mask and not a rule:\n%s", w.Unstable, mask)
		}
	}
	return e.Err
}

// repeatsFor returns how often a case is repeated before one of its differences counts as steady.
func (e *Examiner) repeatsFor(d compare.Diff) int {
	quick := e.NoShrink && e.policy.Costly
	switch {
	case d.Channel == cases.Timeout || d.Way.Kind == compare.Unbound:
		return 0
	case d.Way.Kind.IsOrder() && quick:
		return 2 * quickRepeats
	case d.Way.Kind.IsOrder():
		return e.policy.OrderRepeats
	case d.Channel == cases.Crash || quick:
		return quickRepeats
	}
	return e.policy.Repeats
}

// noiseAt reports whether a difference comes from a side that differs from itself, and if so returns the proof.
// A difference that each repeat has too is no noise, even where the side varies: a date beside it must not hide it.
func (e *Examiner) noiseAt(t *trial, d compare.Diff, repeats int) (Witness, bool) {
	atPlace := func(self compare.Diff) bool {
		return self.Channel == d.Channel && (self.Place == d.Place || self.Path == d.Path)
	}
	for {
		w, varies := t.selfDiff(atPlace)
		switch {
		case varies && d.Trigger == compare.AfterCalls && d.Way.Kind.IsOrder() && w.Unstable == string(compare.Port):
			// A port that returns results as its tools finish has a bug, unless the reference does so too.
		case varies && !t.recurs(d):
			return w, true
		}
		if len(t.repeats) >= repeats || !e.repeat(t) {
			return Witness{}, false
		}
	}
}

// vanished returns the witness for a difference that did not show when its case was run again.
// Some side is unstable then, and any difference between two of its answers will show which.
func (e *Examiner) vanished(t *trial, d compare.Diff) Witness {
	for d.Channel != cases.Timeout && len(t.repeats) < e.policy.OrderRepeats && e.repeat(t) {
		if w, varies := t.selfDiff(func(compare.Diff) bool { return true }); varies {
			return w
		}
	}
	w := witness(t, d)
	w.Unstable = "one side"
	return w
}

// selfDiff returns the first matching difference between two answers of one side. The reference goes first.
func (t *trial) selfDiff(match func(compare.Diff) bool) (Witness, bool) {
	for _, role := range compare.Roles {
		for _, r := range t.repeats {
			self := *r.self.Of(role)
			if i := slices.IndexFunc(self, match); i >= 0 {
				w := witness(t, self[i])
				w.Ref, w.Port = t.Answers.Of(role).Shown(), r.answers.Of(role).Shown()
				w.Unstable = string(role)
				return w, true
			}
		}
	}
	return Witness{}, false
}

// recurs reports whether every repeat has the very difference. Two counters or two orders may do so by chance,
// and any two random names look alike.
func (t *trial) recurs(d compare.Diff) bool {
	kind := d.Way.Kind
	if kind.IsOrder() || kind.Family() == "number" || kind == compare.OtherValue || kind == compare.OtherName {
		return false
	}
	same := func(other compare.Diff) bool {
		return other.Alike(d) && other.Path == d.Path && other.Detail == d.Detail && other.Texts() == d.Texts()
	}
	return !slices.ContainsFunc(t.repeats, func(r repeat) bool { return !slices.ContainsFunc(r.between, same) })
}

// repeat runs a trial's case once more on each side, and reports whether it could.
// A cheap case gets its first repeat even if the time is up, so that noise does not pass for a mismatch.
func (e *Examiner) repeat(t *trial) bool {
	isOwed := len(t.repeats) == 0 && !e.policy.Costly && e.Err == nil
	if e.stopped() && !isOwed {
		return false
	}
	s := e.suites[t.Suite]
	r := repeat{answers: t.Answers}
	for _, role := range compare.Roles {
		first := *t.Answers.Of(role)
		if first.Refusal != nil || first.Hung() {
			continue
		}
		later, err := e.runner(s)(t.Encoded, role, (len(t.repeats)+1)%instances, 0)
		if err != nil {
			e.Err = cmp.Or(e.Err, err)
			return false
		}
		*r.answers.Of(role) = later
		switch {
		case first.Fault == nil && later.Fault == nil:
			pair := compare.Answers{Ref: withPlaceholders(first), Port: withPlaceholders(later)}
			*r.self.Of(role) = compare.Leading(s.Compare(t.Encoded, pair, false))
		case first.Fault == nil || later.Fault == nil:
			*r.self.Of(role) = []compare.Diff{compare.OneSided(cases.Crash, role, compare.Way{Kind: compare.CrashedAtTimes}, "")}
		}
	}
	r.between = s.Compare(t.Encoded, r.answers, false)
	if len(r.self.Ref)+len(r.self.Port) == 0 {
		r.answers = compare.Answers{}
	}
	t.repeats = append(t.repeats, r)
	return true
}

// withPlaceholders readies an answer for a comparison with one from another job, which had its own paths and URL.
func withPlaceholders(a compare.Answer) compare.Answer {
	a.Missed = nil
	if a.Unexpand != nil {
		a.Value, _ = a.Unexpand(a.Value).(wire.Object)
	}
	return a
}

// noiseFinding returns the finding of a side that differs from itself. One value that varies is one finding.
func (e *Examiner) noiseFinding(t *trial, w Witness) *Finding {
	for _, f := range e.findings {
		a, b := f.Diff, w.Diff
		bothNames := a.Way.Kind.Family() == "key" && b.Way.Kind.Family() == "key" && a.Channel == cases.Files
		if !f.stable() && a.Channel == b.Channel && (a.Place == b.Place || a.MaskPath == b.MaskPath || bothNames) {
			return f
		}
	}
	f := e.newFinding(t, w)
	f.part = partOf(w.Diff).anyText()
	e.announce(f)
	return f
}
