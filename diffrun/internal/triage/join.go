package triage

import (
	"cmp"
	"math"
	"slices"
)

const (
	// Witnesses are first joined at roughLikeness, only to count the causes roughly.
	roughLikeness = -0.1
	// They are then joined at perCause times the logarithm of that count.
	// The more causes there are, the likelier it is that two witnesses are alike by chance.
	perCause = 1.0
)

// join makes one finding of the witnesses of each cause.
func (c *causes) join() {
	if c.NoShrink {
		return
	}
	all := slices.DeleteFunc(slices.Clone(c.findings), func(f *Finding) bool { return len(f.buckets) == 0 })
	all = all[:min(len(all), maxWitnesses)]
	likeness := make([][]float64, len(all))
	index := map[*Finding]int{}
	for i, a := range all {
		index[a] = i
		likeness[i] = make([]float64, len(all))
		for j, b := range all[:i] {
			likeness[i][j] = c.likeness(a, b)
			likeness[j][i] = likeness[i][j]
		}
	}
	roughly := len(cluster(likeness, roughLikeness))
	var groups []group
	for _, indexes := range cluster(likeness, perCause*math.Log(float64(roughly))) {
		var g group
		for _, i := range indexes {
			g = append(g, all[i])
		}
		slices.SortStableFunc(g, plainestFirst)
		groups = append(groups, g)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return plainestFirst(a[0], b[0]) })
	for _, g := range fold(groups, func(a, b *Finding) float64 { return likeness[index[a]][index[b]] }, roughly) {
		for _, f := range g[1:] {
			g[0].absorb(f)
		}
		if g[0].halfShrunk {
			c.Unshrunk++
		}
	}
}

// plainestFirst puts first the witness that is likeliest to show one cause alone.
func plainestFirst(a, b *Finding) int {
	rank := func(f *Finding) int {
		if f.halfShrunk {
			return math.MaxInt
		}
		return len(f.trial.Open)
	}
	return cmp.Or(
		savedFirst(a.Case, b.Case),
		cmp.Compare(rank(a), rank(b)),
		len(a.trial.Bytes)-len(b.trial.Bytes),
		len(a.trial.Traits.Names())-len(b.trial.Traits.Names()),
		smallestFirst(a.trial.Encoded, a.Diff, b.trial.Encoded, b.Diff),
	)
}

// cluster joins the two groups whose members are most alike on average, for as long as that is at least least.
// It returns the indexes in each group.
func cluster(likeness [][]float64, least float64) [][]int {
	groups := make([][]int, len(likeness))
	sums := make([][]float64, len(likeness))
	for i := range likeness {
		groups[i] = []int{i}
		sums[i] = slices.Clone(likeness[i])
	}
	for {
		keep, drop, best := 0, 0, least
		for i := range groups {
			for j := range i {
				pairs := len(groups[i]) * len(groups[j])
				if pairs > 0 && sums[i][j] > best*float64(pairs) {
					keep, drop, best = j, i, sums[i][j]/float64(pairs)
				}
			}
		}
		if keep == drop {
			return slices.DeleteFunc(groups, func(group []int) bool { return group == nil })
		}
		groups[keep] = append(groups[keep], groups[drop]...)
		groups[drop] = nil
		for i := range groups {
			sums[keep][i] += sums[drop][i]
			sums[i][keep] = sums[keep][i]
		}
	}
}
