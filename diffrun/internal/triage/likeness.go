package triage

import (
	"math"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// The weights of likeness. They come from a logistic regression on pairs of witnesses of planted bugs.
const (
	baseLikeness = -4.6
	withinWeight = 5.8  // for the share of the smaller set of clues that the other witness has too
	blameWeight  = 2.6  // for blaming the same clues
	detailWeight = 1.2  // for just the same difference
	alikeWeight  = 1.0  // for the same place and way
	classWeight  = 0.7  // for a class of character that both differences are about
	branchWeight = -2.6 // for the most suspicious branch that only one of them takes
	gapWeight    = -1.8 // for how much more suspicious some clue is than any that they share
)

// likeness is about the logarithm of the odds that two witnesses have one cause.
func (c *causes) likeness(a, b *Finding) float64 {
	if c.areApart(a, b) {
		return math.Inf(-1)
	}
	var shared int
	var worst, worstShared, worstBranch float64 // suspicions
	for _, pair := range [][2]*Finding{{a, b}, {b, a}} {
		for i, clue := range pair[0].clues {
			suspicion := pair[0].suspicions[i]
			worst = max(worst, suspicion)
			if pair[1].clues.has(clue) {
				shared++
				worstShared = max(worstShared, suspicion)
			} else if clue.isBranch() {
				worstBranch = max(worstBranch, suspicion)
			}
		}
	}
	sum := baseLikeness + blameWeight*a.blame.overlap(b.blame)
	sum += withinWeight * float64(shared/2) / float64(max(1, min(len(a.clues), len(b.clues))))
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
// Two entries of one table do, if each has a branch of its own, or if one has and they are wrong in other words.
func (c *causes) areApart(a, b *Finding) bool {
	ownA, ownB := c.hasOwnBranch(a, b), c.hasOwnBranch(b, a)
	return !a.stable() || !b.stable() || c.neverOneCause(a.Diff, b.Diff) ||
		c.besides(a, b.trial, b.Diff) || c.besides(b, a.trial, a.Diff) ||
		ownA && ownB || (ownA || ownB) && a.Diff.Alike(b.Diff) && a.Diff.Detail != b.Diff.Detail
}

// hasOwnBranch reports whether a witness mostly blames branches that never match, and that another does not take.
func (c *causes) hasOwnBranch(f, other *Finding) bool {
	const fewCases = 3
	own := 0.0
	for _, s := range f.blame {
		neverMatches := c.matching[s.clue] == 0 && c.differing[s.clue] >= fewCases
		if s.clue.isBranch() && neverMatches && !other.clues.has(s.clue) {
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
	return has && c.hits.everywhere(partOf(f.Diff)) && (d.Channel != f.Diff.Channel || !same(d, f.Diff))
}

// sameDetail reports whether two differences are just the same, wherever they are.
func sameDetail(a, b compare.Diff) bool {
	sameValues := func() bool { return wire.Equal(a.Ref, b.Ref) && wire.Equal(a.Port, b.Port) }
	return a.Channel == b.Channel && a.Way == b.Way && a.Detail == b.Detail && (a.Detail != "" || sameValues())
}

// sameBut reports whether two trials are the same but for one character, in their inputs and in all their answers.
// A port that does not know two kinds of space has one bug.
func sameBut(a, b *trial) bool {
	inA, inB := wire.Runes(allText(a.Input())), wire.Runes(allText(b.Input()))
	for i := range min(len(inA), len(inB)) {
		if inA[i] != inB[i] {
			swap := replaceRunes(func(r rune) bool { return r == inA[i] }, inB[i])
			return wire.Equal(swap.onValue(a.Input()), b.Input()) &&
				a.Answers.Ref.Fault == nil && wire.Equal(swap.onValue(a.Answers.Ref.Value), b.Answers.Ref.Value) &&
				a.Answers.Port.Fault == nil && wire.Equal(swap.onValue(a.Answers.Port.Value), b.Answers.Port.Value)
		}
	}
	return false
}
