package report

import (
	"encoding/binary"
	"fmt"
	"maps"
	"sync"

	"taidiff/cases"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/triage"
)

const (
	// maxDistinct is how many inputs are told apart exactly. Past it, their number is estimated from a sample.
	maxDistinct = 1 << 17
	// maxReasons bounds a suite's different reasons for not running a case, and its mended differences.
	maxReasons = 20
	// maxPending bounds the sets of buckets. Past it, a case with a new set counts only towards its first finding.
	maxPending = 1 << 15
	// maxCalled bounds the names of called tools, because generated conversations also call tools that do not exist.
	maxCalled = 4096
)

// Tally counts a suite's cases, in memory that does not grow with their number.
// Count is safe for concurrent use. The fields may be used once every case has been counted.
type Tally struct {
	Totals Suite
	// RuleHits holds the number of cases that each accept rule covered, by the rule's index.
	RuleHits map[int]int
	// Called holds the names of the tools that compared conversations called.
	Called map[string]bool

	mu       sync.Mutex
	hits     *triage.Hits
	proof    proofTally
	tools    toolTable
	digest   Digest
	distinct distinct
	// inBaseline counts the cases with a difference that the baseline had too, and mended those that only it had.
	inBaseline int
	mended     map[Mended]int
	// pending holds the cases that differ, by their buckets. Whether they are unstable is known only at the end.
	pending map[string]*pending
}

// NewTally returns an empty tally, which adds its mismatches to hits.
func NewTally(hits *triage.Hits) *Tally {
	return &Tally{
		hits:     hits,
		Totals:   Suite{NotRunWhy: map[string]int{}},
		RuleHits: map[int]int{},
		Called:   map[string]bool{},
		tools:    toolTable{},
		distinct: distinct{seen: map[uint64]struct{}{}},
		mended:   map[Mended]int{},
		pending:  map[string]*pending{},
	}
}

// pending stands for the cases that fell into the same buckets. It has their digest for each possible verdict.
type pending struct {
	buckets            []int
	count              int
	mismatch, unstable Digest
}

// Count adds the first run of one case.
func (t *Tally) Count(trial *gate.Trial) {
	identity := Identity(trial.Suite, trial.Bytes)
	digest := func(d *Digest, verdict Verdict) {
		if trial.Origin.Source != cases.Saved { // Saved cases come and go, and a seed's digest must not change with them.
			d.Count(identity, verdict)
		}
	}
	tools := toolsOf(trial)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, tool := range tools {
		t.tools.add(tool)
	}
	t.Totals.Cases++
	t.proof.count(trial)
	t.distinct.add(binary.LittleEndian.Uint64(identity[:]))
	if trial.NotRun != "" {
		t.countNotRun(trial.NotRun)
		digest(&t.digest, NotRun)
		return
	}
	t.countCompared(trial)
	t.hits.Compared(trial)
	switch {
	case len(trial.All) == 0:
		t.Totals.Match++
		digest(&t.digest, Match)
	case len(trial.Open) == 0:
		t.Totals.Accepted++
		digest(&t.digest, Accepted)
	default:
		buckets := t.hits.Add(trial)
		key := fmt.Sprint(buckets)
		if t.pending[key] == nil && len(t.pending) >= maxPending {
			buckets = buckets[:1]
			key = fmt.Sprint(buckets)
		}
		if t.pending[key] == nil {
			t.pending[key] = &pending{buckets: buckets}
		}
		p := t.pending[key]
		p.count++
		digest(&p.mismatch, Mismatch)
		digest(&p.unstable, Unstable)
	}
}

func (t *Tally) countNotRun(why string) {
	if t.Totals.NotRunWhy[why] == 0 && len(t.Totals.NotRunWhy) >= maxReasons {
		why = "for other reasons"
	}
	t.Totals.NotRun++
	t.Totals.NotRunWhy[why]++
}

func (t *Tally) countCompared(trial *gate.Trial) {
	for _, rule := range trial.Rules {
		t.RuleHits[rule]++
	}
	if trial.InBaseline {
		t.inBaseline++
	}
	for _, d := range trial.Mended {
		m := Mended{Suite: trial.Suite, Channel: d.Channel, Place: d.Place, Way: d.Way.String()}
		if t.mended[m] > 0 || len(t.mended) < maxReasons {
			t.mended[m]++
		}
	}
	if trial.Origin.Source == cases.Generated {
		t.Totals.Generated++
		if trial.Answers.Ref.Returned() {
			t.Totals.Returned++
			t.Totals.Returns = true
		}
	}
	if trial.Script == nil {
		return
	}
	for _, reply := range trial.Script.Replies {
		for _, call := range reply.Calls {
			if !reply.Optional && len(t.Called) < maxCalled { // An optional reply may never have been sent.
				t.Called[call.Name] = true
			}
		}
	}
}

// settle gives the pending cases their verdicts, and adds the number of cases behind each finding to counts.
// One stable difference makes a case a mismatch, whatever else in it is unstable.
func (t *Tally) settle(counts map[*triage.Finding]int) {
	findingsOf := t.hits.Findings()
	for _, p := range t.pending {
		findings := map[*triage.Finding]bool{}
		for _, id := range p.buckets {
			for _, f := range findingsOf[id] {
				findings[f] = true
			}
		}
		stable := len(findings) == 0 // The mismatches were not examined.
		for f := range findings {
			counts[f] += p.count
			stable = stable || f.Unstable == ""
		}
		if stable {
			t.Totals.Mismatch += p.count
			t.digest.Add(p.mismatch)
		} else {
			t.Totals.Unstable += p.count
			t.digest.Add(p.unstable)
		}
	}
	t.Totals.Distinct = min(t.distinct.count(), t.Totals.Cases)
}

// distinct estimates a number of different hashes. It keeps those whose low bits are zero, and asks for one more
// zero bit whenever it is full.
type distinct struct {
	seen  map[uint64]struct{}
	zeros int
}

func (d *distinct) add(hash uint64) {
	dropped := func(hash uint64, _ struct{}) bool { return hash&(1<<d.zeros-1) != 0 }
	if !dropped(hash, struct{}{}) {
		d.seen[hash] = struct{}{}
	}
	if len(d.seen) > maxDistinct {
		d.zeros++
		maps.DeleteFunc(d.seen, dropped)
	}
}

func (d *distinct) count() int { return len(d.seen) << d.zeros }
