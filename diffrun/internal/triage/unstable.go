package triage

import (
	"fmt"
	"slices"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
)

// instances is the number of processes of each side that repeats go round. Each has its own hash seed.
const instances = 4

// selfDiff is a difference between a side's first answer and a later one.
type selfDiff struct {
	compare.Diff
	later compare.Answer
}

// CheckStable returns an error, with a mask to paste, if a side differs from itself at one of a trial's differences.
func (e *Examiner) CheckStable(judged gate.Trial, diffs []compare.Diff) error {
	t := &trial{Trial: judged}
	for _, d := range diffs {
		if w, unstable := e.unstableAt(t, d); unstable {
			mask := gate.SuggestMask(e.suite, w.Diff)
			return fmt.Errorf("the %s side differs from itself there, which needs a mask and not a rule:\n%s", w.Unstable, mask)
		}
	}
	return e.Err
}

// unstableAt compares each side with itself, and reports whether one differs at the place of d.
func (e *Examiner) unstableAt(t *trial, d compare.Diff) (Witness, bool) {
	repeats := e.policy.Repeats
	switch {
	case d.Channel == cases.Timeout:
		repeats = 0
	case d.Channel == cases.Crash:
		repeats = 1
	case d.Way.Kind.IsOrder():
		repeats = e.policy.OrderRepeats
	}
	return e.findSelfDiff(t, repeats, func(other compare.Diff) bool {
		return other.Channel == d.Channel && (other.Place == d.Place || other.Path == d.Path)
	})
}

// vanished returns the witness for a difference that did not show when its case was run again.
// Some side is unstable then, and any difference between two of its answers will show which.
func (e *Examiner) vanished(t *trial, d compare.Diff) Witness {
	repeats := e.policy.OrderRepeats
	if d.Channel == cases.Timeout {
		repeats = 0
	}
	w, found := e.findSelfDiff(t, repeats, func(compare.Diff) bool { return true })
	if !found {
		w = witness(t, d)
		w.Unstable = "one side"
	}
	return w
}

// findSelfDiff repeats a trial until a side differs from itself in a matching way, or it has been repeated enough.
func (e *Examiner) findSelfDiff(t *trial, repeats int, match func(compare.Diff) bool) (Witness, bool) {
	for {
		for _, role := range compare.Roles {
			for _, self := range *t.selfDiffs.Of(role) {
				if match(self.Diff) {
					w := witness(t, self.Diff)
					w.Ref, w.Port = t.Answers.Of(role).Shown(), self.later.Shown()
					w.Unstable = string(role)
					return w, true
				}
			}
		}
		if t.repeats >= repeats || e.Err != nil {
			return Witness{}, false
		}
		t.repeats++
		for _, role := range compare.Roles {
			e.repeat(t, role)
		}
	}
}

// repeat runs a trial's case on one side again, and notes how the answer differs from the first.
func (e *Examiner) repeat(t *trial, role compare.Role) {
	first := *t.Answers.Of(role)
	if e.Err != nil || first.Refusal != nil || first.Hung() {
		return
	}
	var later compare.Answer
	later, e.Err = e.run(t.Encoded, role, t.repeats%instances, 0)
	if e.Err != nil {
		return
	}
	var diffs []compare.Diff
	switch {
	case first.Fault == nil && later.Fault == nil:
		first.Missed, later.Missed = nil, nil
		diffs = compare.Leading(e.suite.Compare(t.Encoded, compare.Answers{Ref: first, Port: later}, false))
	case first.Fault == nil || later.Fault == nil:
		diffs = []compare.Diff{compare.OneSided(cases.Crash, role, compare.Way{Kind: compare.CrashedAtTimes}, "")}
	}
	known := t.selfDiffs.Of(role)
	for _, d := range diffs {
		if !slices.ContainsFunc(*known, func(self selfDiff) bool { return self.Alike(d) }) {
			*known = append(*known, selfDiff{d, later})
		}
	}
}
