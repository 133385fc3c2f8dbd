package triage

import (
	"math"
	"slices"
)

// The weights of novelty. They were fitted to the groups that planted bugs gave.
const (
	baseNovelty    = 0.65
	causesWeight   = 0.4   // for the logarithm of the rough number of causes
	nearestWeight  = -0.45 // for its likeness to the nearest plainer witness, from leastLikeness on
	keptWeight     = -0.45 // for its mean likeness to the nearest group that was kept, from leastLikeness on
	casesWeight    = 0.35  // for the logarithm of the number of its cases
	holdsWeight    = -2.5  // for holding the blame of a plainer group
	manyWeight     = -1.2  // for the logarithm of the number of its differences
	newFlipsWeight = 2.4   // for the share of its flips that explain no group that was kept
	refusalWeight  = 2.0   // if manyFlips explain it
	unshrunkWeight = -1.4  // if it is half shrunk

	leastLikeness = -6
	// If manyFlips explain a witness, the port mostly refuses it, as with None. Any bug on its way would do so too.
	manyFlips = 8
)

// A group holds witnesses that are alike, the plainest first.
type group []*Finding

// fold adds each group that shows nothing new to the most alike of the plainer ones.
// Such a group is mostly a rare form of a known bug, or a case that has two of them.
func fold(groups []group, likeness func(a, b *Finding) float64, causes int) []group {
	var kept []group
	for i, g := range groups {
		nearest, most := -1, math.Inf(-1)
		for j, other := range kept {
			if alike := g.meanLikeness(other, likeness); alike > most {
				nearest, most = j, alike
			}
		}
		novelty := g.novelty(groups[:i], likeness) + g[0].flips.novelty(kept)
		novelty += keptWeight*max(most, leastLikeness) + causesWeight*math.Log(float64(causes))
		if nearest < 0 || novelty > 0 {
			kept = append(kept, g)
		} else {
			kept[nearest] = slices.Concat(kept[nearest], g)
		}
	}
	return kept
}

func (g group) meanLikeness(other group, likeness func(a, b *Finding) float64) float64 {
	sum := 0.0
	for _, a := range g {
		for _, b := range other {
			sum += likeness(a, b)
		}
	}
	return sum / float64(len(g)*len(other))
}

// novelty is higher the likelier it is that a group has a cause which no plainer one has.
func (g group) novelty(plainer []group, likeness func(a, b *Finding) float64) float64 {
	first := g[0]
	var holds float64
	nearest := float64(leastLikeness)
	for _, other := range slices.Concat(plainer...) {
		nearest = max(nearest, likeness(first, other))
	}
	for _, other := range plainer {
		holds = max(holds, other[0].blame.within(first.clues))
	}
	sum := baseNovelty + nearestWeight*nearest + holdsWeight*holds
	sum += casesWeight * math.Log1p(float64(g.cases()))
	sum += manyWeight * math.Log(float64(max(len(first.trial.Open), 1)))
	if first.halfShrunk {
		sum += unshrunkWeight
	}
	return sum
}

// novelty is the part of a group's novelty that comes from the flips of its first witness.
func (f flips) novelty(kept []group) float64 {
	if len(f.all) == 0 {
		return 0
	}
	var known []flips
	for _, g := range kept {
		known = append(known, g[0].flips)
	}
	sum := newFlipsWeight * (1 - float64(f.sharedWith(known...))/float64(len(f.all)))
	if len(f.all) >= manyFlips {
		sum += refusalWeight
	}
	return sum
}

func (g group) cases() int {
	n := 0
	for _, f := range g {
		for _, b := range f.buckets {
			n += b.count
		}
	}
	return n
}
