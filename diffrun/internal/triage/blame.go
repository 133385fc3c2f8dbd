package triage

import (
	"cmp"
	"math"
	"slices"

	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/suite"
)

const (
	// maxMatching is the number of matching inputs that are traced.
	maxMatching = 2048
	// traceBatch is the number of inputs between two looks at the clock.
	traceBatch = 256
	// doubt is the number of matching cases that each clue is taken to have beside its own. It keeps a rare clue from
	// seeming sure.
	doubt = 2
	// fewCases is the number of cases that it takes to tell a cause from chance.
	fewCases = 3
	// A clue's risk starts at baseRisk, and is then estimated again in each of riskRounds.
	baseRisk   = 0.02
	riskRounds = 30
	// minShare is the share of a case's blame below which a clue is left out.
	minShare = 0.001
	// A case probably has a witness's cause if it holds mostBlame of its blame, and another one if less than someBlame.
	mostBlame, someBlame = 0.7, 0.4
)

// evidence holds the clues of a suite's cases, and knows which clues go with a difference.
type evidence struct {
	trace func(input []byte) search.Trace // nil if the reference cannot be traced
	clues map[string]clues                // by input
	pairs []pair
	// Of so many cases, matching and differing count those that have each clue.
	cases               int
	matching, differing map[clue]int
	// risk is how strongly each clue makes a case differ. It is empty if no case matched.
	risk map[clue]float64
}

// gatherEvidence looks at the cases of some buckets, and at the sample of matching ones.
func (e *Examiner) gatherEvidence(buckets []*bucket) *evidence {
	ev := &evidence{clues: map[string]clues{}}
	if e.NoShrink {
		return ev
	}
	var matching, differing []suite.Encoded
	for _, input := range e.hits.matching.Inputs() {
		c, _ := suite.Decode("", input) // The runner encoded it.
		matching = append(matching, suite.Encoded{Case: c, Bytes: input})
	}
	seen := map[string]bool{}
	for _, b := range buckets {
		if seen[string(b.trial.Bytes)] || b.trial.Answers.Ref.Fault != nil {
			continue
		}
		seen[string(b.trial.Bytes)] = true
		if e.hits.hasOnlyConstant(b.trial.Open) { // It would match but for those, so it tells about the other causes.
			matching = append(matching, b.trial.Encoded)
		} else {
			differing = append(differing, b.trial.Encoded)
		}
	}
	all := slices.Concat(differing, matching)
	ev.cases = len(all)
	traces := e.traceAll(all)
	if len(traces) == len(all) {
		ev.trace = func(input []byte) search.Trace { return probeOne(&e.crowd, "trace", e.Trace, input) }
	} else {
		traces = make([]search.Trace, len(all))
	}
	found := make([]clues, len(all))
	for i, c := range all {
		found[i] = cluesOf(c.Case, traces[i])
	}
	ev.learn(found[:len(differing)], found[len(differing):])
	for i, c := range all {
		ev.clues[string(c.Bytes)] = found[i]
	}
	return ev
}

// learn finds the pairs, adds them to the clues of each case, and then counts and weighs all the clues.
func (ev *evidence) learn(differing, matching []clues) {
	ev.pairs = findPairs(differing, matching)
	count := func(all []clues) map[clue]int {
		counts := map[clue]int{}
		for i := range all {
			all[i] = withPairs(all[i], ev.pairs)
			for _, c := range all[i] {
				counts[c]++
			}
		}
		return counts
	}
	ev.differing, ev.matching = count(differing), count(matching)
	if len(matching) > 0 {
		ev.estimateRisks(differing)
	}
}

// traceAll returns the traces of some cases, or fewer if the time or the tracer fails.
func (e *Examiner) traceAll(all []suite.Encoded) []search.Trace {
	var traces []search.Trace
	for batch := range slices.Chunk(all, traceBatch) {
		if e.Trace == nil || e.stopped() {
			break
		}
		inputs := make([][]byte, len(batch))
		for i, c := range batch {
			inputs[i] = c.Bytes
		}
		found := e.Trace(inputs)
		traces = append(traces, found...)
		if len(found) < len(batch) {
			break
		}
	}
	return traces
}

