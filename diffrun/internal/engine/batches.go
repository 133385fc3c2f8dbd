package engine

import (
	"context"
	"encoding/binary"

	"taidiff/cases"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/suite"
)

// batchesPerJob is how many batches a long suite is cut into for each job, so that the jobs end together.
const batchesPerJob = 8

// batch is some cases of one suite. The job that runs them makes them, so generating is parallel too.
type batch struct {
	suite   suite.Suite
	number  int // counts the batches of a run from 0
	indexes []int
	caseAt  func(index int) cases.Case
}

// batches yields this shard's cases: the saved ones, the fixed ones, and then the generated ones seed by seed.
func (r *run) batches(ctx context.Context, yield func(batch) bool) {
	for _, s := range r.suites {
		saved := s.Plan().Saved
		all := batch{suite: s, caseAt: func(i int) cases.Case { return saved[i] }}
		if !r.cut(all, len(saved), func(i int) int { return r.shardOfSaved(saved[i]) }, yield) {
			return
		}
	}
	dealt := 0 // Counting on from suite to suite keeps the shards even when suites are small.
	deal := func(s suite.Suite, n int, caseAt func(int) cases.Case) bool {
		first := dealt
		dealt += n
		return r.cut(batch{suite: s, caseAt: caseAt}, n, func(i int) int { return (first + i) % r.Shards }, yield)
	}
	for _, s := range r.suites {
		fixed := s.Plan().Fixed
		if !deal(s, len(fixed), func(i int) cases.Case { return fixed[i] }) {
			return
		}
	}
	for g := range r.supplier.Generations(ctx) {
		r.lastSeed = g.Seed
		if !deal(g.Suite, g.Suite.Plan().Generated, g.CaseAt) {
			return
		}
	}
}

// cut yields this shard's part of n cases, in batches like b. It reports whether yield wants more.
func (r *run) cut(b batch, n int, shardOf func(index int) int, yield func(batch) bool) bool {
	policy := b.suite.Plan().Policy
	size := min(max(n/r.Shards/r.Jobs/batchesPerJob, policy.MinBatch), policy.MaxBatch)
	for i := range n {
		if shardOf(i) == r.Shard {
			b.indexes = append(b.indexes, i)
		}
		if len(b.indexes) == size {
			if !yield(b) {
				return false
			}
			b.indexes = nil
		}
	}
	return len(b.indexes) == 0 || yield(b)
}

// shardOfSaved goes by a case's input and not by its position, because shards need not have the same saved cases.
func (r *run) shardOfSaved(c cases.Case) int {
	identity := report.Identity(c.Suite, suite.Encode(c).Bytes)
	return int(binary.LittleEndian.Uint64(identity[:]) % uint64(r.Shards))
}
