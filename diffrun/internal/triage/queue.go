package triage

import (
	"math"
	"slices"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

// What moves a bucket in the queue, beside the blame of a witness that its case holds, which counts up to 1.
const (
	triedWeight = 1.0  // for the blame of a case that has been shrunk
	rareWeight  = 0.5  // for the rare clues of a witness
	sameWeight  = 0.6  // for the very difference of the witness, or of the shrunk case
	bytesWeight = 0.05 // for the logarithm of the input's size
	openWeight  = 0.55 // for the logarithm of the number of its differences
	riskWeight  = 0.35 // for the logarithm of its clues' risk, as a case with little has a cause that none stands for
	lookWeight  = -1.0 // for a look that no shrunk case has had
	leadWeight  = -1.2 // for the most suspicious of the reference's clues that no witness has
)

// queue holds the buckets that have no finding yet. It gives out the one that is likeliest to have a new cause,
// so that a rare bug is examined before the time is spent on a common one. Saved cases go first.
type queue struct {
	*evidence
	waiting []*waiting
	added   map[*bucket]bool
	// having holds the ids of the buckets whose cases have each clue.
	having map[clue][]int
	// witnessed holds the clues that some witness has.
	witnessed map[clue]bool
}

func newQueue(ev *evidence) queue {
	return queue{evidence: ev, added: map[*bucket]bool{}, having: map[clue][]int{}, witnessed: map[clue]bool{}}
}

type waiting struct {
	*bucket
	clues clues
	base  float64 // the part of its rank that never changes
	// lead is the most suspicious of the reference's clues that no witness has, or 0.
	lead clue
	// newLook halves with each case of the same look that is shrunk.
	newLook float64
	// known and tried say how much the case is like any witness, and like any case that has been shrunk.
	known, tried float64
}

// add puts a bucket into the queue, unless it has been there.
func (q *queue) add(b *bucket, found clues) {
	if q.added[b] {
		return
	}
	q.added[b] = true
	risk := baseRisk
	for _, c := range found {
		q.having[c] = append(q.having[c], b.id)
		risk += q.risk[c]
	}
	base := bytesWeight*math.Log(float64(len(b.trial.Bytes))) + openWeight*math.Log(float64(len(b.trial.Open))) +
		riskWeight*math.Log(risk)
	q.waiting = append(q.waiting, &waiting{bucket: b, clues: found, base: base, lead: q.leadOf(found), newLook: 1})
}

func (q *queue) leadOf(found clues) (lead clue) {
	most := 0.0
	for _, c := range found {
		if !c.isOfInput() && !q.witnessed[c] && q.suspicion(c) > most {
			lead, most = c, q.suspicion(c)
		}
	}
	return lead
}

func (q *queue) next() *bucket {
	best, least := 0, math.Inf(1)
	for i, w := range q.waiting {
		if w.trial.Origin.Source == cases.Saved {
			best = i
			break
		}
		rank := w.base + w.known + triedWeight*w.tried + lookWeight*w.newLook + leadWeight*q.suspicion(w.lead)
		if rank < least {
			best, least = i, rank
		}
	}
	b := q.waiting[best].bucket
	q.waiting = slices.Delete(q.waiting, best, best+1)
	return b
}

// noteTried puts back the buckets that are like a case that is being shrunk.
func (q *queue) noteTried(d compare.Diff, start blame) {
	held := q.within(start)
	for _, w := range q.waiting {
		w.tried = max(w.tried, w.sameAs(d)+held[w.id])
		if w.diff.Alike(d) {
			w.newLook /= 2
		}
	}
}

// noteWitness puts back the buckets that a witness may explain.
func (q *queue) noteWitness(f *Finding) {
	for _, c := range f.clues {
		q.witnessed[c] = true
	}
	held, rareHeld := q.within(f.blame), q.within(q.rarityOf(f.clues))
	for _, w := range q.waiting {
		if q.witnessed[w.lead] {
			w.lead = q.leadOf(w.clues)
		}
		w.known = max(w.known, w.sameAs(f.Diff)+held[w.id]+rareWeight*rareHeld[w.id])
	}
}

// within is blame.within for the case of each bucket, by the bucket's id.
func (q *queue) within(b blame) []float64 {
	held := make([]float64, len(q.added)) // Each bucket is added as it is made, and their ids count from 0.
	for _, s := range b {
		for _, id := range q.having[s.clue] {
			held[id] += s.part
		}
	}
	return held
}

func (w *waiting) sameAs(d compare.Diff) float64 {
	if w.diff.Alike(d) && w.diff.Detail == d.Detail {
		return sameWeight
	}
	return 0
}
