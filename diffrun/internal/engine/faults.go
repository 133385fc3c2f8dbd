package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

const (
	// maxCrashes is the number of crashes after which the rest of a suite is not run. The run has failed by then.
	maxCrashes = 1000
	// maxStalls is the number of time-outs that do not repeat which a busy machine may explain, where cases never wait.
	maxStalls = 4
	// minHurriedLimit is the least time that a case gets after earlier ones hung.
	minHurriedLimit = 250 * time.Millisecond
)

var errEnoughHangs = errors.New("too many earlier cases hung")

// suiteState is what the jobs have learnt of one suite so far.
type suiteState struct {
	firstMismatch  sync.Once
	tally          *report.Tally
	hangs, crashes atomic.Int64
	// knownHangs counts the hangs that a rule or the baseline accepts.
	knownHangs atomic.Int64
	// stalls counts the time-outs that did not repeat.
	stalls atomic.Int64
}

// givenUp says why no more cases of the suite are run, or returns "".
func (s *suiteState) givenUp(plan *suite.Plan) string {
	switch {
	case plan.Unfit != "":
		return plan.Unfit
	case s.hangs.Load() >= int64(plan.Policy.MaxHangs):
		return errEnoughHangs.Error()
	case s.stalledTooOften(plan):
		return errEnoughHangs.Error()
	case s.crashes.Load() >= maxCrashes:
		return "too many earlier cases crashed"
	}
	return ""
}

func (s *suiteState) stalledTooOften(plan *suite.Plan) bool {
	return !plan.Policy.Waits && s.stalls.Load() > maxStalls
}

// countFaults counts a case's hang, or its crashes if it has failed.
func (s *suiteState) countFaults(t *gate.Trial) {
	for _, role := range compare.Roles {
		switch a := t.Answers.Of(role); {
		case a.Hung() && len(t.Open) == 0:
			s.knownHangs.Add(1)
			return
		case a.Hung():
			s.hangs.Add(1)
			return
		case a.Fault != nil && a.Value == nil && len(t.Open) > 0:
			s.crashes.Add(1)
		}
	}
}

// A pace says how long a case gets. A bug that hangs on every tenth case must not cost the full limit each time.
type pace int

const (
	patient pace = iota
	// hurried is the pace once hangs have failed the run.
	hurried
	// expectingHangs is the pace after accepted hangs. A new one must still fail the run, so it gets the full limit.
	expectingHangs
)

func (r *run) paceOf(s suite.Suite, c suite.Encoded) pace {
	state, enough := r.states[s], int64(s.Plan().Policy.HurryAfter)
	switch {
	case state.hangs.Load() >= enough:
		return hurried
	case state.knownHangs.Load() >= enough && !r.Strict && !r.gate.MustRun(c.Case):
		return expectingHangs
	}
	return patient
}

func (p pace) limit(policy *suite.Policy) time.Duration {
	if p == patient {
		return policy.Timeout
	}
	return max(policy.Timeout/20, min(policy.Timeout, minHurriedLimit))
}

// judgeHang is judge for a case on which some side ran out of time.
func (r *run) judgeHang(
	ctx context.Context, pair *side.Pair, s suite.Suite, c suite.Encoded, answers compare.Answers, p pace, how side.Attempt,
) (gate.Trial, error) {
	givenUp := gate.Trial{Encoded: c, NotRun: fmt.Sprintf("given up after %v, as earlier cases hung", how.Limit)}
	switch p {
	case hurried:
		t, err := r.judge(ctx, pair, s, c, answers, how.Limit)
		if len(t.Open) > 0 {
			t = givenUp
		}
		return t, err
	case expectingHangs:
		t := r.gate.Judge(s, c, answers)
		if err := r.askBaseline(ctx, pair, s, &t, how.Limit); err != nil || len(t.Open) == 0 {
			return givenUp, err
		}
		how.Limit = s.Plan().Policy.Timeout
	}
	for _, role := range compare.Roles {
		if !answers.Of(role).Hung() {
			continue
		}
		a, err := r.repeatAlone(ctx, pair.Side(role), role, s, c, how)
		if errors.Is(err, errEnoughHangs) {
			return gate.Trial{Encoded: c, NotRun: err.Error()}, nil
		}
		if err != nil {
			return gate.Trial{}, err
		}
		if p == patient && !a.Hung() {
			r.states[s].stalls.Add(1)
		}
		*answers.Of(role) = a
	}
	return r.judge(ctx, pair, s, c, answers, how.Limit)
}

// repeatAlone runs a case that timed out once more, while the other jobs wait. Its answer is the one that counts.
func (r *run) repeatAlone(
	ctx context.Context, on side.Side, role compare.Role, s suite.Suite, c suite.Encoded, how side.Attempt,
) (compare.Answer, error) {
	r.alone.Lock()
	defer r.alone.Unlock()
	state := r.states[s]
	if policy := s.Plan().Policy; state.hangs.Load() >= int64(min(policy.HurryAfter, policy.MaxHangs)) {
		return compare.Answer{}, errEnoughHangs
	}
	stream := s.Run(ctx, on, role, []suite.Encoded{c})
	defer stream.Close()
	return stream.Next(how)
}

// noteStalls reports the time-outs that did not count, because a hang that depends on earlier calls looks the same.
func (r *run) noteStalls() {
	for _, s := range r.suites {
		state := r.states[s]
		stalls := state.stalls.Load()
		note := fmt.Sprintf("%s: %d of its cases timed out once, and answered when run again alone", s.Plan().Name, stalls)
		if state.stalledTooOften(s.Plan()) {
			const cure = "; look for what an earlier call leaves behind, such as a lock, or raise `timeout`"
			r.report.Problems = append(r.report.Problems, note+cure)
		} else if stalls > 0 {
			r.report.Notes = append(r.report.Notes, note)
		}
	}
}
