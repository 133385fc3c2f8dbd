package triage

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/suite"
)

// maxBuckets bounds what is kept of a suite's mismatches. Past it, only a new place or way opens a bucket.
const maxBuckets = 2048

// bucket stands for all the mismatches of a suite that look alike. It keeps the smallest of them.
type bucket struct {
	id int
	hit
	// all covers every mismatch in the bucket.
	all fingerprint.Fingerprint
	// finding is set by Group.
	finding *Finding
}

// hit is one difference in one case.
type hit struct {
	suite.Encoded
	diff   compare.Diff
	traits fingerprint.Traits
}

// likeKey is equal for differences that are alike.
type likeKey struct {
	channel cases.Channel
	place   string
	way     compare.Way
}

func likeKeyOf(d compare.Diff) likeKey { return likeKey{d.Channel, d.Place, d.Way} }

type bucketKey struct {
	likeKey
	refOnly, portOnly compare.Classes
	traits            string
}

// Hits collects a suite's mismatches in bounded memory. It is not safe for concurrent use.
type Hits struct {
	buckets map[bucketKey]*bucket
}

// Add takes the open differences of one case, and returns the ids of their buckets in order.
func (h *Hits) Add(t *gate.Trial) []int {
	if h.buckets == nil {
		h.buckets = map[bucketKey]*bucket{}
	}
	var ids []int
	for _, d := range compare.Leading(t.Open) {
		key := bucketKey{likeKeyOf(d), d.RefOnly, d.PortOnly, t.Traits.Key()}
		if t.Origin.Source == cases.Saved {
			key.traits = t.Origin.Path // Each saved case that fails again is looked at.
		} else if h.buckets[key] == nil && len(h.buckets) >= maxBuckets {
			key = bucketKey{likeKey: key.likeKey}
		}
		if !d.Channel.Failure() {
			d.Ref, d.Port = nil, nil // The values can be large, and running the case again gives them back.
		}
		fresh := hit{t.Encoded, d, t.Traits}
		b := h.buckets[key]
		if b == nil {
			b = &bucket{id: len(h.buckets), hit: fresh, all: fingerprint.Of(d, t.Traits)}
			h.buckets[key] = b
		}
		b.all = b.all.Widened(d, t.Traits)
		if smallestFirst(fresh, b.hit) < 0 {
			b.hit = fresh
		}
		ids = append(ids, b.id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Findings returns the finding of each bucket, by the bucket's id. Group must have been called.
func (h *Hits) Findings() []*Finding {
	findings := make([]*Finding, len(h.buckets))
	for _, b := range h.buckets {
		findings[b.id] = b.finding
	}
	return findings
}

func (h *Hits) smallestFirst() []*bucket {
	return slices.SortedFunc(maps.Values(h.buckets), func(a, b *bucket) int {
		return cmp.Or(smallestFirst(a.hit, b.hit), a.id-b.id)
	})
}

// smallestFirst orders hits by their content alone, so that findings do not depend on the order of arrival.
// Saved cases go first. A saved case that fails again then becomes the finding, and no second case is saved.
func smallestFirst(a, b hit) int {
	return cmp.Or(
		cmp.Compare(min(a.Origin.Source, cases.Fixed), min(b.Origin.Source, cases.Fixed)),
		len(a.Bytes)-len(b.Bytes),
		bytes.Compare(a.Bytes, b.Bytes),
		cmp.Compare(a.Origin.Source, b.Origin.Source),
		a.Origin.Index-b.Origin.Index,
		cmp.Compare(a.diff.Channel, b.diff.Channel),
		strings.Compare(a.diff.Path, b.diff.Path),
		strings.Compare(a.diff.Way.String(), b.diff.Way.String()),
		a.diff.RefByte-b.diff.RefByte,
	)
}
