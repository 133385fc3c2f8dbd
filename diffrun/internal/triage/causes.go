package triage

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
)

// patience is how many cases of one look in a row may shrink to known findings before the rest are left unshrunk.
const patience = 12

// maxSlide is the number of bytes by which a root may be shorter than a shrunk case, and yet be taken for the same.
const maxSlide = 6

// causes is the state of groupByCause.
type causes struct {
	*Examiner
	queue []*bucket
	// noisy says of each place that was looked at whether a side varies there.
	noisy map[look]bool
	// byLook holds the findings that each look has led to, the latest first.
	byLook map[look][]*Finding
	// nothingNew counts the cases of each look that have shrunk to known findings since the last new one.
	nothingNew map[look]int
}

// groupByCause gives each bucket of a cheap suite its finding.
func (e *Examiner) groupByCause() {
	c := &causes{Examiner: e, noisy: map[look]bool{}, byLook: map[look][]*Finding{}, nothingNew: map[look]int{}}
	c.queue = e.hits.smallestFirst()
	e.spectrum = e.newSpectrum(c.queue)
	c.takeTurns()
	for i := 0; i < len(c.queue); i++ { // The queue grows, as each new witness adds its own differences.
		e.progress(i, len(c.queue))
		b := c.queue[i]
		f, needs := c.explain(b)
		f.take(b, needs)
		for _, l := range []look{b.look, anyPlace(b.look)} {
			c.byLook[l] = slices.Insert(slices.DeleteFunc(c.byLook[l], func(g *Finding) bool { return g == f }), 0, f)
		}
	}
	c.joinExplained()
	c.joinWhere(c.isPartOf)
}

// takeTurns orders the queue so that a rare look or spot is examined before the time is spent on a common one.
// Saved cases stay first.
func (c *causes) takeTurns() {
	type kind struct {
		look
		spot
	}
	turn := map[*bucket]int{}
	seen := map[kind]int{}
	for _, b := range c.queue {
		if b.trial.Origin.Source != cases.Saved {
			k := kind{b.look, c.spectrum.spotOf(b.trial)}
			seen[k]++
			turn[b] = seen[k]
		}
	}
	slices.SortStableFunc(c.queue, func(a, b *bucket) int { return turn[a] - turn[b] })
}

// explain returns the finding of a bucket, and what an input needs to show its cause in this form.
func (c *causes) explain(b *bucket) (*Finding, []string) {
	t, d := b.trial, b.diff
	place := look{channel: d.Channel, place: d.Place}
	noisy, known := c.noisy[place]
	doubted := noisy || !known && c.nothingNew[anyPlace(b.look)] < patience
	if t.forgotten || doubted && d.Channel != cases.Timeout {
		t = c.try(t.Case, c.limitFor(d))
		again, repeated := t.findLike(d)
		d = again
		if t != nil && !repeated {
			c.noisy[place] = true
			return c.noiseFinding(t, c.vanished(t, b.diff)), nil
		}
	}
	if c.stopped() {
		c.Unexamined += b.count
		return c.guess(b)
	}
	if doubted {
		w, noise := c.noiseAt(t, d, c.repeatsFor(d))
		_, varies := t.selfDiff(func(self compare.Diff) bool { return self.Channel == d.Channel && self.Place == d.Place })
		c.noisy[place] = noisy || noise || varies
		if noise {
			return c.noiseFinding(t, w), nil
		}
	}
	f, t, d := c.takeAway(t, d)
	if f != nil {
		return f, f.trial.Traits.Needs()
	}
	if t.Origin.Source != cases.Saved && (c.NoShrink || c.isSettled(b, t)) {
		return c.guess(b)
	}
	return c.explainShrunk(b, t, d)
}

// isSettled reports whether so many cases of a bucket's look have shown nothing new that one more is not worth shrinking.
func (c *causes) isSettled(b *bucket, t *trial) bool {
	known := c.byLook[b.look]
	if known == nil {
		return c.nothingNew[anyPlace(b.look)] >= patience
	}
	if slices.ContainsFunc(known, func(f *Finding) bool { return !c.spectrum.setsApart(t, f) }) {
		return c.nothingNew[b.look] >= patience
	}
	return c.nothingNew[b.look] >= 4*patience // The case comes to none of their spots, so it may well be new.
}

// anyPlace stands for a look at every place. Where the keys of a result are data, each case has places of its own.
func anyPlace(l look) look { return look{channel: l.channel, place: "*", way: l.way} }

