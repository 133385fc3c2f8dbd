package triage

import (
	"crypto/sha256"
	"math"
	"slices"

	"taidiff/diffrun/internal/search"
)

const (
	// maxMatching is the number of matching inputs that are traced.
	maxMatching = 2048
	// traceBatch is the number of inputs between two looks at the clock.
	traceBatch = 256
	// minSuspicion is what a feature needs to be a spot.
	minSuspicion = 0.05
	// repeated marks the feature of doing something more than once.
	repeated search.Feature = 1 << 63
)

// A TraceFunc runs the reference with probes, and returns the trace of each input. If it cannot, it returns fewer.
type TraceFunc func(inputs [][]byte) []search.Trace

// A path is the sorted features of one call of the reference: its statements, and how its comparisons came out.
type path []search.Feature

func (p path) has(f search.Feature) bool {
	_, found := slices.BinarySearch(p, f)
	return found
}

// spectrum counts, for each feature of the reference, the matching and the differing cases that have it.
// A port mostly follows its reference, so a bug lies at a feature that few matching cases have: its spot.
type spectrum struct {
	trace               TraceFunc
	paths               map[string]path // by input
	matching, differing map[search.Feature]int
	matched             int // the number of matching cases
	forks               map[search.Feature]bool

	// A near miss is a case that matched during an experiment. They are too much alike to be counted with the others.
	nearMisses   map[[sha256.Size]byte]bool
	untraced     [][]byte
	inNearMisses map[search.Feature]bool
}

// newSpectrum traces the run's cases. It returns nil if it cannot, or if none matched.
// A nil spectrum knows of no path.
func (e *Examiner) newSpectrum(buckets []*bucket) *spectrum {
	if e.Trace == nil || e.NoShrink || len(e.hits.matching.inputs) == 0 {
		return nil
	}
	s := &spectrum{
		trace: e.Trace, paths: map[string]path{}, matching: map[search.Feature]int{}, differing: map[search.Feature]int{},
		nearMisses: map[[sha256.Size]byte]bool{}, inNearMisses: map[search.Feature]bool{},
	}
	s.matched = len(e.hits.matching.inputs)
	var differing [][]byte
	for _, b := range buckets {
		if _, seen := s.paths[string(b.trial.Bytes)]; !seen && b.trial.Answers.Ref.Fault == nil {
			s.paths[string(b.trial.Bytes)] = nil
			differing = append(differing, b.trial.Bytes)
		}
	}
	count := func(inputs [][]byte, counts map[search.Feature]int, keep bool) bool {
		for batch := range slices.Chunk(inputs, traceBatch) {
			if e.stopped() {
				return false
			}
			traces := s.trace(batch)
			for i, trace := range traces {
				p := pathOf(trace)
				for _, f := range p {
					counts[f]++
				}
				if keep {
					s.paths[string(batch[i])] = p
				}
			}
			if len(traces) < len(batch) {
				return false
			}
		}
		return true
	}
	if !count(differing, s.differing, true) || !count(e.hits.matching.Inputs(), s.matching, false) {
		return nil
	}
	s.forks = s.findForks(buckets)
	return s
}

// findForks returns the features at which every case differs only because each branch after them has a bug.
// Such a branch shows in a statement that always gives one and the same difference.
func (s *spectrum) findForks(buckets []*bucket) map[search.Feature]bool {
	type difference struct {
		look
		detail string
	}
	inputs := map[difference]map[string]bool{}
	for _, b := range buckets {
		d := difference{b.look, b.diff.Detail}
		if inputs[d] == nil {
			inputs[d] = map[string]bool{}
		}
		inputs[d][string(b.trial.Bytes)] = true
	}
	beforeOne, forks := map[search.Feature]bool{}, map[search.Feature]bool{}
	for _, alike := range inputs {
		counts := map[search.Feature]int{}
		for input := range alike {
			for _, f := range s.paths[input] {
				counts[f]++
			}
		}
		// A few cases may show it otherwise, as where a text repeats what differs.
		alwaysGives := func(f search.Feature) bool { return 10*counts[f] >= 9*s.differing[f] }
		hasBranch := false
		for f, n := range counts {
			hasBranch = hasBranch || f.IsStatement() && n >= minConstant && alwaysGives(f) && s.isSure(f)
		}
		for f := range counts {
			if hasBranch && !alwaysGives(f) && s.isSure(f) {
				forks[f] = beforeOne[f]
				beforeOne[f] = true
			}
		}
	}
	return forks
}

