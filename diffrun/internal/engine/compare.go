package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// partBytes is how much of a batch's input is made at a time, so that large cases do not pile up.
const partBytes = 1 << 20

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
	policy := &s.Plan().Policy
	pace := r.paceOf(s, c)
	how := side.Attempt{Limit: pace.limit(policy)}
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
	if answers.Ref.Hung() || answers.Port.Hung() { // Both streams have moved on by now, so they stay in step.
		return r.judgeHang(ctx, pair, s, c, answers, pace, how)
	}
	limit := how.Limit
	if pace == expectingHangs { // The baseline may be the slower one.
		limit = policy.Timeout
	}
	return r.judge(ctx, pair, s, c, answers, limit)
}

// judge compares the answers to a case, and counts the faults of one that fails.
func (r *run) judge(
	ctx context.Context, pair *side.Pair, s suite.Suite, c suite.Encoded, answers compare.Answers, limit time.Duration,
) (gate.Trial, error) {
	t := r.gate.Judge(s, c, answers)
	err := r.askBaseline(ctx, pair, s, &t, limit)
	if err == nil {
		r.states[s].countFaults(&t)
	}
	return t, err
}

func (r *run) askBaseline(ctx context.Context, pair *side.Pair, s suite.Suite, t *gate.Trial, limit time.Duration) error {
	if !r.gate.Baseline {
		return nil
	}
	r.alone.RLock()
	defer r.alone.RUnlock()
	return r.gate.AskBaseline(s, suite.On(ctx, s, pair), t, limit)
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
