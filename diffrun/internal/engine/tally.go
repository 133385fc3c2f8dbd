package engine

import (
	"encoding/binary"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"taidiff/cases"
	"taidiff/diffrun/internal/finding"
	"taidiff/diffrun/internal/report"
)

const (
	// maxDistinct is how many inputs are told apart exactly. Past it their number is estimated from a sample.
	maxDistinct = 1 << 17
	// maxReasons bounds a suite's different reasons for not running a case.
	maxReasons = 20
)

// tally counts a suite's cases in memory that does not grow with their number.
type tally struct {
	mu       sync.Mutex
	totals   report.Suite
	digest   report.Digest
	distinct distinct
	hits     finding.Hits
	ruleHits map[int]int
	// pending holds the cases that differ, by their buckets. Whether they are unstable is known only at the end.
	pending map[string]*pending
	called  []string // the tools of the conversations that were compared
	notes   []string

	hangs, crashes atomic.Int32
}

type pending struct {
	buckets            []int
	count              int
	mismatch, unstable report.Digest
}

func (su *suite) record(c cases.Case, input []byte, reference answer, j judgement) {
	identity := report.Identity(su.name, input)
	count := func(d *report.Digest, verdict string) {
		if c.Origin.Source != cases.Saved {
			d.Count(identity, verdict)
		}
	}
	su.mu.Lock()
	defer su.mu.Unlock()
	t := &su.totals
	t.Cases++
	su.distinct.add(binary.LittleEndian.Uint64(identity[:]))
	if j.notRun != "" {
		if t.NotRunWhy == nil {
			t.NotRunWhy = map[string]int{}
		}
		if t.NotRunWhy[j.notRun] == 0 && len(t.NotRunWhy) >= maxReasons {
			j.notRun = "for other reasons"
		}
		t.NotRun++
		t.NotRunWhy[j.notRun]++
		count(&su.digest, "not_run")
		return
	}
	if c.Script != nil {
		su.called = append(su.called, calledTools(c.Script, su.called)...)
	}
	if c.Origin.Source == cases.Generated {
		if t.Generated++; reference.returned() {
			t.Returned, t.Returns = t.Returned+1, true
		}
	}
	if su.pending == nil {
		su.pending, su.ruleHits = map[string]*pending{}, map[int]int{}
	}
	for _, rule := range j.rules {
		su.ruleHits[rule]++
	}
	switch {
	case len(j.all) == 0:
		t.Match++
		count(&su.digest, "match")
	case len(j.open) == 0:
		t.Accepted++
		count(&su.digest, "accepted")
	default:
		buckets := su.hits.Add(c, input, j.traits, j.open)
		key := fmt.Sprint(buckets)
		if su.pending[key] == nil {
			su.pending[key] = &pending{buckets: buckets}
		}
		p := su.pending[key]
		p.count++
		count(&p.mismatch, "mismatch")
		count(&p.unstable, "unstable")
	}
}

// settle gives the pending cases their verdicts, once their buckets have findings. One steady difference makes a
// mismatch, whatever else in the case is unstable. It returns the number of cases behind each finding.
func (su *suite) settle() map[*finding.Finding]int {
	buckets, counts := su.hits.Buckets(), map[*finding.Finding]int{}
	for _, p := range su.pending {
		steady, seen := false, map[*finding.Finding]bool{}
		for _, id := range p.buckets {
			f := buckets[id].Finding
			if steady = steady || f.Unstable == ""; !seen[f] {
				seen[f], counts[f] = true, counts[f]+p.count
			}
		}
		if steady {
			su.totals.Mismatch += p.count
			su.digest.Add(p.mismatch)
		} else {
			su.totals.Unstable += p.count
			su.digest.Add(p.unstable)
		}
	}
	su.totals.Name, su.totals.Kind, su.totals.Distinct = su.name, su.kind(), min(su.distinct.count(), su.totals.Cases)
	return counts
}

// distinct keeps the hashes whose low bits are zero, and asks for one more zero whenever it is full.
type distinct struct {
	seen  map[uint64]struct{}
	zeros int
}

func (d *distinct) add(hash uint64) {
	dropped := func(hash uint64, _ struct{}) bool { return hash&(1<<d.zeros-1) != 0 }
	if d.seen == nil {
		d.seen = map[uint64]struct{}{}
	}
	if !dropped(hash, struct{}{}) {
		d.seen[hash] = struct{}{}
	}
	if len(d.seen) > maxDistinct {
		d.zeros++
		maps.DeleteFunc(d.seen, dropped)
	}
}

func (d *distinct) count() int { return len(d.seen) << d.zeros }
