package triage

import (
	"crypto/sha256"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/shrink"
	"taidiff/diffrun/internal/suite"
)

// largeInput is the number of bytes that count as one more try.
const largeInput = 32 << 10

// shrinkable reports whether a smaller case is worth looking for.
// A saved case is small already, an expectation holds for the whole case, and an unbound function fails on any input.
func (e *Examiner) shrinkable(c cases.Case, d compare.Diff) bool {
	return !e.NoShrink && c.Origin.Source != cases.Saved && d.Channel != cases.Expected && d.Way.Kind != compare.Unbound
}

// A sameness reports whether a smaller case's difference is still d, which the trial from has.
// If plain is set, characters were replaced, so the difference may now be about other characters.
type sameness func(found compare.Diff, from *trial, d compare.Diff, plain bool) bool

// sameLook lets a difference move to a new place if it stays just the same, as it does when a key comes from the input.
func sameLook(found compare.Diff, from *trial, d compare.Diff, plain bool) bool {
	if found.Alike(d) {
		return plain || found.Within(d)
	}
	_, wasThere := from.find(found.Alike)
	return !wasThere && sameDetail(found, d)
}

// shrink returns the smallest trial that it can find with a like difference.
// keeps may refuse a step, and is told whether the difference stays just the same. It may be nil.
func (e *Examiner) shrink(start *trial, startDiff compare.Diff, keeps func(from, to *trial, same bool) bool, like sameness) (*trial, compare.Diff) {
	smallest, d := start, startDiff
	limit := e.limitFor(d)
	tries := e.policy.Tries
	rejected := map[[sha256.Size]byte]bool{}
	ahead := &lookahead{Examiner: e, suite: e.suites[start.Suite]}
	ahead.suite.Shrink(start.Case, &tries, func(c cases.Case, step shrink.Step) bool {
		if tries <= 0 || e.stopped() {
			tries = 0
			return false
		}
		c.Origin = start.Origin
		encoded := suite.Encode(c)
		sum := sha256.Sum256(encoded.Bytes)
		if rejected[sum] {
			return false
		}
		if step == shrink.Ahead {
			if !e.matched[sum] && !d.Channel.Failure() { // Each hang or crash takes a new process.
				ahead.announce(encoded)
			}
			return false
		}
		tries -= 1 + len(encoded.Bytes)/largeInput
		if e.matched[sum] {
			return false
		}
		candidate := e.tryOnce(ahead.run, encoded, limit)
		plain := step == shrink.Plain
		found, ok := candidate.find(func(found compare.Diff) bool { return found.Alike(d) && like(found, smallest, d, plain) })
		if !ok {
			found, ok = candidate.find(func(found compare.Diff) bool { return like(found, smallest, d, plain) })
		}
		// The reference must still meet the case's expectations, or no port could ever pass it.
		ok = ok && (len(candidate.Answers.Ref.Missed) == 0 || d.Place == string(compare.Ref))
		if !ok || keeps != nil && !keeps(smallest, candidate, sameDetail(found, d)) {
			rejected[sum] = true
			return false
		}
		smallest, d = candidate, found
		ahead.forget()
		tries -= e.successCost(d) - 1
		return true
	})
	if limit == 0 || smallest == start {
		return smallest, d
	}
	// A hang is shrunk under a short limit, so the result must hang under the full one too.
	confirmed := e.try(smallest.Case, 0)
	if found, hung := confirmed.find(d.Alike); hung {
		return confirmed, found
	}
	return start, startDiff
}

// successCost returns the tries that a smaller case is charged if it still shows d. A hang or a crash takes long.
func (e *Examiner) successCost(d compare.Diff) int {
	switch d.Channel {
	case cases.Timeout:
		return e.policy.HangCost
	case cases.Crash:
		return e.policy.CrashCost
	}
	return 1
}
