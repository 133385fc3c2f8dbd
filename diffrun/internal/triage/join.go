package triage

import (
	"bytes"
	"slices"
	"sync"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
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

// joinBySpots joins the findings that only a doubtful spot kept apart.
//
// A bug often lies at no one feature of the reference, and its cases then have several spots by chance. But a wrong
// join hides a bug. So findings that look different are joined only if one cause then explains the whole suite.
func (c *causes) joinBySpots() {
	if c.spectrum == nil {
		return
	}
	findings := slices.DeleteFunc(slices.Clone(c.findings), func(f *Finding) bool { return len(f.buckets) == 0 })
	joins := c.planJoins(findings, 1, c.isOnTheWay)
	if joins == nil {
		joins = c.planJoins(findings, len(findings), c.isAlwaysOnTheWay)
	}
	for _, j := range joins {
		j.whole.absorb(j.part)
	}
}

// A joinTest returns the function that reports whether another finding may be the cause of f.
type joinTest func(f *Finding) func(cause *Finding) bool

// A join says that one finding is to be counted with another.
type join struct{ part, whole *Finding }

// planJoins finds a cause for each finding among the others, the latest first. It returns nil if more than most stay.
func (c *causes) planJoins(findings []*Finding, most int, test joinTest) []join {
	var planned []join
	left := slices.Clone(findings)
	for _, f := range slices.Backward(findings) {
		mayCause := test(f)
		i := slices.IndexFunc(left, func(g *Finding) bool { return g != f && c.mayBeOne(f, g) && mayCause(g) })
		if i >= 0 {
			planned = append(planned, join{f, left[i]})
			left = slices.DeleteFunc(left, func(g *Finding) bool { return g == f })
		} else if most--; most < 0 {
			return nil
		}
	}
	return planned
}

// mayBeOne reports whether neither an experiment nor the spots have shown f to have another cause than g.
// Two differences that stand side by side in one answer have the same path, so spots say nothing of them.
func (c *causes) mayBeOne(f, g *Finding) bool {
	_, sideBySide := f.trial.find(func(d compare.Diff) bool { return d.Alike(g.Diff) && !sameDetail(d, f.Diff) })
	return f.mayJoin() && g.stable() && !sideBySide && !f.hasExactCure() && !g.hasExactCure() &&
		f.Diff.Channel == g.Diff.Channel && !neverOneCause(f.Diff, g.Diff) &&
		g.spot != spot{} && c.spectrum.path(f.trial) != nil && !c.spectrum.isWorse(f.spot, g.spot)
}

// isOnTheWay is the test for a cause whose spot the witness passes, or to whose witness it shrinks if nothing holds it.
func (c *causes) isOnTheWay(f *Finding) func(*Finding) bool {
	root := sync.OnceValue(func() []byte {
		t, _ := c.shrink(f.trial, f.Diff, nil, func(found, _ compare.Diff, _ bool) bool {
			return found.Channel == f.Diff.Channel && !neverOneCause(found, f.Diff)
		})
		return t.Bytes
	})
	return func(g *Finding) bool { return c.spectrum.passes(f.trial, g.spot) || bytes.Equal(root(), g.trial.Bytes) }
}

// isAlwaysOnTheWay is the test for a cause with just the same difference, whose spot no case of f avoids.
func (c *causes) isAlwaysOnTheWay(f *Finding) func(*Finding) bool {
	return func(g *Finding) bool {
		avoids := func(b *bucket) bool { return c.spectrum.avoids(b.trial, g.spot) }
		return sameDetail(f.Diff, g.Diff) && c.spectrum.passes(f.trial, g.spot) && !slices.ContainsFunc(f.buckets, avoids)
	}
}
