package triage

import (
	"math"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// The weights of likeness. They were fitted to the witnesses of planted bugs, so that small pairs with two bugs
// still give two findings.
const (
	baseLikeness = -2.2
	withinWeight = 2.5  // for the share of the smaller set of clues that the other witness has too
	blameWeight  = 2.1  // for blaming the same clues
	oddityWeight = 1.3  // for the same rare traits and characters in their inputs
	alikeWeight  = 1.0  // for the same place and way
	detailWeight = 1.1  // for just the same difference
	classWeight  = 0.5  // for a class of character that both differences are about
	cureWeight   = 1.1  // if both have a cure
	aloneWeight  = -1.4 // for each of them, times the suspicion of the worst clue in the reference that it alone has
	fieldsWeight = -3.5 // for differing in other fields of the result, in ways that have nothing in common
	gapWeight    = -2.0 // for how much more suspicious some clue is than any that they share

	flippedWeight = -0.85 // for each of them that some flip explains
	// These are for the share of the smaller set of flips that the other witness has too.
	// It says less if they differ alike, because a flip that gives one of those answers may well give the other.
	flipsWeight, alikeFlipsWeight = 3.8, 2.1
)

// fewClues is added to the number of a witness's clues, so that it means little to share only a few.
const fewClues = 3

// likeness is about the logarithm of the odds that two witnesses have one cause.
func (c *causes) likeness(a, b *Finding) float64 {
	if c.areApart(a, b) {
		return math.Inf(-1)
	}
	sum := baseLikeness + clueLikeness(a, b) + flipLikeness(a, b)
	sum += blameWeight * sharedBlame(a, b)
	sum += oddityWeight * a.oddity.overlap(b.oddity)
	if a.cure != nil && b.cure != nil {
		sum += cureWeight
	}
	if a.Diff.Alike(b.Diff) {
		sum += alikeWeight
	}
	isSame := sameDetail(a.Diff, b.Diff)
	sharesClass := a.Diff.RefOnly&b.Diff.RefOnly != 0 || a.Diff.PortOnly&b.Diff.PortOnly != 0
	sharesText := isSame && a.Diff.Way.Kind.Family() != "number" // Any two numbers may be wrong by 1.
	if inOtherFields(a.trial, b.trial) && !sharesClass && !sharesText {
		return sum + fieldsWeight
	}
	if isSame {
		sum += detailWeight
	}
	if sharesClass {
		sum += classWeight
	}
	return sum
}

// sharedBlame is the overlap of two witnesses' blame. A bug that every input shows has none, and only its path tells.
func sharedBlame(a, b *Finding) float64 {
	isBlameless := a.blame == nil && b.blame == nil
	if isBlameless && a.Diff.Channel == b.Diff.Channel && a.Diff.Path == b.Diff.Path {
		return 1
	}
	return a.blame.overlap(b.blame)
}

// inOtherFields reports whether two cases differ only in named fields of their results, and never in the same one.
func inOtherFields(a, b *trial) bool {
	for _, x := range a.Open {
		for _, y := range b.Open {
			p, q := x.Place+".", y.Place+"."
			areFields := strings.HasPrefix(x.Place, "ok.") && strings.HasPrefix(y.Place, "ok.")
			if !areFields || strings.HasPrefix(p, q) || strings.HasPrefix(q, p) {
				return false
			}
		}
	}
	return true
}

// clueLikeness is the part of likeness that comes from which clues two witnesses share.
func clueLikeness(a, b *Finding) float64 {
	var shared int
	var sizes [2]int
	var worst, worstShared float64 // suspicions
	var worstAlone [2]float64
	for side, both := range [][2]*Finding{{a, b}, {b, a}} {
		for i, clue := range both[0].clues {
			if clue.isPair() {
				continue
			}
			suspicion := both[0].suspicions[i]
			isShared := both[1].clues.has(clue)
			if isShared || tellsApart(clue, a, b) {
				worst = max(worst, suspicion)
			}
			if !clue.isCharacter() { // Most characters are in a witness by chance.
				sizes[side]++
				if isShared && side == 0 {
					shared++
				}
			}
			switch {
			case isShared:
				worstShared = max(worstShared, suspicion)
			case !clue.isOfInput():
				worstAlone[side] = max(worstAlone[side], suspicion)
			}
		}
	}
	within := float64(shared) / float64(min(sizes[0], sizes[1])+fewClues)
	return withinWeight*within + aloneWeight*(worstAlone[0]+worstAlone[1]) + gapWeight*(worst-worstShared)
}

// flipLikeness is the part of likeness that comes from the flips that explain two witnesses.
func flipLikeness(first, second *Finding) float64 {
	a, b := first.flips, second.flips
	fewer, more := min(len(a.all), len(b.all)), max(len(a.all), len(b.all))
	switch {
	case !a.tried || !b.tried || more == 0:
		return 0
	case fewer == 0:
		return flippedWeight
	}
	weight := flipsWeight
	if first.Diff.Alike(second.Diff) {
		weight = alikeFlipsWeight
	}
	return 2*flippedWeight + weight*float64(a.sharedWith(b))/float64(fewer)
}

// tellsApart reports whether it says anything that only one of two witnesses has a clue.
// A cure takes away a whole class of characters. A witness that has one holds just some member of that class.
func tellsApart(c clue, a, b *Finding) bool {
	return !c.isCharacter() || a.cure == nil || b.cure == nil
}

// areApart reports whether two witnesses stay two findings, however alike they are.
// They do if each has a sure cause that the other lacks, and no flip explains both. One such cause is enough if it is
// a branch, and they differ at the same place in other words, as two entries of a table do.
func (c *causes) areApart(a, b *Finding) bool {
	if !a.stable() || !b.stable() || c.neverOneCause(a.Diff, b.Diff) ||
		c.besides(a, b.trial, b.Diff) || c.besides(b, a.trial, a.Diff) {
		return true
	}
	if a.flips.sharedWith(b.flips) > 0 {
		return false
	}
	// Without a trace, all inputs with the same syntax are alike, so the blame or the difference must be so too.
	overlap := func(x, y compare.Classes) bool { return x == y || x&y != 0 }
	sameClasses := overlap(a.Diff.RefOnly, b.Diff.RefOnly) && overlap(a.Diff.PortOnly, b.Diff.PortOnly)
	if c.trace == nil && !sameClasses && a.blame.overlap(b.blame) < someBlame {
		return true
	}
	telling := func(c clue) bool { return tellsApart(c, a, b) }
	if c.hasOwnCause(a, b, telling) && c.hasOwnCause(b, a, telling) {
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
