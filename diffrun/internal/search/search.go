// Package search grows a suite's inputs from what the reference does with them. docs/search.md is its manual.
//
// It works in rounds. A round makes some inputs (strategy.go), and a Tracer runs them on the reference. An input with
// a new feature joins the corpus (corpus.go), and the Tracer gives hints on it (goals.go). Later inputs are edits of
// the corpus: by a hint (hint.go), at random (edit.go, text.go), or with a hazard of porting (hazard.go).
//
// The port plays no part, and neither does the clock. So the inputs depend only on the Problem and the reference.
package search

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	"taidiff/cases/wire"
)

const (
	// Rounds are short at first, when each kept input opens the way to the next.
	firstRound, lastRound = 16, 64
	// A search traces at most so many inputs, bytes of input, and hits. Further inputs are edits of its corpus.
	maxTraced              = 20_000
	maxTracedBytes         = 32 << 20
	baseHits, hitsPerInput = 1_500_000, 1000
	// A search also stops tracing when the later half of its inputs, and at least so many, had nothing novel.
	minStale = 200
	// maxSlowCalls is the number of calls that may run out of processor time before the search gives up.
	maxSlowCalls = 4
)

// Space is the set of a suite's inputs. An input is an object such as {"args": [...], "kwargs": {...}}.
// The search knows nothing of specs: it edits inputs as plain values, and asks whether the result may be used.
type Space interface {
	// Draw returns input i of a seed, as it would be with no search.
	Draw(seed uint64, i int) wire.Object
	// Allows reports whether an input is one of the space's.
	Allows(input wire.Object) bool
	// AllowsEdit reports whether an input that is in the space may be changed into another.
	AllowsEdit(from, to wire.Object) bool
}

// Problem is all that fixes a search, beside the reference.
type Problem struct {
	Space  Space
	Target Target
	Seed   uint64
	// Count is the number of inputs that are wanted.
	Count int
	// Starts are inputs to begin from. They count towards the reach, so they must be compared too.
	Starts []wire.Object
	// Tokens are pieces of text that are likely to matter.
	Tokens []string
}

// Result is the outcome of a search.
type Result struct {
	// Reach is nil if the reference could not be traced.
	Reach *Reach
	// Corpus holds the inputs that were kept.
	Corpus []wire.Object
	// Stopped says why the search ended early, if it did. The remaining inputs are then plain draws.
	Stopped string

	problem Problem
	traced  []wire.Object
	drawn   int     // So many plain draws are among the traced inputs.
	frozen  *corpus // It is set if further inputs may be edits.
}

// Reach is how much of a function, and of what it calls in the user's files, the traced inputs came to.
type Reach struct {
	Lines, Reached int
	// FirstUnreached is the nearest line that no input came to, if there is one.
	FirstUnreached Line
}

// Input returns input i of the Problem's Count. It is safe for concurrent use.
func (r *Result) Input(i int) wire.Object {
	if i < len(r.traced) {
		return r.traced[i]
	}
	p := r.problem
	if r.frozen != nil && i%2 == 0 {
		e := newEditor(p, r.frozen, i)
		way := pick(e, []strategy{havoc, havoc, hazard})
		if input, ok := e.vary(r.frozen.choose(e), way); ok {
			return input
		}
	}
	return p.Space.Draw(p.Seed, r.drawn+i-len(r.traced))
}

// searcher is the state of one search.
type searcher struct {
	Problem
	tracer Tracer
	corpus *corpus
	goals  goals
	shares shares
	editor *editor

	result    *Result
	tried     map[uint64]bool // the hashes of the inputs so far
	reached   map[Feature]bool
	lastNovel int  // the number of traced inputs when the latest novel one came
	isRisky   bool // Some edit was more than the reference could answer, so none may go untraced.
	slowCalls int
	bytesLeft int
	hitsLeft  int
}

// candidate is an input that is about to be traced.
type candidate struct {
	input   wire.Object
	encoded []byte
	made    strategy
}

// errRefused ends a search whose function tries to reach outside its folder.
var errRefused = errors.New("the guard refused a call, so edited inputs might do harm")

// Run searches. It calls progress with the number of inputs that each round has added.
// Whatever goes wrong with the tracer only ends the search early, and the only error is that of ctx.
func Run(ctx context.Context, tracer Tracer, p Problem, progress func(inputs int)) (*Result, error) {
	c := newCorpus(p.Tokens)
	s := &searcher{
		Problem: p, tracer: tracer, corpus: c, editor: newEditor(p, c, -1), result: &Result{problem: p},
		tried: map[uint64]bool{}, reached: map[Feature]bool{},
	}
	err := s.rounds(ctx, progress)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, errRefused):
		return &Result{problem: p, Stopped: err.Error()}, nil
	case err != nil:
		s.result.Stopped = err.Error()
	case len(c.entries) > 0 && !s.isRisky:
		c.freeze()
		s.result.frozen = c
	}
	if statements, err := tracer.Statements(ctx); err == nil {
		s.result.Reach = reachOf(statements, s.reached)
	}
	s.result.Corpus = c.inputs()
	return s.result, ctx.Err()
}

