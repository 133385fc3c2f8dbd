package search

import (
	"slices"

	"taidiff/cases/wire"
)

const (
	// maxLeads is the number of hints that one goal holds.
	maxLeads = 6
	// After a goal has been missed so often, it takes ever fewer new hints. Many goals cannot be reached at all.
	patience = 6
	// maxAimed is the largest part of a round that aims at goals.
	maxAimed = 0.5
)

// goal is a feature that hints promise, and that no input has had yet.
type goal struct {
	trait
	leads  []lead
	misses int
}

// lead is a hint with the input that it is about.
type lead struct {
	from *entry
	hint Hint
}

type goals struct {
	byTrait map[trait]*goal
	open    []*goal // those that have leads
}

// add takes the hints of an entry whose goals are still to be reached.
func (g *goals) add(c *corpus, from *entry, e *editor) {
	if g.byTrait == nil {
		g.byTrait = map[trait]*goal{}
	}
	for _, hint := range from.hints {
		if c.has(hint.Goal, from.returned) {
			continue
		}
		t := trait{feature: hint.Goal, returned: from.returned}
		one := g.byTrait[t]
		if one == nil {
			one = &goal{trait: t}
			g.byTrait[t] = one
		}
		if one.misses > patience && e.IntN(one.misses*one.misses) > patience*patience/2 {
			continue
		}
		if len(one.leads) == 0 {
			g.open = append(g.open, one)
		}
		if len(one.leads) == maxLeads {
			at := e.IntN(maxLeads)
			one.leads = slices.Delete(one.leads, at, at+1)
		}
		one.leads = append(one.leads, lead{from, hint})
	}
}

// share returns the part of a round that should aim at goals.
func (g *goals) share() float64 { return min(maxAimed, float64(len(g.open))/8) }

// attempt uses up leads until one gives an input. It prefers goals that have seldom been missed.
func (g *goals) attempt(c *corpus, e *editor) (wire.Object, bool) {
	for len(g.open) > 0 && e.credit > 0 {
		at := e.IntN(len(g.open))
		for range 3 {
			if other := e.IntN(len(g.open)); g.open[other].misses < g.open[at].misses {
				at = other
			}
		}
		one := g.open[at]
		isReached := c.has(one.feature, one.returned)
		l := one.take(e)
		if isReached || len(one.leads) == 0 {
			one.leads = nil
			g.open = slices.Delete(g.open, at, at+1)
		}
		if isReached {
			continue
		}
		for range 2 {
			input, ok := e.follow(c.nodesOf(l.from), l.hint)
			if ok && e.allows(l.from.input, input) {
				one.misses++
				return input, true
			}
		}
	}
	return nil, false
}

// take removes a lead. It prefers small inputs, in which a hint is more likely to find the right place.
func (g *goal) take(e *editor) lead {
	at := e.IntN(len(g.leads))
	if other := e.IntN(len(g.leads)); g.leads[other].from.size < g.leads[at].from.size {
		at = other
	}
	l := g.leads[at]
	g.leads = slices.Delete(g.leads, at, at+1)
	return l
}
