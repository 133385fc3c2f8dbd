package engine

import (
	"context"

	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// Surveyed is what a survey leaves.
type Surveyed struct {
	// Whole is set if the time was enough for all the cases.
	Whole bool
	// Probes returns those of a suite's examiner.
	Probes func(suite.Suite) triage.Probes
}

// Survey runs the cases of some suites as Run does, but only hands each trial to visit. It stops once o.Time has
// passed, even within a seed. visit is called from several goroutines.
func Survey(
	ctx context.Context, o Options, l *side.Launcher, g *gate.Gate, suites []suite.Suite, visit func(*gate.Trial),
) (Surveyed, error) {
	r := newRun(o, l, g, suites)
	r.visit = visit
	r.supplier.Time = 0 // With a time, each search would go on from the last, and miss what a run of one seed finds.
	if err := r.prepare(ctx); err != nil {
		return Surveyed{}, err
	}
	err := r.deal(ctx, r.compareBatch)
	probes := func(s suite.Suite) triage.Probes { return r.supplier.Probes(ctx, s, 0) }
	return Surveyed{Whole: !r.cutShort.Load(), Probes: probes}, err
}

// Take gets the cases of one batch, and the pair of the job that is to run them. Batches are numbered from 0.
type Take func(pair *side.Pair, number int, s suite.Suite, batch []suite.Encoded) error

// Deal makes the cases of a run and hands them to take, from several goroutines. It returns what each search reached.
func Deal(
	ctx context.Context, o Options, l *side.Launcher, g *gate.Gate, suites []suite.Suite, p Progress, take Take,
) (map[suite.Suite]*search.Reach, error) {
	r := newRun(o, l, g, suites)
	defer r.watch(p)()
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	err := r.deal(ctx, func(_ context.Context, pair *side.Pair, b batch) error {
		defer r.done.Add(int64(len(b.indexes)))
		encoded := make([]suite.Encoded, len(b.indexes))
		for i, index := range b.indexes {
			encoded[i] = suite.Encode(b.caseAt(index))
		}
		return take(pair, b.number, b.suite, encoded)
	})
	reach := map[suite.Suite]*search.Reach{}
	for _, s := range suites {
		reach[s] = r.supplier.Reach(s)
	}
	return reach, err
}