func pathOf(trace search.Trace) path {
	var p path
	for _, hit := range trace.Hits {
		if hit.Feature.IsOutcome() {
			continue
		}
		p = append(p, hit.Feature)
		if hit.Count > 1 {
			p = append(p, hit.Feature|repeated)
		}
	}
	slices.Sort(p)
	return p
}

// path returns what the reference does in a trial, or nil if that is not known.
func (s *spectrum) path(t *trial) path {
	if s == nil || t.Answers.Ref.Fault != nil {
		return nil
	}
	p, known := s.paths[string(t.Bytes)]
	if !known {
		for _, trace := range s.trace([][]byte{t.Bytes}) {
			p = pathOf(trace)
		}
		s.paths[string(t.Bytes)] = p
	}
	return p
}

func (s *spectrum) isNearMiss(input []byte) bool {
	return s != nil && s.nearMisses[sha256.Sum256(input)]
}

func (s *spectrum) addNearMiss(input []byte) {
	if s == nil || len(input) > maxSampledBytes || s.isNearMiss(input) {
		return
	}
	s.nearMisses[sha256.Sum256(input)] = true
	s.untraced = append(s.untraced, input)
}

func (s *spectrum) traceNearMisses() {
	if s == nil || s.untraced == nil {
		return
	}
	for _, trace := range s.trace(s.untraced) {
		for _, f := range pathOf(trace) {
			s.inNearMisses[f] = true
		}
	}
	s.untraced = nil
}

// isSure reports whether no case with the feature is known to match.
func (s *spectrum) isSure(f search.Feature) bool { return s.matching[f] == 0 && !s.inNearMisses[f] }

// suspicion is the share of the cases with a feature that differ, less what chance could explain.
// It is Wilson's lower bound, at z standard deviations. At 0 it is the share itself.
func (s *spectrum) suspicion(f search.Feature, z float64) float64 {
	n := float64(s.differing[f] + s.matching[f])
	if n == 0 {
		return 0
	}
	share := float64(s.differing[f]) / n
	return (share + z*z/(2*n) - z*math.Sqrt(share*(1-share)/n+z*z/(4*n*n))) / (1 + z*z/n)
}

// A spot is the feature of the reference at which a cause seems to lie. The zero spot is none.
type spot struct {
	feature search.Feature
	// sure is set if no case with the feature matched.
	sure bool
}

// spotOf returns the most suspicious feature of a case, if one is suspicious enough.
// What most matching cases do too is no spot, and nor is a fork.
func (s *spectrum) spotOf(t *trial) spot {
	var best spot
	most := minSuspicion
	for _, f := range s.path(t) {
		if suspicion := s.suspicion(f, 1); suspicion > most && 2*s.matching[f] <= s.matched && !s.forks[f] {
			most = suspicion
			best = spot{f, s.isSure(f)}
		}
	}
	return best
}

// passes reports whether a case is known to come to a spot.
func (s *spectrum) passes(t *trial, at spot) bool { return at != spot{} && s.path(t).has(at.feature) }

// avoids reports whether a case is known not to come to a spot.
func (s *spectrum) avoids(t *trial, at spot) bool {
	return at != spot{} && s.path(t) != nil && !s.passes(t, at)
}

// isWorse reports whether cases differ more often at one spot than at another, by more than chance explains.
// A spot is worse than none if most of its cases differ.
func (s *spectrum) isWorse(at, than spot) bool {
	if at == (spot{}) {
		return false
	}
	share := 0.5
	if than != (spot{}) {
		share = s.suspicion(than.feature, 0)
	}
	return s.suspicion(at.feature, 2) > share
}

// setsApart reports whether the path of a case speaks against a finding's cause. It does if the case avoids the
// finding's spot, or comes to a worse one that the witness avoids, such as another entry of the same table.
func (s *spectrum) setsApart(t *trial, f *Finding) bool {
	if s.avoids(t, f.spot) {
		return true
	}
	own := s.spotOf(t)
	return !own.feature.IsAmount() && s.avoids(f.trial, own) && s.isWorse(own, f.spot)
}