// explainShrunk shrinks a case that no cure explains, and returns the finding that it comes to.
func (c *causes) explainShrunk(b *bucket, t *trial, d compare.Diff) (*Finding, []string) {
	root := t
	if c.shrinkable(t.Case, d) {
		t, d, root = c.reduce(t, d)
		t.shrunk = !c.stopped()
	}
	c.doubtSpots()
	if f := c.repeatedBy(t, d, root); f != nil {
		c.nothingNew[b.look]++
		if c.byLook[b.look] == nil {
			c.nothingNew[anyPlace(b.look)]++
		}
		return f, t.Traits.Needs()
	}
	if c.stopped() && len(c.candidates(b)) > 0 { // The case may have been left half shrunk.
		c.Unexamined += b.count
		return c.guess(b)
	}
	if w, noise := c.noiseAt(t, d, c.repeatsFor(d)); noise {
		return c.noiseFinding(t, w), nil
	}
	c.nothingNew[b.look] = 0
	c.nothingNew[anyPlace(b.look)] = 0
	return c.add(t, d), t.Traits.Needs()
}

// reduce shrinks a case, and returns it with its root: what it shrinks to if any difference on the channel will do.
// The root may have slid into another bug. If it has not, it is returned for both, so that one bug comes to one
// witness whatever it looked like at first.
func (c *causes) reduce(t *trial, d compare.Diff) (small *trial, smallDiff compare.Diff, root *trial) {
	t, d = c.shrink(t, d, c.avoidsOtherSpots(t, d), sameLook)
	root, rootDiff := c.shrink(t, d, c.avoidsOtherSpots(t, d), func(found, _ compare.Diff, _ bool) bool {
		_, wasBeside := t.find(func(other compare.Diff) bool { return sameDetail(other, found) && !akin(other, d) })
		return found.Channel == d.Channel && !wasBeside && !neverOneCause(found, d)
	})
	lost := func(need string) bool {
		incidental := fingerprint.IsSize(need) || strings.HasPrefix(need, fingerprint.WordPrefix) && akin(d, rootDiff)
		return !incidental && !root.Traits.Has(need)
	}
	if len(t.Bytes) > len(root.Bytes)+maxSlide || slices.ContainsFunc(fingerprint.Gist(t.Traits.Needs()), lost) {
		asFinding := &Finding{Witness: witness(root, rootDiff), trial: root, cures: c.findCures(root, rootDiff)}
		if gone, _, _ := c.testCause(asFinding, t, d); !gone || !asFinding.hasExactCure() {
			return t, d, root
		}
	}
	return root, rootDiff, root
}

// avoidsOtherSpots returns the test that keeps a case from shrinking into the spot of another cause, found or not.
// Amounts change as any case shrinks, so those count only as the spots of findings.
// A finding with just the same difference does not count as another.
func (c *causes) avoidsOtherSpots(start *trial, d compare.Diff) func(*trial) bool {
	avoided := slices.DeleteFunc(slices.Clone(c.findings), func(f *Finding) bool {
		return !c.spectrum.avoids(start, f.spot) || d.Detail != "" && sameDetail(f.Diff, d)
	})
	return func(t *trial) bool {
		if at := c.spectrum.spotOf(t); !at.feature.IsAmount() && c.spectrum.avoids(start, at) {
			return false
		}
		return !slices.ContainsFunc(avoided, func(f *Finding) bool { return c.spectrum.passes(t, f.spot) })
	}
}

func sameDetail(a, b compare.Diff) bool { return a.Alike(b) && a.Detail == b.Detail }

// doubtSpots learns from the cases that matched during the experiments. A spot that one came to is no longer sure.
func (c *causes) doubtSpots() {
	c.spectrum.traceNearMisses()
	for _, f := range c.findings {
		f.spot.sure = f.spot.sure && c.spectrum.isSure(f.spot.feature)
	}
}

// add makes a finding of a shrunk case.
func (c *causes) add(t *trial, d compare.Diff) *Finding {
	f := c.newFinding(t, witness(t, d))
	f.cures = c.findCures(t, d)
	f.spot = c.spectrum.spotOf(t)
	if c.stopped() && c.shrinkable(t.Case, d) {
		c.Unshrunk++
	}
	c.announce(f)
	// The witness will be saved and run again, so a finding must stand for each difference that it has.
	for _, b := range c.hits.add(t) {
		if !slices.Contains(c.queue, b) {
			c.queue = append(c.queue, b)
		}
	}
	return f
}

