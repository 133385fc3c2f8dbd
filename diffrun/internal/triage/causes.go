package triage

import (
	"slices"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

const (
	// patience is how many cases in a row may shrink to nothing new before the rest are left unshrunk.
	patience = 30
	// placePatience is how many places in a row may show nothing new before their keys are taken for data.
	placePatience = 12
	// maxCrowd is the number of cases that are examined side by side.
	maxCrowd = 6
	// maxWitnesses bounds those of one suite, since each is compared with all the others.
	maxWitnesses = 400
	// newLikeness is the likeness up to which a witness counts as new while the cases are examined.
	newLikeness = 0.6
)

// causes is the state of groupByCause. Until join has run, each witness is a finding of its own.
type causes struct {
	*Examiner
	*evidence
	queue queue
	start time.Time // of the shrinking
	// noisy says of each place that was looked at whether a side varies there.
	noisy map[look]bool
	// byLook holds the findings that each look has led to, the latest first.
	byLook map[look][]*Finding
	// followed holds the clues that a witness has, or that a shrunk case was blamed for.
	followed map[clue]bool
	// fruitless counts the cases that have shrunk to nothing new since the last that did.
	// fruitlessPlaces counts those of them that had a new place, for each look at any place.
	fruitless       int
	fruitlessPlaces map[look]int
}

// groupByCause gives each bucket of a cheap suite its finding.
func (e *Examiner) groupByCause() {
	buckets := e.hits.smallestFirst()
	ev := e.gatherEvidence(buckets)
	c := &causes{
		Examiner: e, evidence: ev, queue: newQueue(ev),
		noisy: map[look]bool{}, byLook: map[look][]*Finding{}, followed: map[clue]bool{}, fruitlessPlaces: map[look]int{},
	}
	for _, b := range buckets {
		c.queue.add(b, c.cluesOf(b.trial))
	}
	c.start = time.Now()
	e.crowd.add(c.work)
	e.crowd.run()
	c.join()
}

// work explains buckets until the queue is empty. It may fill again, as each new witness adds its own differences.
func (c *causes) work() {
	for len(c.queue.waiting) > 0 && len(c.crowd.members) <= c.crowdLimit() {
		c.progress(len(c.queue.added)-len(c.queue.waiting), len(c.queue.added))
		b := c.queue.next()
		f, needs := c.explain(b)
		f.take(b, needs)
		for _, l := range []look{b.look, anyPlace(b.look)} {
			c.byLook[l] = slices.Insert(slices.DeleteFunc(c.byLook[l], func(g *Finding) bool { return g == f }), 0, f)
		}
	}
}

// crowdLimit falls to 1 in the last half of the time. The cases that are being shrunk then get what is left of it.
func (c *causes) crowdLimit() int {
	if c.Deadline.IsZero() {
		return maxCrowd
	}
	left := time.Until(c.Deadline).Seconds() / max(c.Deadline.Sub(c.start), time.Millisecond).Seconds()
	return min(max(int(2*left*maxCrowd), 1), maxCrowd)
}

// explain returns the finding of a bucket, and what an input needs to show its cause in this form.
func (c *causes) explain(b *bucket) (*Finding, []string) {
	t, d := b.trial, b.diff
	place := look{channel: d.Channel, place: d.Place}
	noisy, known := c.noisy[place]
	doubted := noisy || !known && c.fruitlessPlaces[anyPlace(b.look)] < placePatience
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
	isSaved := t.Origin.Source == cases.Saved
	if !c.NoShrink && len(c.findings) < maxWitnesses && (isSaved || !c.isSettled(b)) {
		return c.explainShrunk(b, t, d)
	}
	// Cures come after shrinking, as they hide bugs: without its non-ASCII digit, a case is free of all about those.
	if f := c.curedBy(t, d); f != nil {
		return f, f.trial.Traits.Needs()
	}
	if isSaved && c.NoShrink { // It is small already, so it is a witness as it stands.
		return c.explainShrunk(b, t, d)
	}
	return c.guess(b)
}

// isSettled reports whether so many cases have shown nothing new that a bucket's is not worth shrinking.
func (c *causes) isSettled(b *bucket) bool {
	if c.byLook[b.look] == nil {
		return c.fruitlessPlaces[anyPlace(b.look)] >= placePatience
	}
	return c.fruitless >= patience
}

// anyPlace stands for a look at every place. Where the keys of a result are data, each case has places of its own.
func anyPlace(l look) look { return look{channel: l.channel, place: "*", way: l.way} }

// explainShrunk shrinks a case, and returns the finding that it comes to.
func (c *causes) explainShrunk(b *bucket, t *trial, d compare.Diff) (*Finding, []string) {
	wasWitness := c.findingOf(t, d) != nil
	had := c.cluesOf(t)
	start := c.blameOf(had)
	keepsCause := c.keepsCause(had, start)
	c.queue.noteTried(b.diff, start)
	for _, s := range start {
		c.followed[s.clue] = true
	}
	if c.shrinkable(t.Case, d) {
		t, d = c.shrink(t, d, keepsCause, sameLook)
		// The crowd grows slowly, or slow cases would all be half shrunk when the time is up.
		if len(c.crowd.members) < c.crowdLimit() {
			c.crowd.add(c.work)
		}
	}
	f, isNew := c.findingOf(t, d), false
	if f == nil {
		if w, noise := c.noiseAt(t, d, c.repeatsFor(d)); noise {
			return c.noiseFinding(t, w), nil
		}
		f, isNew = c.add(t, d)
	}
	switch {
	case isNew:
		c.fruitless = 0
		c.fruitlessPlaces[anyPlace(b.look)] = 0
	case wasWitness: // That says nothing of the cases that are left.
	case c.byLook[b.look] == nil:
		c.fruitlessPlaces[anyPlace(b.look)]++
	case t.Origin.Source != cases.Saved:
		c.fruitless++
	}
	return f, t.Traits.Needs()
}

// add makes a finding of a shrunk case, and reports whether it is unlike all the earlier ones.
func (c *causes) add(t *trial, d compare.Diff) (f *Finding, isNew bool) {
	cure := c.findCure(t, d)
	found := c.cluesOf(t)
	flips := c.findFlips(t, d)
	if f := c.findingOf(t, d); f != nil { // Another task has come to it meanwhile.
		return f, false
	}
	earlier := c.findings
	f = c.newFinding(t, witness(t, d))
	f.cure, f.flips = cure, flips
	c.weigh(f, found)
	f.halfShrunk = c.stopped() && c.shrinkable(t.Case, d)
	isNew = c.NoShrink || !slices.ContainsFunc(earlier, func(other *Finding) bool { return c.likeness(f, other) > newLikeness })
	if isNew {
		c.announce(f)
	}
	// The witness may be saved and run again, so a finding must stand for each difference that it has.
	for _, b := range c.hits.add(t) {
		c.queue.add(b, f.clues)
	}
	return f, isNew
}

// weigh gives a new finding the clues of its witness.
func (c *causes) weigh(f *Finding, found clues) {
	f.clues, f.blame, f.oddity = found, c.blameOf(found), c.rarityOf(found.ofInput())
	for _, clue := range found {
		f.suspicions = append(f.suspicions, c.suspicion(clue))
		c.followed[clue] = true
	}
	c.queue.noteWitness(f)
}

// curedBy takes the causes of the findings out of a case, one after another.
// It returns the finding without which the difference goes, or nil.
func (c *causes) curedBy(t *trial, d compare.Diff) *Finding {
	likely := c.byLook[lookOf(d)]
	others := slices.DeleteFunc(slices.Clone(c.findings), func(f *Finding) bool { return slices.Contains(likely, f) })
	for _, f := range slices.Concat(likely, others) {
		gone, rest, left := c.testCause(f, t, d)
		if gone {
			return f
		}
		if t.Origin.Source != cases.Saved {
			t, d = rest, left
		}
	}
	return nil
}

// findingOf returns the finding that has a shrunk case as its witness, or nil.
func (c *causes) findingOf(t *trial, d compare.Diff) *Finding {
	for _, f := range c.findings {
		isSame := slices.Equal(f.trial.Bytes, t.Bytes)
		if isSame && f.stable() && !c.besides(f, t, d) && !c.neverOneCause(f.Diff, d) {
			return f
		}
	}
	return nil
}
