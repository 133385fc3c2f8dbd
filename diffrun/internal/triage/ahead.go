package triage

import (
	"slices"
	"time"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// quickCall is the time for a call up to which it pays to make some that may not be needed.
const quickCall = time.Millisecond

// A lookahead runs the cases that a shrinker has announced along with the next one that it tests.
// Most cuts are refused, so most of those answers are needed, and they then cost no round trip.
type lookahead struct {
	*Examiner
	suite suite.Suite
	// announced holds the cases that each side has yet to run, and answers those that it has run, by input.
	announced compare.Both[[]suite.Encoded]
	answers   compare.Both[map[string]compare.Answer]
}

func (l *lookahead) announce(c suite.Encoded) {
	_, isTried := l.tried[string(c.Bytes)]
	if isTried || l.callTime > quickCall || len(c.Bytes) > largeInput {
		return
	}
	for _, role := range compare.Roles {
		batch := l.announced.Of(role)
		*batch = append(*batch, c)
	}
}

// forget drops what was announced. It is called once a step is taken, since other cuts follow from there.
func (l *lookahead) forget() { *l = lookahead{Examiner: l.Examiner, suite: l.suite} }

// run is a suite.RunFunc.
func (l *lookahead) run(c suite.Encoded, role compare.Role, instance int, limit time.Duration) (compare.Answer, error) {
	if role == compare.Base {
		return l.runner(l.suite)(c, role, instance, limit)
	}
	if answer, isKnown := (*l.answers.Of(role))[string(c.Bytes)]; isKnown {
		return answer, nil
	}
	batch := []suite.Encoded{c}
	if !l.hasFaulted { // A hang or a crash costs too much to risk another for nothing.
		batch = append(batch, *l.announced.Of(role)...)
	}
	slices.SortFunc(batch[1:], func(a, b suite.Encoded) int { return slices.Compare(a.Bytes, b.Bytes) })
	batch = slices.CompactFunc(batch, func(a, b suite.Encoded) bool { return slices.Equal(a.Bytes, b.Bytes) })
	answers, err := l.runAll(l.suite, batch, role, instance, limit)
	known := map[string]compare.Answer{}
	for i, answer := range answers {
		known[string(batch[i].Bytes)] = answer
	}
	*l.announced.Of(role), *l.answers.Of(role) = nil, known
	return answers[0], err
}
