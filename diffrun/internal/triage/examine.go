// Package triage turns mismatches into findings: one for each cause, with the smallest case that shows it.
//
// While a run goes on, Hits keeps the smallest of the mismatches that look alike (hits.go). Afterwards an Examiner
// groups them. It compares each side with itself (unstable.go), and shrinks (shrink.go).
//
// What a difference looks like says little of its cause. So many cheap cases, such as function calls, are shrunk to
// witnesses, and those are then joined (causes.go, join.go).
//
//   - Each case has clues: what the reference does with it, and the traits of its input (clues.go). Matching and
//     differing cases together show which clues are to blame (blame.go), alone or in pairs (pairs.go).
//   - The case that the witnesses explain least is shrunk next (queue.go), in few round trips (crowd.go,
//     ahead.go). It must not slide into another bug on the way (slide.go).
//   - Once shrinking shows nothing new, a case belongs to a witness if taking away what that needs makes its difference
//     go (cure.go). The other cases join the witness that they fit best (guess.go).
//   - A small change to the reference may give the port's answer, and so explain a witness (flips.go).
//   - Witnesses are one finding if they are alike enough (likeness.go). A group of them that shows nothing new joins
//     a plainer one (fold.go).
//
// A conversation is too costly for all that, but it shows where the sides first part, so experiments only tell what
// follows from that (conversations.go).
package triage

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/suite"
)

const (
	// maxTriedBytes bounds the inputs and answers of the experiments that an examiner remembers.
	maxTriedBytes = 1 << 20
	// maxMatched bounds the number of matching inputs that it remembers.
	maxMatched = 1 << 17
)

// Probes look into the reference of a cheap suite. Either may be nil.
// Each returns one result for each input, or fewer if it cannot.
type Probes struct {
	// Trace tells what the reference does with some inputs, and Flip what it would answer with one flip in it.
	Trace func(inputs [][]byte) []search.Trace
	Flip  func(inputs [][]byte) [][]search.Flipped
}

// Examiner looks into the mismatches of some suites that run the same code, and have one Policy.
type Examiner struct {
	// NoShrink leaves each case as it is, and runs it as seldom as can be.
	NoShrink bool
	// Deadline is when to stop running cases, unless it is zero. The rest is then grouped by its looks.
	Deadline time.Time
	Probes
	// Found is told of each finding as it comes, and Progress how many of the buckets are done. Either may be nil.
	Found    func(*Finding)
	Progress func(done, all int)

	// Err is the first error from running a case. Once it is set, by the examiner or its caller, nothing more is run.
	Err error
	// Unexamined is the number of differing cases that were grouped by their looks, for lack of time.
	// Unshrunk is the number of findings whose case may not be the smallest.
	Unexamined, Unshrunk int

	suites map[string]suite.Suite
	policy suite.Policy
	gate   *gate.Gate
	run    suite.BatchFunc
	crowd  crowd
	// callTime is what a case of the latest batch took on average.
	callTime time.Duration
	// hasFaulted is set once a case has hung or crashed.
	hasFaulted bool

	hits     *Hits
	findings []*Finding
	// tried holds the latest experiments by input, and triedBytes is their size.
	tried      map[string]gate.Trial
	triedBytes int
	// matched holds the hashes of the latest cheap inputs that matched in an experiment.
	matched map[[sha256.Size]byte]bool
}

// NewExaminer returns an examiner of some prepared suites.
func NewExaminer(suites []suite.Suite, g *gate.Gate, run suite.BatchFunc) *Examiner {
	e := &Examiner{suites: map[string]suite.Suite{}, policy: suites[0].Plan().Policy, gate: g, run: run}
	e.matched = map[[sha256.Size]byte]bool{}
	for _, s := range suites {
		e.suites[s.Plan().Name] = s
	}
	return e
}

// Group turns the mismatches into findings.
func (e *Examiner) Group(hits *Hits) []*Finding {
	e.hits = hits
	if hits.Costly {
		e.groupConversations()
	} else {
		e.groupByCause()
	}
	e.tried = nil
	// A finding may have been met only on the way to another. It is a difference, but no case of this run has it.
	findings := slices.DeleteFunc(e.findings, func(f *Finding) bool { return len(f.buckets) == 0 })
	for _, f := range findings {
		f.Interrupted = f.Interrupted && e.Err != nil
		f.finish(hits)
	}
	return findings
}

// newFinding adds a finding whose witness is a trial's case.
func (e *Examiner) newFinding(t *trial, w Witness) *Finding {
	f := &Finding{Witness: w, trial: t}
	e.findings = append(e.findings, f)
	return f
}

func (e *Examiner) announce(f *Finding) {
	if e.Found != nil && e.Err == nil {
		e.Found(f)
	}
}

func (e *Examiner) progress(done, all int) {
	if e.Progress != nil {
		e.Progress(done, all)
	}
}

// stopped reports whether nothing more may be run.
func (e *Examiner) stopped() bool {
	return e.Err != nil || !e.Deadline.IsZero() && time.Now().After(e.Deadline)
}