// probeOne returns what one of the Probes gives for an input, or nothing if it failed.
func probeOne[Out any](c *crowd, name string, probe func([][]byte) []Out, input []byte) Out {
	return together(c, name, input, func(inputs [][]byte) []Out {
		all := make([]Out, len(inputs))
		copy(all, probe(inputs))
		return all
	})
}

// estimateRisks fits a noisy-OR model by expectation maximisation: each clue of a case has its own chance to make
// the case differ. A clue that only comes along with a real cause then loses its risk to that cause.
func (ev *evidence) estimateRisks(differing []clues) {
	var all clues
	index := map[clue]int{}
	rows := make([][]int, len(differing))
	for i, found := range differing {
		for _, c := range found {
			if _, known := index[c]; !known {
				index[c] = len(all)
				all = append(all, c)
			}
			rows[i] = append(rows[i], index[c])
		}
	}
	chances := slices.Repeat([]float64{baseRisk}, len(all))
	for i, c := range all {
		if c.isCharacter() && ev.differing[c] < fewCases { // Nearly every case has some rare character.
			chances[i] = 0
		} else if c.isOfInput() { // A clue in the reference that explains as much says more.
			chances[i] /= 4
		}
	}
	for range riskRounds {
		caused := make([]float64, len(all))
		for _, row := range rows {
			matches := 1 - baseRisk
			for _, i := range row {
				matches *= 1 - chances[i]
			}
			for _, i := range row {
				caused[i] += chances[i] / (1 - matches)
			}
		}
		for i, c := range all {
			chances[i] = caused[i] / float64(ev.differing[c]+ev.matching[c]+1)
		}
	}
	ev.risk = map[clue]float64{}
	for i, c := range all {
		ev.risk[c] = -math.Log1p(-chances[i])
	}
}

// cluesOf returns the clues of a trial.
func (ev *evidence) cluesOf(t *trial) clues {
	found, known := ev.clues[string(t.Bytes)]
	if known {
		return found
	}
	var trace search.Trace
	if ev.trace != nil && t.Answers.Ref.Fault == nil {
		trace = ev.trace(t.Bytes)
	}
	found = withPairs(cluesOf(t.Case, trace), ev.pairs)
	ev.clues[string(t.Bytes)] = found
	return found
}

// suspicion is about the share of the cases with a clue that differ.
func (ev *evidence) suspicion(c clue) float64 {
	return float64(ev.differing[c]) / float64(ev.differing[c]+ev.matching[c]+doubt)
}

// A share is the part of the blame for a case's difference that one clue takes.
type share struct {
	clue clue
	part float64
}

// blame holds the shares of a case, the largest first. They add up to about 1, unless there are none.
type blame []share

func (ev *evidence) blameOf(found clues) blame { return shareOut(found, ev.risk) }

// rarityOf shares out the blame by how few of the cases have each clue, whether they differ or not.
func (ev *evidence) rarityOf(found clues) blame {
	rarity := map[clue]float64{}
	for _, c := range found {
		rarity[c] = math.Log(float64(ev.cases+1) / float64(ev.differing[c]+ev.matching[c]+1))
	}
	return shareOut(found, rarity)
}

func shareOut(found clues, weights map[clue]float64) blame {
	total := 0.0
	for _, c := range found {
		total += weights[c]
	}
	var b blame
	for _, c := range found {
		if weights[c] > minShare*total {
			b = append(b, share{c, weights[c] / total})
		}
	}
	slices.SortStableFunc(b, func(x, y share) int { return cmp.Compare(y.part, x.part) })
	return b
}

// within returns the part of the blame that lies with the clues of another case.
func (b blame) within(found clues) float64 {
	sum := 0.0
	for _, s := range b {
		if found.has(s.clue) {
			sum += s.part
		}
	}
	return sum
}

// overlap is 1 if two cases blame the same clues in the same measure, and 0 if they blame different ones.
func (b blame) overlap(other blame) float64 {
	sum := 0.0
	for _, s := range b {
		if i := slices.IndexFunc(other, func(o share) bool { return o.clue == s.clue }); i >= 0 {
			sum += math.Sqrt(s.part * other[i].part)
		}
	}
	return sum
}
