// Package triage turns a suite's mismatches into findings, each with the smallest case that shows it.
//
// While a run goes on, Hits keeps the smallest of the mismatches that look alike (hits.go). Afterwards they are
// grouped (group.go). For that, a case is run again (examine.go), each side is compared with itself (unstable.go),
// and the case is shrunk (shrink.go).
package triage

import (
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/suite"
)

const (
	// maxTrials bounds the trials that are remembered.
	maxTrials = 256
	// largeInput is the number of bytes that count as one more try. The trial of a larger input is not remembered.
	largeInput = 32 << 10
)

// Examiner looks into the mismatches of one suite.
type Examiner struct {
	// NoShrink leaves each case as it is.
	NoShrink bool
	// Err is the first error from running a case. Once it is set, by the examiner or its caller, nothing more is run.
	Err error

	suite  suite.Suite
	policy suite.Policy
	gate   *gate.Gate
	run    suite.RunFunc

	trials     map[string]*trial // by input
	shrunk     []*trial
	triesSpent int
}

// NewExaminer returns an examiner that runs a suite's cases with run. The suite must be prepared.
func NewExaminer(s suite.Suite, g *gate.Gate, run suite.RunFunc) *Examiner {
	return &Examiner{suite: s, policy: s.Plan().Policy, gate: g, run: run, trials: map[string]*trial{}}
}

// trial is one case that was run again.
type trial struct {
	gate.Trial
	// selfDiffs holds the places where each side differed from itself, in so many repeats.
	selfDiffs compare.Both[[]selfDiff]
	repeats   int
}

// find returns the first open difference that matches. A nil trial has none.
func (t *trial) find(match func(compare.Diff) bool) (compare.Diff, bool) {
	if t == nil {
		return compare.Diff{}, false
	}
	i := slices.IndexFunc(t.Open, match)
	if i < 0 {
		return compare.Diff{}, false
	}
	return t.Open[i], true
}

// try runs a case on both sides, unless it remembers the trial. It returns nil once there has been an error.
func (e *Examiner) try(c suite.Encoded, limit time.Duration) *trial {
	if known := e.trials[string(c.Bytes)]; known != nil && known.Origin == c.Origin {
		return known
	}
	if e.Err != nil {
		return nil
	}
	t := &trial{}
	t.Trial, e.Err = e.gate.Try(e.suite, e.run, c, limit)
	if e.Err != nil {
		return nil
	}
	if len(e.trials) >= maxTrials {
		clear(e.trials)
	}
	if limit == 0 && len(c.Bytes) < largeInput {
		e.trials[string(c.Bytes)] = t
	}
	return t
}

// ReferenceReturns reports whether the reference returns on some generated case from the index first on.
// A short run may have met only inputs that it rejects, and that alone is no reason to distrust the suite.
func (e *Examiner) ReferenceReturns(seed uint64, first int) bool {
	for i := first; i < e.policy.ReturnSearch && e.Err == nil; i++ {
		var a compare.Answer
		a, e.Err = e.run(suite.Encode(e.suite.Generate(seed, i)), compare.Ref, 0, 0)
		if a.Fault != nil {
			return false
		}
		if e.Err == nil && a.Returned() {
			return true
		}
	}
	return false
}

// examine runs a bucket's case again, checks that each side agrees with itself, and shrinks the case.
func (e *Examiner) examine(b *bucket) Witness {
	hang := b.diff.Channel == cases.Timeout
	var limit time.Duration
	if hang {
		limit = min(e.policy.HangLimit, e.policy.Timeout)
	}
	t := e.try(b.Encoded, limit)
	if t == nil {
		return Witness{Case: b.Case, Diff: b.diff, Unexamined: true}
	}
	d, repeated := t.find(func(d compare.Diff) bool { return d.Within(b.diff) })
	if !repeated {
		d, repeated = t.find(b.diff.Alike)
	}
	if !repeated {
		return e.vanished(t, b.diff)
	}
	if w, unstable := e.unstableAt(t, d); unstable {
		return w
	}
	if e.shrinkable(b.Case, d) {
		t, d = e.shrinkConfirmed(t, d, limit)
		if w, unstable := e.unstableAt(t, d); unstable {
			return w
		}
	}
	if hang {
		d = b.diff // It names the full limit, and not the short one.
	}
	return witness(t, d)
}

// witness returns a trial's difference, with the stderr that may explain it.
func witness(t *trial, d compare.Diff) Witness {
	w := Witness{Case: t.Case, Diff: d, Ref: t.Answers.Ref.Shown(), Port: t.Answers.Port.Shown()}
	for _, role := range compare.Roles {
		a := t.Answers.Of(role)
		if a.Fault != nil && d.Place == string(role) {
			w.Stderr = a.Fault.Stderr
		} else if a.Stderr != "" && (d.Channel == cases.Expected || d.Channel == cases.Exit) {
			w.Stderr = strings.TrimSpace(w.Stderr + "\n" + string(role) + ": " + a.Stderr)
		}
	}
	return w
}