// trial is one case with its answers.
type trial struct {
	gate.Trial
	// forgotten is set if the answers, and the values in the differences, were dropped to save memory.
	forgotten bool
	repeats   []repeat
}

func (t *trial) answerBytes() int {
	return len(wire.Encode(t.Answers.Ref.Value)) + len(wire.Encode(t.Answers.Port.Value))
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

// findLike returns the open difference that is most like one of another trial.
func (t *trial) findLike(d compare.Diff) (compare.Diff, bool) {
	for _, match := range []func(compare.Diff) bool{
		func(other compare.Diff) bool {
			return other.Within(d) && other.Detail == d.Detail && other.Changes == d.Changes
		},
		func(other compare.Diff) bool { return other.Within(d) && other.Later == d.Later },
		d.Alike,
	} {
		if found, ok := t.find(match); ok {
			return found, true
		}
	}
	return compare.Diff{}, false
}

// runner returns the function that runs a suite's cases.
func (e *Examiner) runner(s suite.Suite) suite.RunFunc {
	return func(c suite.Encoded, role compare.Role, instance int, limit time.Duration) (compare.Answer, error) {
		answers, err := e.runAll(s, []suite.Encoded{c}, role, instance, limit)
		return answers[0], err
	}
}

// runAll runs some cases, in one batch with those of the crowd's other tasks.
// It returns the answer to the first, and those to the others unless some case has hung or crashed.
func (e *Examiner) runAll(
	s suite.Suite, own []suite.Encoded, role compare.Role, instance int, limit time.Duration,
) ([]compare.Answer, error) {
	type result struct {
		answers []compare.Answer
		err     error
	}
	serve := func(parts [][]suite.Encoded) (all []result) {
		start := time.Now()
		answers, err := e.run(s, slices.Concat(parts...), role, instance, limit)
		e.callTime = time.Since(start) / time.Duration(len(answers))
		e.hasFaulted = e.hasFaulted || answers[len(answers)-1].Fault != nil
		for _, part := range parts {
			n := min(len(part), len(answers))
			all = append(all, result{answers[:n], err})
			answers = answers[n:]
		}
		return all
	}
	for {
		r := together(&e.crowd, [...]any{s, role, instance, limit}, own, serve)
		switch {
		case r.err != nil:
			return []compare.Answer{{}}, r.err
		case len(r.answers) > 0:
			return r.answers, nil
		}
		own = own[:1]
	}
}

// try runs a case on both sides. It returns nil once the examiner has stopped.
func (e *Examiner) try(c cases.Case, limit time.Duration) *trial {
	return e.tryWith(e.runner(e.suites[c.Suite]), suite.Encode(c), limit)
}

func (e *Examiner) tryWith(run suite.RunFunc, c suite.Encoded, limit time.Duration) *trial {
	if e.stopped() {
		return nil
	}
	judged, err := e.gate.Try(e.suites[c.Suite], run, c, limit)
	if err != nil {
		e.Err = cmp.Or(e.Err, err)
		return nil
	}
	t := &trial{Trial: judged}
	if len(t.All) == 0 && t.NotRun == "" && !e.policy.Costly {
		if len(e.matched) == maxMatched {
			clear(e.matched)
		}
		e.matched[sha256.Sum256(t.Bytes)] = true
	}
	return t
}

// tryOnce is try for an experiment that may have been made before. Many cases shrink along the same few small ones.
func (e *Examiner) tryOnce(run suite.RunFunc, c suite.Encoded, limit time.Duration) *trial {
	if e.policy.Costly || limit > 0 || e.stopped() {
		return e.tryWith(run, c, limit)
	}
	input := string(c.Bytes)
	if earlier, ok := e.tried[input]; ok {
		earlier.Case = c.Case
		return &trial{Trial: earlier}
	}
	t := e.tryWith(run, c, limit)
	if t == nil {
		return nil
	}
	e.triedBytes += len(input) + t.answerBytes()
	if e.tried == nil || e.triedBytes > maxTriedBytes {
		e.tried, e.triedBytes = map[string]gate.Trial{}, 0
	}
	e.tried[input] = t.Trial
	return t
}

// limitFor returns the time that a case gets while a difference is examined. 0 stands for the suite's own limit.
func (e *Examiner) limitFor(d compare.Diff) time.Duration {
	if d.Channel == cases.Timeout {
		return min(e.policy.HangLimit, e.policy.Timeout)
	}
	return 0
}

// ReferenceReturns reports whether the reference returns on some generated case from the index first on.
// A short run may have met only inputs that it rejects, and that alone is no reason to distrust the suite.
func ReferenceReturns(s suite.Suite, run suite.RunFunc, seed uint64, first int) (bool, error) {
	for i := first; i < s.Plan().Policy.ReturnSearch; i++ {
		a, err := run(suite.Encode(s.Generate(seed, i)), compare.Ref, 0, 0)
		if err != nil || a.Fault != nil {
			return false, err
		}
		if a.Returned() {
			return true, nil
		}
	}
	return false, nil
}
