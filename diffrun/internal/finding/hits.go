package finding

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

// maxBuckets bounds what is kept of a suite's mismatches. Past it, only a new kind of difference opens a bucket.
const maxBuckets = 2048

// Bucket stands for all the mismatches of a suite that look alike, and keeps the smallest of them.
type Bucket struct {
	ID   int
	Case cases.Case
	Diff compare.Diff

	traits Traits
	input  []byte
	wide   Print // covers every hit
	// Finding is set by Group.
	Finding *Finding
}

type bucketKey struct {
	channel, place, way string
	refOnly, portOnly   compare.Classes
	traits              string
}

// Hits collects a suite's mismatches in bounded memory. It is not safe for concurrent use.
type Hits struct {
	buckets map[bucketKey]*Bucket
}

// Add takes one case's differences, and returns the ids of their buckets in order.
func (h *Hits) Add(c cases.Case, input []byte, traits Traits, diffs []compare.Diff) []int {
	if h.buckets == nil {
		h.buckets = map[bucketKey]*Bucket{}
	}
	var ids []int
	for _, d := range diffs {
		key := bucketKey{d.Channel, d.Place, d.Way, d.RefOnly, d.PortOnly, strings.Join(traits.names, " ")}
		if c.Origin.Source == cases.Saved {
			key.traits = c.Origin.Path // Each one that fails again is looked at.
		} else if h.buckets[key] == nil && len(h.buckets) >= maxBuckets {
			key = bucketKey{channel: d.Channel, place: d.Place, way: d.Way}
		}
		if d.Channel != "expect" && d.Channel != "crash" && d.Channel != "timeout" {
			d.Ref, d.Port = nil, nil // The answers can be large, and can be had again.
		}
		hit := Bucket{ID: len(h.buckets), Case: c, Diff: d, traits: traits, input: input}
		b := h.buckets[key]
		if b == nil {
			b, hit.wide = &hit, PrintOf(d, traits)
			h.buckets[key] = b
		} else if b.wide = b.wide.widened(d, traits); smallestFirst(&hit, b) < 0 {
			b.Case, b.Diff, b.traits, b.input = c, d, traits, input
		}
		ids = append(ids, b.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Buckets returns the buckets by their ids.
func (h *Hits) Buckets() []*Bucket {
	return slices.SortedFunc(maps.Values(h.buckets), func(a, b *Bucket) int { return a.ID - b.ID })
}

// smallestFirst orders buckets by what they hold alone, so that findings do not depend on the order of arrival.
// Saved cases go first: one that fails again is the finding, and is not saved a second time.
func smallestFirst(a, b *Bucket) int {
	return cmp.Or(
		cmp.Compare(min(a.Case.Origin.Source, cases.Fixed), min(b.Case.Origin.Source, cases.Fixed)),
		len(a.input)-len(b.input), bytes.Compare(a.input, b.input),
		cmp.Compare(a.Case.Origin.Source, b.Case.Origin.Source), a.Case.Origin.Index-b.Case.Origin.Index,
		strings.Compare(a.Diff.Channel, b.Diff.Channel), strings.Compare(a.Diff.Path, b.Diff.Path),
		strings.Compare(a.Diff.Way, b.Diff.Way), a.Diff.RefByte-b.Diff.RefByte,
	)
}
