package engine

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// searchesPerJob is how many suites may be searched, or wait with their cases, ahead of the one being compared.
const searchesPerJob = 2

// generation is the generated cases of one suite for one seed.
type generation struct {
	suite  suite.Suite
	seed   uint64
	caseAt func(index int) cases.Case
	reach  *search.Reach
	ready  chan struct{} // closed once caseAt and reach are set
}

// searchState is what a suite's searches have left so far. The search for one seed has it until its generation is ready.
type searchState struct {
	stored  []wire.Object // from --corpus
	corpus  []wire.Object
	stopped string

	// Only the goroutine that takes the generations uses these.
	latest *generation
	reach  *search.Reach // the best of the generations that were compared
}

// generations yields the generated cases, seed by seed and suite by suite. Searches run ahead, each on a tracer.
// Every shard makes the same searches, and then takes its part of their cases.
func (r *run) generations(ctx context.Context) iter.Seq[*generation] {
	return func(yield func(*generation) bool) {
		ctx, cancel := context.WithCancel(ctx)
		tracers := make(chan *side.Tracer, r.Jobs)
		for i := range r.Jobs {
			tracers <- r.launcher.Tracer(i)
		}
		var searches sync.WaitGroup
		defer func() {
			cancel()
			searches.Wait()
			for range r.Jobs {
				if tracer := <-tracers; tracer != nil {
					tracer.Close()
				}
			}
		}()

		var ahead []*generation
		// flush yields all but so many generations, and reports whether to go on.
		flush := func(keep int) bool {
			for ; len(ahead) > keep; ahead = ahead[1:] {
				if r.timeIsUp(ahead[0].seed) {
					return false
				}
				g := ahead[0]
				<-g.ready
				if ctx.Err() != nil || !yield(g) {
					return false
				}
				state := &r.states[g.suite].search
				if g.reach != nil && (state.reach == nil || g.reach.Reached > state.reach.Reached) {
					state.reach = g.reach
				}
			}
			return true
		}
		for seed := r.Seed; !r.timeIsUp(seed); seed++ {
			for _, s := range r.suites {
				g := &generation{suite: s, seed: seed, ready: make(chan struct{})}
				state := &r.states[s].search
				earlier := state.latest
				state.latest = g
				searches.Go(func() {
					defer close(g.ready)
					if earlier != nil {
						<-earlier.ready
					}
					r.generate(ctx, g, tracers)
				})
				ahead = append(ahead, g)
				if !flush(searchesPerJob * r.Jobs) {
					return
				}
			}
			if seed >= r.LastSeed || !slices.ContainsFunc(r.suites, hasGenerated) {
				break
			}
		}
		flush(0)
	}
}

func hasGenerated(s suite.Suite) bool { return s.Plan().Generated > 0 }

// timeIsUp reports whether --time forbids going on with a seed. The first seed is always finished.
func (r *run) timeIsUp(seed uint64) bool {
	return r.Time > 0 && seed > r.Seed && time.Since(r.start) >= r.Time
}

// generate sets a generation's cases: by a search if the suite and the reference allow one, and else by plain draws.
func (r *run) generate(ctx context.Context, g *generation, tracers chan *side.Tracer) {
	if r.Recording != nil {
		g.caseAt, g.reach = r.Recording.Generation(g.suite, g.seed)
		return
	}
	g.caseAt = func(i int) cases.Case { return g.suite.Generate(g.seed, i) }
	searcher, ok := g.suite.(suite.Searcher)
	state := &r.states[g.suite].search
	if !ok || r.NoSearch || r.Replay || state.stopped != "" {
		return
	}
	problem, ok := searcher.Problem(g.seed)
	if !ok {
		return
	}
	tracer := <-tracers
	defer func() { tracers <- tracer }()
	if tracer == nil {
		return
	}
	if r.Time > 0 && g.seed > r.Seed {
		problem.Starts = state.corpus
	} else {
		problem.Starts = append(problem.Starts, state.stored...)
	}
	result, err := search.Run(ctx, tracer, problem, func(inputs int) { r.searched.Add(int64(inputs)) })
	if err != nil { // The run is ending.
		return
	}
	g.caseAt = func(i int) cases.Case { return suite.Searched(g.suite, g.seed, i, result.Input(i)) }
	state.stopped = result.Stopped
	if result.Stopped == "" {
		state.corpus = result.Corpus
	}
	g.reach = result.Reach
}

// loadCorpus adds the inputs that --corpus holds to the fixed cases. It leaves out those that the specs now refuse.
func (r *run) loadCorpus() error {
	for _, s := range r.suites {
		searcher, ok := s.(suite.Searcher)
		if !ok || r.Corpus == "" {
			continue
		}
		plan := s.Plan()
		inputs, err := r.Corpus.Load(plan.Name)
		if err != nil {
			return err
		}
		problem, _ := searcher.Problem(r.Seed)
		for _, input := range inputs {
			c, err := cases.FromInput(plan.Name, input)
			if err == nil && problem.Space.Allows(input) {
				c.Origin = cases.Origin{Source: cases.Fixed, Path: r.Corpus.Path(plan.Name)}
				plan.Fixed = append(plan.Fixed, c)
				r.states[s].search.stored = append(r.states[s].search.stored, input)
			}
		}
	}
	return nil
}

// concludeSearches reports what the searches reached, and stores what they kept.
// A shard stores nothing, because the other shards must start from the same inputs as it did.
func (r *run) concludeSearches() {
	for _, s := range r.suites {
		name, state := s.Plan().Name, &r.states[s].search
		r.report.AddSearch(name, state.reach, state.stopped)
		if r.Corpus == "" || r.Shards > 1 || len(state.corpus) == 0 {
			continue
		}
		if err := r.Corpus.Save(name, state.corpus); err != nil {
			r.report.Problems = append(r.report.Problems, fmt.Sprintf("cannot keep the corpus: %v; choose another folder with --corpus", err))
		}
	}
}
