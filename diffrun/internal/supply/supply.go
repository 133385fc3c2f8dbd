// Package supply makes the generated cases of a run, seed by seed: by a search, by plain draws, or from a recording.
package supply

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/recording"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// searchesPerJob is how many suites may be searched, or wait with their cases, ahead of the one being compared.
const searchesPerJob = 2

// Options is what the command line says about the generated cases.
type Options struct {
	// Seed to LastSeed are run in turn. With Time, seeds after the first are begun only until it has passed.
	Seed, LastSeed uint64
	Time           time.Duration
	// Jobs is the number of searches, and of pairs, that run at once.
	Jobs     int
	NoSearch bool
	// Corpus is where searches start from, and leave what they kept. It may be empty.
	Corpus search.Store
	// Recording gives the cases in place of the generators, unless it is nil.
	Recording *recording.Recording
}

// Supplier makes the generated cases of some suites.
type Supplier struct {
	Options
	// Searched counts the inputs that the searches have traced.
	Searched atomic.Int64

	launcher *side.Launcher
	suites   []suite.Suite
	states   map[suite.Suite]*searchState
	start    time.Time
}

// New returns a supplier, and starts the clock of o.Time.
func New(o Options, l *side.Launcher, suites []suite.Suite) *Supplier {
	sup := &Supplier{Options: o, launcher: l, suites: suites, states: map[suite.Suite]*searchState{}, start: time.Now()}
	for _, s := range suites {
		sup.states[s] = &searchState{}
	}
	return sup
}

// Reach returns the most that a suite's searches reached, or nil.
func (sup *Supplier) Reach(s suite.Suite) *search.Reach { return sup.states[s].reach }

// Generation is the generated cases of one suite for one seed.
type Generation struct {
	Suite  suite.Suite
	Seed   uint64
	CaseAt func(index int) cases.Case
	reach  *search.Reach
	ready  chan struct{} // closed once CaseAt and reach are set
}

// searchState is what a suite's searches have left so far. The search for one seed has it until its generation is ready.
type searchState struct {
	stored  []wire.Object // from --corpus
	corpus  []wire.Object
	stopped string

	// Only the goroutine that takes the generations uses these.
	latest *Generation
	reach  *search.Reach // the best of the generations that were compared
}

// Generations yields the generated cases, seed by seed and suite by suite. Searches run ahead, each on a tracer.
// Every shard makes the same searches, and then takes its part of their cases.
func (sup *Supplier) Generations(ctx context.Context) iter.Seq[*Generation] {
	return func(yield func(*Generation) bool) {
		ctx, cancel := context.WithCancel(ctx)
		tracers := make(chan *side.Tracer, sup.Jobs)
		for i := range sup.Jobs {
			tracers <- sup.launcher.Tracer(i)
		}
		var searches sync.WaitGroup
		finished := false
		defer func() {
			if finished { // The tracers stay, so that examining need not wait for new ones.
				return
			}
			cancel()
			searches.Wait()
			for range sup.Jobs {
				if tracer := <-tracers; tracer != nil {
					tracer.Close()
				}
			}
		}()

		var ahead []*Generation
		// flush yields all but so many generations, and reports whether to go on.
		flush := func(keep int) bool {
			for ; len(ahead) > keep; ahead = ahead[1:] {
				if sup.timeIsUp(ahead[0].Seed) {
					return false
				}
				g := ahead[0]
				<-g.ready
				if ctx.Err() != nil || !yield(g) {
					return false
				}
				state := sup.states[g.Suite]
				if g.reach != nil && (state.reach == nil || g.reach.Reached > state.reach.Reached) {
					state.reach = g.reach
				}
			}
			return true
		}
		for seed := sup.Seed; !sup.timeIsUp(seed); seed++ {
			for _, s := range sup.suites {
				g := &Generation{Suite: s, Seed: seed, ready: make(chan struct{})}
				state := sup.states[s]
				earlier := state.latest
				state.latest = g
				searches.Go(func() {
					defer close(g.ready)
					if earlier != nil {
						<-earlier.ready
					}
					sup.generate(ctx, g, tracers)
				})
				ahead = append(ahead, g)
				if !flush(searchesPerJob * sup.Jobs) {
					return
				}
			}
			if seed >= sup.LastSeed || !slices.ContainsFunc(sup.suites, hasGenerated) {
				break
			}
		}
		finished = flush(0)
	}
}

func hasGenerated(s suite.Suite) bool { return s.Plan().Generated > 0 }

// timeIsUp reports whether --time forbids going on with a seed. The first seed is always finished.
func (sup *Supplier) timeIsUp(seed uint64) bool {
	return sup.Time > 0 && seed > sup.Seed && time.Since(sup.start) >= sup.Time
}

// generate sets a generation's cases: by a search if the suite and the reference allow one, and else by plain draws.
func (sup *Supplier) generate(ctx context.Context, g *Generation, tracers chan *side.Tracer) {
	if sup.Recording != nil {
		g.CaseAt, g.reach = sup.Recording.Generation(g.Suite, g.Seed)
		return
	}
	g.CaseAt = func(i int) cases.Case { return g.Suite.Generate(g.Seed, i) }
	searcher, ok := g.Suite.(suite.Searcher)
	state := sup.states[g.Suite]
	if !ok || sup.NoSearch || state.stopped != "" {
		return
	}
	problem, ok := searcher.Problem(g.Seed)
	if !ok {
		return
	}
	tracer := <-tracers
	defer func() { tracers <- tracer }()
	if tracer == nil {
		return
	}
	if sup.Time > 0 && g.Seed > sup.Seed {
		problem.Starts = state.corpus
	} else {
		problem.Starts = append(problem.Starts, state.stored...)
	}
	result, err := search.Run(ctx, tracer, problem, func(inputs int) { sup.Searched.Add(int64(inputs)) })
	if err != nil { // The run is ending.
		return
	}
	g.CaseAt = func(i int) cases.Case { return suite.Searched(g.Suite, g.Seed, i, result.Input(i)) }
	state.stopped = result.Stopped
	if result.Stopped == "" {
		state.corpus = result.Corpus
	}
	g.reach = result.Reach
}
