package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

const (
	// partBytes is how much of a batch's input is made at a time, so that large cases do not pile up.
	partBytes = 1 << 20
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

// countFaults counts the faults of a case that has failed, and reports whether a side hung.
func (s *suiteState) countFaults(answers *compare.Answers) (hung bool) {
	for _, role := range compare.Roles {
		a := answers.Of(role)
		if a.Hung() {
			s.hangs.Add(1)
			return true
		}
		if a.Fault != nil && a.Value == nil {
			s.crashes.Add(1)
		}
	}
	return false
}

// compareBatch makes a batch's cases part by part, runs them on both sides, and counts them.
func (r *run) compareBatch(ctx context.Context, pair *side.Pair, b batch) error {
	state := r.states[b.suite]
	var buffer []byte
	for left := b.indexes; len(left) > 0 && !r.stopEarly(); {
		part := make([]suite.Encoded, 0, len(left))
		for size := 0; len(left) > 0 && size < partBytes; left = left[1:] {
			c := b.caseAt(left[0])
			buffer = wire.Append(buffer[:0], c.Input())
			encoded := suite.Encoded{Case: c, Bytes: slices.Clone(buffer)}
			if why := b.suite.Obstacle(c); why != "" {
				r.count(state, &gate.Trial{Encoded: encoded, NotRun: why})
				continue
			}
			part = append(part, encoded)
			size += len(buffer)
		}
		if err := r.comparePart(ctx, pair, b.suite, part); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) comparePart(ctx context.Context, pair *side.Pair, s suite.Suite, part []suite.Encoded) error {
	state := r.states[s]
	var streams compare.Both[side.Stream]
	for _, role := range compare.Roles {
		stream := s.Run(ctx, pair.Side(role), role, part)
		defer stream.Close()
		*streams.Of(role) = stream
	}
	for _, c := range part {
		if r.stopEarly() {
			break
		}
		// A suite that was given up stays so. No answer is read after that, so the streams cannot fall out of step.
		t := gate.Trial{Encoded: c, NotRun: state.givenUp(s.Plan())}
		if t.NotRun == "" {
			var err error
			t, err = r.compareNext(ctx, pair, s, c, streams)
			if err != nil {
				return err
			}
		}
		r.count(state, &t)
	}
	return nil
}

// compareNext reads each side's answer to the next case, and judges them.
func (r *run) compareNext(
	ctx context.Context, pair *side.Pair, s suite.Suite, c suite.Encoded, streams compare.Both[side.Stream],
) (gate.Trial, error) {
	state := r.states[s]
	policy := &s.Plan().Policy
	how := side.Attempt{Limit: policy.Timeout}
	// A bug that hangs on every tenth case must not cost the full limit each time.
	hurried := state.hangs.Load() >= int64(policy.HurryAfter)
	if hurried {
		how.Limit = max(how.Limit/20, min(how.Limit, minHurriedLimit))
	}
	if r.Keep && policy.LeavesFiles {
		how.Keep = r.keepFolder(c.Case)
		if err := (cases.Record{Case: c.Case}).Save(filepath.Join(how.Keep, "case.json"), r.launcher.Project.Dir); err != nil {
			return gate.Trial{}, err
		}
	}
	var answers compare.Answers
	for _, role := range compare.Roles {
		r.alone.RLock()
		a, err := (*streams.Of(role)).Next(how)
		r.alone.RUnlock()
		if err != nil {
			return gate.Trial{}, err
		}
		*answers.Of(role) = a
	}
	for _, role := range compare.Roles { // Both streams have moved on by now, so they stay in step.
		if hurried || !answers.Of(role).Hung() {
			continue
		}
		a, err := r.repeatAlone(ctx, pair.Side(role), role, s, c, how)
		if errors.Is(err, errEnoughHangs) {
			return gate.Trial{Encoded: c, NotRun: err.Error()}, nil
		}
		if err != nil {
			return gate.Trial{}, err
		}
		*answers.Of(role) = a
	}
	t := r.gate.Judge(s, c, answers)
	if err := r.askBaseline(ctx, pair, s, &t, how.Limit); err != nil {
		return t, err
	}
	if len(t.Open) > 0 {
		if hung := state.countFaults(&answers); hung && hurried {
			t = gate.Trial{Encoded: c, NotRun: fmt.Sprintf("given up after %v, as earlier cases hung", how.Limit)}
		}
	}
	return t, nil
}

func (r *run) askBaseline(ctx context.Context, pair *side.Pair, s suite.Suite, t *gate.Trial, limit time.Duration) error {
	if !r.gate.Baseline {
		return nil
	}
	r.alone.RLock()
	defer r.alone.RUnlock()
	return r.gate.AskBaseline(s, suite.On(ctx, s, pair), t, limit)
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
	a, err := stream.Next(how)
	if err == nil && !a.Hung() {
		state.stalls.Add(1)
	}
	return a, err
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

func (r *run) count(state *suiteState, t *gate.Trial) {
	if r.visit != nil {
		r.visit(t)
		return
	}
	state.tally.Count(t)
	r.done.Add(1)
	if len(t.Open) > 0 {
		r.differing.Add(1)
		state.firstMismatch.Do(func() { r.tell("differs: " + report.Headline(t.Suite, t.Open[0])) })
	}
}

// keepFolder returns the folder in which --keep leaves a case and the files of both sides.
func (r *run) keepFolder(c cases.Case) string {
	name := strconv.Itoa(c.Origin.Index)
	if path := c.Origin.Path; path != "" {
		stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		name = filepath.Join(filepath.Base(filepath.Dir(path)), stem)
	} else if r.LastSeed > r.Seed {
		name = fmt.Sprintf("%d-%d", c.Origin.Seed, c.Origin.Index)
	}
	return filepath.Join(r.keepRoot(), c.Suite, name)
}