func (s *searcher) rounds(ctx context.Context, progress func(int)) error {
	if err := s.tracer.Begin(ctx, s.Target, s.Seed); err != nil {
		return err
	}
	for starts := range slices.Chunk(s.Starts, lastRound) {
		var round []candidate
		for _, input := range starts {
			c, _ := s.candidate(input, start)
			round = append(round, c)
		}
		if err := s.play(ctx, round); err != nil {
			return err
		}
	}
	s.bytesLeft, s.hitsLeft = maxTracedBytes, baseHits+hitsPerInput*min(s.Count, maxTraced)
	for s.bytesLeft > 0 && s.hitsLeft > 0 && !s.isStale() {
		done := len(s.result.traced)
		size := min(firstRound+done/100, lastRound, min(s.Count, maxTraced)-done)
		if size <= 0 {
			break
		}
		s.corpus.weigh()
		round := make([]candidate, size)
		for i := range round {
			round[i] = s.next()
		}
		if err := s.play(ctx, round); err != nil {
			return err
		}
		progress(len(s.result.traced) - done)
	}
	return nil
}

func (s *searcher) isStale() bool {
	return !s.isRisky && len(s.result.traced)-s.lastNovel > max(minStale, s.lastNovel)
}

// candidate encodes an input, and reports whether it is new.
func (s *searcher) candidate(input wire.Object, made strategy) (candidate, bool) {
	encoded := wire.Encode(input)
	hash := fnv.New64a()
	hash.Write(encoded)
	isNew := !s.tried[hash.Sum64()]
	s.tried[hash.Sum64()] = true
	return candidate{input, encoded, made}, isNew
}

// play traces a round, and learns from it.
func (s *searcher) play(ctx context.Context, round []candidate) error {
	for len(round) > 0 {
		inputs := make([][]byte, len(round))
		for i, c := range round {
			inputs[i] = c.encoded
		}
		traces, err := s.tracer.Trace(ctx, inputs)
		if err != nil {
			return err
		}
		if len(traces) == 0 || len(traces) > len(round) {
			return fmt.Errorf("the tracer answered %d of %d calls", len(traces), len(round))
		}
		var kept []*entry
		var indexes []int
		for i, trace := range traces {
			if err := s.count(round[i], trace); err != nil {
				return err
			}
			if e := s.keep(round[i], trace); e != nil {
				kept, indexes = append(kept, e), append(indexes, i)
			}
		}
		if err := s.takeAdvice(ctx, kept, indexes); err != nil {
			return err
		}
		round = round[len(traces):]
	}
	return nil
}

// count adds a traced input to the result. An edit that the reference cannot answer is left out.
func (s *searcher) count(c candidate, trace Trace) error {
	s.bytesLeft -= len(c.encoded)
	isCompared := c.made == start || c.made == draw || trace.Outcome.isOrdinary()
	s.isRisky = s.isRisky || !isCompared
	if isCompared && c.made != start {
		s.result.traced = append(s.result.traced, c.input)
	}
	for _, hit := range trace.Hits {
		s.hitsLeft -= int(hit.Count)
		if isCompared && hit.Feature.IsStatement() {
			s.reached[hit.Feature] = true
		}
	}
	switch trace.Outcome {
	case Refused:
		return errRefused
	case Waiting:
		return errors.New("a call waited for seconds")
	case Slow:
		s.slowCalls++
		if s.slowCalls >= maxSlowCalls {
			return errors.New("several calls each took over a second")
		}
	}
	return nil
}

// keep offers an input to the corpus, and returns its entry if it is taken.
func (s *searcher) keep(c candidate, trace Trace) *entry {
	if !trace.Outcome.isOrdinary() || c.made == start && !s.Space.Allows(c.input) {
		s.shares.note(c.made, false)
		return nil
	}
	e, isNovel := s.corpus.offer(c.input, len(c.encoded), trace)
	s.shares.note(c.made, isNovel)
	if isNovel {
		s.lastNovel = len(s.result.traced)
	}
	return e
}

func (s *searcher) takeAdvice(ctx context.Context, kept []*entry, indexes []int) error {
	if len(kept) == 0 {
		return nil
	}
	all, err := s.tracer.Hints(ctx, indexes)
	for i, advice := range all[:min(len(all), len(kept))] {
		s.corpus.learn(kept[i], advice)
		s.goals.add(s.corpus, kept[i], s.editor)
	}
	return err
}

func reachOf(statements []Statement, reached map[Feature]bool) *Reach {
	if len(statements) == 0 {
		return nil
	}
	lines := map[Line]bool{}
	for _, s := range statements {
		lines[s.Line] = lines[s.Line] || reached[s.Feature]
	}
	reach := &Reach{Lines: len(lines)}
	for _, isReached := range lines {
		if isReached {
			reach.Reached++
		}
	}
	if i := slices.IndexFunc(statements, func(s Statement) bool { return !lines[s.Line] }); i >= 0 {
		reach.FirstUnreached = statements[i].Line
	}
	return reach
}
