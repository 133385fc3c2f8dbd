package triage

import (
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// shrinkable reports whether a smaller case is worth looking for.
// A saved case is small already, an expectation holds for the whole case, and an unbound function fails on any input.
func (e *Examiner) shrinkable(c cases.Case, d compare.Diff) bool {
	return !e.NoShrink && c.Origin.Source != cases.Saved && d.Channel != cases.Expected && d.Way.Kind != compare.Unbound
}

// shrinkConfirmed is like shrink. A hang is shrunk under a short limit, so the result must hang under the full one too.
func (e *Examiner) shrinkConfirmed(t *trial, d compare.Diff, limit time.Duration) (*trial, compare.Diff) {
	small, smallDiff := e.shrink(t, d, limit)
	if d.Channel == cases.Timeout && small != t {
		if _, hung := e.try(small.Encoded, 0).find(d.Alike); !hung {
			return t, d
		}
	}
	return small, smallDiff
}

// shrink returns the smallest trial that it can find with the same difference.
func (e *Examiner) shrink(start *trial, d compare.Diff, limit time.Duration) (*trial, compare.Diff) {
	within := func(found compare.Diff) bool { return found.Within(d) }
	for _, earlier := range e.shrunk {
		if found, ok := earlier.find(within); ok && start.Traits.HasAll(earlier.Traits.Needs()) {
			return earlier, found
		}
	}
	smallest := start
	tries := e.policy.Tries
	successCost := e.successCost(d)
	e.suite.Shrink(start.Case, &tries, func(c cases.Case, plain bool) bool {
		if tries <= 0 || e.triesSpent >= e.policy.TriesInSuite || e.Err != nil {
			tries = 0
			return false
		}
		c.Origin = start.Origin
		encoded := suite.Encode(c)
		if e.trials[string(encoded.Bytes)] == nil {
			cost := 1 + len(encoded.Bytes)/largeInput
			tries -= cost
			e.triesSpent += cost
		}
		match := within
		if plain {
			match = d.Alike
		}
		candidate := e.try(encoded, limit)
		found, ok := candidate.find(match)
		// The reference must still meet the case's expectations, or no port could ever pass it.
		if !ok || len(candidate.Answers.Ref.Missed) > 0 && d.Place != string(compare.Ref) {
			return false
		}
		smallest, d = candidate, found
		tries -= successCost - 1
		return true
	})
	if e.policy.Costly {
		e.shrunk = append(e.shrunk, smallest)
	}
	return smallest, d
}

// successCost returns the tries that a smaller case is charged if it still shows d. A hang or a crash takes long.
func (e *Examiner) successCost(d compare.Diff) int {
	switch d.Channel {
	case cases.Timeout:
		return e.policy.HangCost
	case cases.Crash:
		return e.policy.CrashCost
	}
	return 1
}
