package triage

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/suite"
)

// The bounds on what is kept of the mismatches.
const (
	// Past maxBuckets, only a new look opens a bucket. Past twice as many, only a new channel does.
	maxBuckets = 2048
	// sharesPerKey is the number of buckets for cheap cases that look alike and have the same traits.
	sharesPerKey = 8
	// maxAnswerBytes is the room for answers. A case whose answers were not kept is run again for them.
	maxAnswerBytes = 32 << 20
)

// Hits collects mismatches in bounded memory. Its counting methods are safe for concurrent use.
type Hits struct {
	// Costly is the suites' Policy.Costly.
	Costly bool

	matching Sample
	compared atomic.Int64
	raised   sync.Map // the types of error that the reference has raised

	mu          sync.Mutex
	buckets     map[bucketKey]*bucket
	casesWith   map[part]int // by site alone, and by site and text
	answerBytes int
}

// bucket stands for all the mismatches that look alike. It keeps the smallest of them.
type bucket struct {
	bucketKey
	id    int
	count int
	trial *trial
	diff  compare.Diff
	// form covers every mismatch in the bucket. Its needs are all that their inputs have in common.
	form fingerprint.Fingerprint

	// The rest is set by Group.
	findings []*Finding
	needs    []string // what the cause needs, by the witness that explained the bucket
	echo     bool     // the difference follows from its lead
}

// look is equal for differences that are alike.
type look struct {
	channel cases.Channel
	place   string
	way     compare.Way
}

func lookOf(d compare.Diff) look { return look{d.Channel, d.Place, d.Way} }

type bucketKey struct {
	look
	refOnly, portOnly compare.Classes
	later             bool
	// input is the traits of a cheap case, or the path of a saved one.
	input string
	// share splits the cheap cases that have the same traits, because those may still have different causes.
	share uint32
	// A costly case is told by where it differs, and by the difference that comes first in it.
	part, lead part
}

// NewHits returns the hits of suites with this Policy.Costly.
func NewHits(costly bool) *Hits { return &Hits{Costly: costly, matching: Sample{Limit: maxMatching}} }

// Compared counts a case that both sides ran.
func (h *Hits) Compared(t *gate.Trial) {
	h.compared.Add(1)
	failure, _ := t.Answers.Ref.Value.Get("error").(wire.Object)
	if name, hasRaised := failure.Get("type").(string); hasRaised {
		h.raised.LoadOrStore(name, nil)
	}
	if !h.Costly && len(t.All) == 0 {
		h.matching.Add(t.Bytes)
	}
}

// Add takes the open differences of one case, and returns the ids of their buckets in order.
func (h *Hits) Add(t *gate.Trial) []int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.countParts(t.Open)
	var ids []int
	for _, b := range h.add(&trial{Trial: *t}) {
		b.count++
		ids = append(ids, b.id)
	}
	slices.Sort(ids)
	return ids
}

// add puts each open difference of a trial into its bucket, and returns those buckets.
func (h *Hits) add(t *trial) []*bucket {
	if h.buckets == nil {
		h.buckets = map[bucketKey]*bucket{}
	}
	var buckets []*bucket
	var kept *trial
	features := t.Traits.Features()
	for _, d := range t.Open {
		key := h.keyOf(t, d)
		b := h.buckets[key]
		if b == nil {
			b = &bucket{bucketKey: key, id: len(h.buckets), form: fingerprint.Of(d, features)}
			h.buckets[key] = b
		}
		common := slices.DeleteFunc(slices.Clone(b.form.Needs), func(need string) bool { return !t.Traits.Has(need) })
		b.form = b.form.Join(fingerprint.Of(d, common))
		if b.trial == nil || smallestFirst(t.Encoded, d, b.trial.Encoded, b.diff) < 0 {
			if kept == nil {
				kept = h.keep(t)
			}
			b.trial, b.diff = kept, d
			if kept.forgotten {
				b.diff = withoutValues(d)
			}
		}
		if !slices.Contains(buckets, b) {
			buckets = append(buckets, b)
		}
	}
	return buckets
}

