package triage

import (
	"slices"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/search"
)

// flips is a sorted set of changes to the reference. Each of them makes it do what the port does with a witness.
// Witnesses that look quite unlike have one cause if the same flip explains them, and the other way round.
type flips struct {
	// tried is false if no flip was tried, or none changed the reply.
	tried bool
	all   []search.Feature
}

// sharedWith returns the number of these flips that are in any of some other sets.
func (f flips) sharedWith(others ...flips) int {
	n := 0
	for _, flip := range f.all {
		if slices.ContainsFunc(others, func(other flips) bool { return slices.Contains(other.all, flip) }) {
			n++
		}
	}
	return n
}

// findFlips returns the flips that take a difference away, and leave only such others as the case had before.
func (c *causes) findFlips(t *trial, d compare.Diff) flips {
	hasEffects := len(t.Answers.Ref.Reply()) < len(t.Answers.Ref.Value) // A flip tells only of the reply.
	if c.trace == nil || c.Flip == nil || c.stopped() || d.Channel.Failure() || hasEffects {
		return flips{}
	}
	replies := probeOne(&c.crowd, "flip", c.Flip, t.Bytes)
	found := flips{tried: replies != nil}
	isLeft := func(left compare.Diff) bool {
		isSame := func(old compare.Diff) bool { return old.Path == left.Path && sameDetail(old, left) }
		return isSame(d) || !slices.ContainsFunc(t.All, isSame)
	}
	for _, flipped := range replies {
		answers := t.Answers
		answers.Ref.Value = flipped.Reply
		if !slices.ContainsFunc(c.suites[t.Suite].Compare(t.Encoded, answers, false), isLeft) {
			found.all = append(found.all, flipped.Flips...)
		}
	}
	slices.Sort(found.all)
	found.all = slices.Compact(found.all)
	return found
}
