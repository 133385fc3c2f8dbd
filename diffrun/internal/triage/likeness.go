package triage

import (
	"math"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// The weights of likeness. They come from a logistic regression on pairs of witnesses of planted bugs.
const (
	baseLikeness = -3.1
	withinWeight = 5.0  // for the share of the smaller set of clues that the other witness has too
	blameWeight  = 3.0  // for blaming the same clues
	detailWeight = 1.5  // for just the same difference
	alikeWeight  = 0.8  // for the same place and way
	classWeight  = 0.6  // for a class of character that both differences are about
	branchWeight = -3.5 // for the most suspicious branch that only one of them takes
	gapWeight    = -1.6 // for how much more suspicious some clue is than any that they share
)

// fewClues is added to the number of a witness's clues, so that it means little to share only a few.
const fewClues = 3

// likeness is about the logarithm of the odds that two witnesses have one cause.
func (c *causes) likeness(a, b *Finding) float64 {
	if c.areApart(a, b) {
		return math.Inf(-1)
	}
	var shared int
	var sizes [2]int
	var worst, worstShared, worstBranch float64 // suspicions
	for side, pair := range [][2]*Finding{{a, b}, {b, a}} {
		for i, clue := range pair[0].clues {
			suspicion := pair[0].suspicions[i]
			worst = max(worst, suspicion)
			isShared := pair[1].clues.has(clue)
			if !clue.isCharacter() { // Most characters are in a witness by chance.
				sizes[side]++
				if isShared && side == 0 {
					shared++
				}
			}
			if isShared {
				worstShared = max(worstShared, suspicion)
			} else if clue.isBranch() {
				worstBranch = max(worstBranch, suspicion)
			}
		}
	}
	sum := baseLikeness + blameWeight*a.blame.overlap(b.blame)
	sum += withinWeight * float64(shared) / float64(min(sizes[0], sizes[1])+fewClues)
	sum += branchWeight*worstBranch + gapWeight*(worst-worstShared)
	if sameDetail(a.Diff, b.Diff) {
		sum += detailWeight
	}
	if a.Diff.Alike(b.Diff) {
		sum += alikeWeight
	}
	if a.Diff.RefOnly&b.Diff.RefOnly != 0 || a.Diff.PortOnly&b.Diff.PortOnly != 0 {
		sum += classWeight
	}
	return sum
}

// areApart reports whether two witnesses stay two findings, however alike they are.
// They do if each has a sure cause that the other lacks. One is enough if it is a branch, and they differ at the same
// place in other words, as two entries of a table do.
func (c *causes) areApart(a, b *Finding) bool {
	if !a.stable() || !b.stable() || c.neverOneCause(a.Diff, b.Diff) ||
		c.besides(a, b.trial, b.Diff) || c.besides(b, a.trial, a.Diff) {
		return true
	}
	// Without a trace, all inputs with the same syntax are alike, so the blame or the difference must be so too.
	overlap := func(x, y compare.Classes) bool { return x == y || x&y != 0 }
	sameClasses := overlap(a.Diff.RefOnly, b.Diff.RefOnly) && overlap(a.Diff.PortOnly, b.Diff.PortOnly)
	if c.trace == nil && !sameClasses && a.blame.overlap(b.blame) < someBlame {
		return true
	}
	anyClue := func(clue) bool { return true }
	if c.hasOwnCause(a, b, anyClue) && c.hasOwnCause(b, a, anyClue) {
		return true
	}
	inOtherWords := a.Diff.Alike(b.Diff) && a.Diff.Detail != b.Diff.Detail
	return inOtherWords && (c.hasOwnCause(a, b, clue.isBranch) || c.hasOwnCause(b, a, clue.isBranch))
}

// hasOwnCause reports whether a witness mostly blames clues of some kind that never match, and that another lacks.
func (c *causes) hasOwnCause(f, other *Finding, counts func(clue) bool) bool {
	own := 0.0
	for _, s := range f.blame {
		neverMatches := c.matching[s.clue] == 0 && c.differing[s.clue] >= fewCases
		if counts(s.clue) && neverMatches && !other.clues.has(s.clue) {
			own += s.part
		}
	}
	return own > 0.5
}

// neverOneCause reports whether two differences are kept apart, whatever an experiment says.
// Failures of different sides are. So is an error that only the port raises: its input may well pass another bug on
// the way, and no experiment could then tell the two apart.
func (e *Examiner) neverOneCause(a, b compare.Diff) bool {
	return a.Channel.Failure() && b.Channel.Failure() && a.Place != b.Place || e.portsOwnError(a) != e.portsOwnError(b)
}

// portsOwnError returns the type of an error that the port raised and the reference did in no case, or "".
func (e *Examiner) portsOwnError(d compare.Diff) string {
	isPorts := d.Way.Kind == compare.ErrorForResult || d.Way.Kind == compare.OtherErrorType
	if _, refRaises := e.hits.raised.Load(d.Way.Port); isPorts && !refRaises {
		return d.Way.Port
	}
	return ""
}

// besides reports whether a case has d beside the very difference of a finding that nearly every case has.
// Such a difference must not stand for the others.
func (c *causes) besides(f *Finding, t *trial, d compare.Diff) bool {
	same := func(a, b compare.Diff) bool { return a.Way == b.Way && a.Detail == b.Detail }
	_, has := t.find(func(other compare.Diff) bool { return other.Alike(f.Diff) && same(other, f.Diff) })
	has = has || d.Alike(f.Diff) // The two have added up.
	return has && c.hits.isConstant(f.Diff) && (d.Channel != f.Diff.Channel || !same(d, f.Diff))
}

// sameDetail reports whether two differences are just the same, wherever they are.
func sameDetail(a, b compare.Diff) bool {
	sameValues := func() bool { return wire.Equal(a.Ref, b.Ref) && wire.Equal(a.Port, b.Port) }
	return a.Channel == b.Channel && a.Way == b.Way && a.Detail == b.Detail && (a.Detail != "" || sameValues())
}