func (h *Hits) keyOf(t *trial, d compare.Diff) bucketKey {
	full := bucketKey{look: lookOf(d)}
	coarse, coarsest := full, bucketKey{look: look{channel: d.Channel}}
	if h.Costly {
		full.part, full.lead = partOf(d), leadOf(d, t.Open)
		coarse = bucketKey{look: coarsest.look, part: full.part.anyText(), lead: full.lead}
		coarsest.part = part{channel: d.Channel}
	} else {
		full.refOnly, full.portOnly, full.later, full.input = d.RefOnly, d.PortOnly, d.Later, t.Traits.Key()
		full.share = crc32.ChecksumIEEE(t.Bytes) % sharesPerKey
	}
	switch {
	case t.Origin.Source == cases.Saved: // Each saved case that fails again is looked at.
		full.input = t.Origin.Path
		return full
	case h.buckets[full] != nil || len(h.buckets) < maxBuckets:
		return full
	case h.buckets[coarse] != nil || len(h.buckets) < 2*maxBuckets:
		return coarse
	}
	return coarsest
}

// keep returns a trial as a bucket holds it: whole while there is room, and then without its answers.
func (h *Hits) keep(t *trial) *trial {
	if h.answerBytes < maxAnswerBytes {
		size := t.answerBytes()
		if h.answerBytes+size < maxAnswerBytes {
			h.answerBytes += size
			return t
		}
	}
	small := &trial{Trial: gate.Trial{Encoded: t.Encoded, Traits: t.Traits}, forgotten: true}
	for _, d := range t.Open {
		small.Open = append(small.Open, withoutValues(d))
	}
	return small
}

func withoutValues(d compare.Diff) compare.Diff {
	if !d.Channel.Failure() {
		d.Ref, d.Port, d.Repeats, d.Alone = nil, nil, nil, compare.Both[wire.Array]{}
		d.RefByte, d.RefEnd, d.PortByte, d.PortEnd = 0, 0, 0, 0
	}
	return d
}

// Empty reports whether no case has differed.
func (h *Hits) Empty() bool { return len(h.buckets) == 0 }

// Work ranks the mismatches by how long they take to examine.
func (h *Hits) Work() int {
	if h.Costly {
		return 4 * maxBuckets
	}
	return len(h.buckets)
}

// Findings returns the findings of each bucket, by the bucket's id. Group must have been called.
func (h *Hits) Findings() [][]*Finding {
	findings := make([][]*Finding, len(h.buckets))
	for _, b := range h.buckets {
		findings[b.id] = b.findings
	}
	return findings
}

func (h *Hits) smallestFirst() []*bucket {
	return slices.SortedFunc(maps.Values(h.buckets), func(a, b *bucket) int {
		return cmp.Or(smallestFirst(a.trial.Encoded, a.diff, b.trial.Encoded, b.diff), a.id-b.id)
	})
}

// savedFirst lets a saved case that fails again become the finding, so that no second case is saved.
func savedFirst(a, b cases.Case) int {
	return cmp.Compare(min(a.Origin.Source, cases.Fixed), min(b.Origin.Source, cases.Fixed))
}

// smallestFirst orders differences by their content alone, so that findings do not depend on the order of arrival.
func smallestFirst(a suite.Encoded, inA compare.Diff, b suite.Encoded, inB compare.Diff) int {
	return cmp.Or(
		savedFirst(a.Case, b.Case),
		len(a.Bytes)-len(b.Bytes),
		bytes.Compare(a.Bytes, b.Bytes),
		cmp.Compare(a.Origin.Source, b.Origin.Source),
		a.Origin.Index-b.Origin.Index,
		inA.Channel.Order()-inB.Channel.Order(),
		len(inA.Path)-len(inB.Path),
		strings.Compare(inA.Path, inB.Path),
		inA.RefByte-inB.RefByte,
		strings.Compare(inA.Way.String(), inB.Way.String()),
	)
}
