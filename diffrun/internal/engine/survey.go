package engine

import (
	"context"

	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// Survey runs the cases of some suites as Run does, but only hands each trial to visit. It stops once o.Time has
// passed, even within a seed. visit is called from several goroutines.
func Survey(
	ctx context.Context, o Options, l *side.Launcher, g *gate.Gate, suites []suite.Suite, visit func(*gate.Trial),
) error {
	r := newRun(o, l, g, suites)
	r.visit = visit
	if err := r.prepare(ctx); err != nil {
		return err
	}
	return r.compareAll(ctx)
}
