package triage

import (
	"slices"

	"taidiff/diffrun/internal/search"
)

const (
	// A case has slid into a witness's cause if it has come to hold mostBlame of that, by gaining minSlide at least.
	minSlide = 0.2
	// maxNewRisk is the risk that the clues which a case gains in shrinking may have together.
	maxNewRisk = 0.5
	// keptSuspicion is the suspicion above which a case keeps a clue that nothing explains yet.
	keptSuspicion = 0.7
)

// keepsCause returns the test that keeps a case from shrinking into another bug, found or not.
// No step may add a difference, or leave only what every case has.
// Beyond that, a step is safe if it keeps just the same difference, and goes along the same lines.
// Any other must keep the most blamed of the reference's clues that nothing explains yet. It gains no risky clue, and
// comes near no witness.
func (c *causes) keepsCause(had clues, start blame) func(from, to *trial, same bool) bool {
	var kept clues
	for _, s := range start {
		if !s.clue.isOfInput() && !c.followed[s.clue] && c.suspicion(s.clue) > keptSuspicion {
			kept = clues{s.clue}
			break
		}
	}
	return func(from, to *trial, same bool) bool {
		if len(to.Open) > len(from.Open) || c.hits.hasOnlyConstant(to.Open) && !c.hits.hasOnlyConstant(from.Open) {
			return false
		}
		has := c.cluesOf(to)
		if same && goesAlong(has, c.cluesOf(from)) {
			return true
		}
		// The input's own clues change whenever a case is made plain, so only the reference's count as gained.
		gained := slices.DeleteFunc(slices.Clone(has), func(clue clue) bool { return clue.isOfInput() || had.has(clue) })
		newRisk := 0.0
		for _, clue := range gained {
			newRisk += c.risk[clue]
		}
		slidInto := func(f *Finding) bool {
			return f.blame.within(gained) >= minSlide && f.blame.within(had) < mostBlame && f.blame.within(has) >= mostBlame
		}
		return (kept == nil || has.has(kept[0])) && newRisk <= maxNewRisk && !slices.ContainsFunc(c.findings, slidInto)
	}
}

// goesAlong reports whether a case runs the same statements as another, and takes no branch that the other does not.
// It may find another entry of a table, since the keys of many tables come from the input.
func goesAlong(has, other clues) bool {
	gains := func(c clue) bool { return c.isBranch() && !search.Feature(c).IsMember() && !other.has(c) }
	loses := func(c clue) bool { return c.isBranch() && search.Feature(c).IsStatement() && !has.has(c) }
	return !slices.ContainsFunc(has, gains) && !slices.ContainsFunc(other, loses)
}