// candidates returns the findings that a bucket looks like.
func (c *causes) candidates(b *bucket) []*Finding {
	if known := c.byLook[b.look]; known != nil || c.NoShrink && !c.stopped() {
		return known
	}
	return c.byLook[anyPlace(b.look)]
}

// guess returns the finding that a bucket most likely belongs to, without an experiment.
func (c *causes) guess(b *bucket) (*Finding, []string) {
	candidates := c.candidates(b)
	if len(candidates) == 0 {
		f := c.newFinding(b.trial, witness(b.trial, b.diff))
		f.Interrupted = c.stopped()
		if c.stopped() && !c.NoShrink {
			c.Unshrunk++
		}
		c.announce(f)
		return f, f.trial.Traits.Needs()
	}
	lacking := func(f *Finding) int {
		if !c.stopped() && c.spectrum.avoids(b.trial, f.spot) {
			return math.MaxInt
		}
		return len(slices.DeleteFunc(f.trial.Traits.Needs(), b.trial.Traits.Has))
	}
	f := slices.MinFunc(candidates, func(f, g *Finding) int { return cmp.Compare(lacking(f), lacking(g)) })
	return f, f.trial.Traits.Needs()
}

// takeAway takes the causes of the findings out of a case, one after another.
// It returns the finding without which the difference goes. If there is none, it returns what is left of the case.
func (c *causes) takeAway(t *trial, d compare.Diff) (*Finding, *trial, compare.Diff) {
	for _, f := range c.findings {
		if f.spot.sure && !neverOneCause(f.Diff, d) && c.spectrum.passes(t, f.spot) {
			return f, t, d
		}
	}
	likely := c.byLook[lookOf(d)]
	others := slices.DeleteFunc(slices.Clone(c.findings), func(f *Finding) bool { return slices.Contains(likely, f) })
	for _, f := range slices.Concat(likely, others) {
		gone, rest, left := c.testCause(f, t, d)
		if gone {
			return f, t, d
		}
		if t.Origin.Source != cases.Saved {
			t, d = rest, left
		}
	}
	return nil, t, d
}

// repeatedBy returns the finding whose cause a shrunk case has, or nil.
func (c *causes) repeatedBy(t *trial, d compare.Diff, root *trial) *Finding {
	if f, _, _ := c.takeAway(t, d); f != nil {
		return f
	}
	isIncurable := sync.OnceValue(func() bool { return c.findCures(t, d) == nil })
	for _, f := range c.findings {
		if !f.stable() || besides(f, t, d) || neverOneCause(f.Diff, d) {
			continue
		}
		// A cause that nothing takes away is in any input, so only the looks can tell another from it.
		sameRoot := f.cures == nil && slices.Equal(f.trial.Bytes, root.Bytes) &&
			(f.Diff.Way == d.Way || wire.Equal(f.Port, t.Answers.Port.Shown()))
		sameAnywhere := f.cures == nil && f.Diff.Channel == d.Channel && f.Diff.Way == d.Way &&
			f.Diff.Detail == d.Detail && f.Diff.Changes == d.Changes && (f.hasManyPlaces() || isIncurable())
		looksSame := !c.spectrum.setsApart(t, f) && (sameRoot || sameGist(f, t, d) || sameAnywhere)
		sameSpot := f.spot != spot{} && !f.hasExactCure() && f.spot == c.spectrum.spotOf(t)
		if looksSame || sameSpot || slices.Equal(f.trial.Bytes, t.Bytes) || sameBut(f.trial, t) {
			return f
		}
	}
	return nil
}

// besides reports whether a case has d beside the very difference of a finding that nothing takes away.
// Such a difference is in every case, so it must not stand for the others.
func besides(f *Finding, t *trial, d compare.Diff) bool {
	same := func(a, b compare.Diff) bool { return a.Way == b.Way && a.Detail == b.Detail }
	_, has := t.find(func(other compare.Diff) bool { return other.Alike(f.Diff) && same(other, f.Diff) })
	return f.cures == nil && has && (d.Channel != f.Diff.Channel || !same(d, f.Diff))
}

// sameGist reports whether a shrunk case has the look of a finding's witness, and needs the same.
func sameGist(f *Finding, t *trial, d compare.Diff) bool {
	return f.Diff.Alike(d) && overlap(f.Diff.RefOnly, d.RefOnly) && overlap(f.Diff.PortOnly, d.PortOnly) &&
		slices.Equal(fingerprint.Gist(f.trial.Traits.Needs()), fingerprint.Gist(t.Traits.Needs()))
}

func overlap(a, b compare.Classes) bool { return a == b || a&b != 0 }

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
