package triage

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

const (
	// maxSeeds is the number of differing cases whose clues are tried in pairs.
	maxSeeds = 100
	// maxPaired is the number of a case's clues that are tried, the commonest first.
	maxPaired = 400
	// minPairGain is how much more worth a pair must have than the best clue has alone.
	minPairGain = 4
)

// A pair is two clues that make a case differ only together. A wrong month matters only in a date that parses.
// Counting bytes matters only if the text is cut, and is not ASCII. Neither clue alone would get the blame.
type pair [2]clue

// withPairs returns some clues, and one more for each of the pairs that they hold.
func withPairs(found clues, pairs []pair) clues {
	var held clues
	for i, p := range pairs {
		if found.has(p[0]) && found.has(p[1]) {
			held = append(held, paired|clue(i))
		}
	}
	if held == nil {
		return found
	}
	return slices.Sorted(slices.Values(slices.Concat(found, held)))
}

// holders are the cases that have a clue, by their indexes.
type holders struct {
	clue                clue
	differing, matching *bitset.BitSet
}

// findPairs takes the first differing case that nothing explains yet, and finds the clue or pair that does so best.
// It then goes on with the cases which that does not explain.
func findPairs(differing, matching []clues) []pair {
	inDiffering, inMatching := indexByClue(differing), indexByClue(matching)
	base := float64(len(differing)+1) / float64(len(differing)+len(matching)+2)
	explained := &bitset.BitSet{}
	var pairs []pair
	seeds := 0
	for i, found := range differing {
		if explained.Test(uint(i)) || seeds == maxSeeds {
			continue
		}
		seeds++
		var candidates []holders
		for _, c := range found {
			if !c.isCharacter() && inDiffering[c].Count() >= fewCases {
				h := holders{c, inDiffering[c].Difference(explained), inMatching[c]}
				if h.matching == nil {
					h.matching = &bitset.BitSet{}
				}
				candidates = append(candidates, h)
			}
		}
		a, b := bestOf(candidates, base)
		if a.clue != b.clue {
			pairs = append(pairs, pair{a.clue, b.clue})
		}
		if a.differing != nil {
			explained.InPlaceUnion(a.differing.Intersection(b.differing))
		}
	}
	return pairs
}

func indexByClue(all []clues) map[clue]*bitset.BitSet {
	index := map[clue]*bitset.BitSet{}
	for i, found := range all {
		for _, c := range found {
			if c.isCharacter() {
				continue
			}
			if index[c] == nil {
				index[c] = bitset.New(uint(len(all)))
			}
			index[c].Set(uint(i))
		}
	}
	return index
}

// bestOf returns the two clues that are worth most together, or twice the one that is worth nearly as much alone.
// They are zero if no clue is worth anything. Of all the cases, the share base differs.
func bestOf(candidates []holders, base float64) (first, second holders) {
	// Worth grows with the number of differing cases, and with how much oftener than others they differ.
	worth := func(differing, matching uint) float64 {
		share := float64(differing) / float64(differing+matching+doubt)
		return float64(differing) * share * math.Log(max(share/base, 1))
	}
	best := 0.0
	for _, h := range candidates {
		if w := worth(h.differing.Count(), h.matching.Count()); w > best {
			first, second, best = h, h, w
		}
	}
	best += minPairGain
	slices.SortStableFunc(candidates, func(a, b holders) int { return int(b.differing.Count()) - int(a.differing.Count()) })
	for i, a := range candidates[:min(len(candidates), maxPaired)] {
		if worth(a.differing.Count(), 0) <= best {
			break
		}
		for _, b := range candidates[:i] {
			w := worth(a.differing.IntersectionCardinality(b.differing), a.matching.IntersectionCardinality(b.matching))
			if w > best {
				first, second, best = a, b, w
			}
		}
	}
	return first, second
}
