package triage

import (
	"math"
	"slices"
)

// The weights of novelty. They were fitted to the groups that planted bugs gave.
const (
	baseNovelty    = -0.67
	causesWeight   = 0.7   // for the logarithm of the rough number of causes
	nearestWeight  = -0.41 // for its likeness to the nearest plainer witness, from leastLikeness on
	casesWeight    = 0.46  // for the logarithm of the number of its cases
	holdsWeight    = -1.12 // for holding the blame of a plainer group
	manyWeight     = -1.04 // for the logarithm of the number of its differences
	newClueWeight  = 1.38  // for the most suspicious of the reference's clues that no plainer witness has
	unshrunkWeight = -0.89 // if it is half shrunk

	leastLikeness = -6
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
		if nearest < 0 || g.novelty(groups[:i], likeness)+causesWeight*math.Log(float64(causes)) > 0 {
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
	witnesses := slices.Concat(plainer...)
	var holds, newClue float64
	nearest := float64(leastLikeness)
	for _, other := range witnesses {
		nearest = max(nearest, likeness(first, other))
	}
	for _, other := range plainer {
		holds = max(holds, other[0].blame.within(first.clues))
	}
	for i, c := range first.clues {
		has := func(other *Finding) bool { return other.clues.has(c) }
		if !c.isOfInput() && !slices.ContainsFunc(witnesses, has) {
			newClue = max(newClue, first.suspicions[i])
		}
	}
	sum := baseNovelty + nearestWeight*nearest + holdsWeight*holds + newClueWeight*newClue
	sum += casesWeight * math.Log1p(float64(g.cases()))
	sum += manyWeight * math.Log(float64(max(len(first.trial.Open), 1)))
	if first.halfShrunk {
		sum += unshrunkWeight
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
