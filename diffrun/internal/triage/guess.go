package triage

import (
	"cmp"
	"slices"
)

// candidates returns the findings that a bucket looks like, or else those whose blame it holds.
// If the time is up, a case that holds no finding's blame has none, since it would have been shrunk.
func (c *causes) candidates(b *bucket) []*Finding {
	found := c.clues[string(b.trial.Bytes)]
	holding := func(least float64) []*Finding {
		return slices.DeleteFunc(slices.Clone(c.findings), func(f *Finding) bool {
			return f.blame.within(found) < least || c.neverOneCause(f.Diff, b.diff)
		})
	}
	switch {
	case c.stopped() && c.fruitless < patience && c.blameOf(found) != nil && len(holding(someBlame)) == 0:
		return nil
	case c.byLook[b.look] != nil || c.NoShrink && !c.stopped():
		return c.byLook[b.look]
	case c.byLook[anyPlace(b.look)] != nil:
		return c.byLook[anyPlace(b.look)]
	}
	return holding(mostBlame)
}

// guess returns the finding that a bucket most likely belongs to, without an experiment.
func (c *causes) guess(b *bucket) (*Finding, []string) {
	candidates := c.candidates(b)
	if len(candidates) == 0 {
		f := c.newFinding(b.trial, witness(b.trial, b.diff))
		f.Interrupted = c.stopped()
		f.halfShrunk = c.stopped() && !c.NoShrink
		c.weigh(f, c.clues[string(b.trial.Bytes)])
		c.announce(f)
		return f, f.trial.Traits.Needs()
	}
	found := c.clues[string(b.trial.Bytes)]
	// A finding fits by the blame that the case holds, and less by its needs and by having just the same difference.
	fits := map[*Finding]float64{}
	for _, f := range candidates {
		needs := f.trial.Traits.Needs()
		lacking := slices.DeleteFunc(slices.Clone(needs), b.trial.Traits.Has)
		fits[f] = 2*f.blame.within(found) - float64(len(lacking))/float64(len(needs)+1)
		if sameDetail(f.Diff, b.diff) {
			fits[f]++
		}
	}
	f := slices.MaxFunc(candidates, func(f, g *Finding) int { return cmp.Compare(fits[f], fits[g]) })
	return f, f.trial.Traits.Needs()
}
