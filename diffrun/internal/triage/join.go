package triage

import (
	"slices"

	"taidiff/cases"
)

// mayJoin reports whether a finding may give up its witness, and be counted with another.
func (f *Finding) mayJoin() bool {
	return f.stable() && f.Case.Origin.Source != cases.Saved && !f.trial.forgotten
}

// joinExplained joins each finding to a later one that explains its witness.
// A case shrinks only so far, so a later witness may need less than an earlier one.
func (c *causes) joinExplained() {
	for i, f := range c.findings {
		if !f.mayJoin() {
			continue
		}
		for _, later := range c.findings[i+1:] {
			if !later.hasExactCure() {
				continue
			}
			if gone, _, _ := c.testCause(later, f.trial, f.Diff); gone {
				later.absorb(f)
				break
			}
		}
	}
}

// joinWhere joins each finding, the latest first, to the first other one that it belongs to.
func (e *Examiner) joinWhere(belongs func(f, whole *Finding) bool) {
	for _, f := range slices.Backward(e.findings) {
		for _, whole := range e.findings {
			if whole != f && len(whole.buckets) > 0 && len(f.buckets) > 0 && belongs(f, whole) {
				whole.absorb(f)
			}
		}
	}
}

// isPartOf reports whether f has just the difference of another finding, always comes to that one's spot, and has no
// worse spot itself. Less will not do: to accept a finding accepts any bug that was wrongly joined to it.
// A bug often lies at no one feature of the reference, and its cases then have several spots by chance.
func (c *causes) isPartOf(f, whole *Finding) bool {
	if !f.mayJoin() || !whole.stable() || f.hasExactCure() || whole.hasExactCure() || !sameDetail(f.Diff, whole.Diff) {
		return false
	}
	avoids := func(b *bucket) bool { return c.spectrum.avoids(b.trial, whole.spot) }
	return c.spectrum.passes(f.trial, whole.spot) && !slices.ContainsFunc(f.buckets, avoids) &&
		!c.spectrum.isWorse(f.spot, whole.spot)
}
