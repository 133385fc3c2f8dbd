package supply

import (
	"context"

	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// Probes returns the functions with which a suite's examiner looks into the reference.
// They are nil unless the suite's search could trace it.
func (sup *Supplier) Probes(ctx context.Context, s suite.Suite, job int) triage.Probes {
	if state := sup.states[s]; state.reach == nil || state.stopped != "" || sup.Recording != nil {
		return triage.Probes{}
	}
	problem, _ := s.(suite.Searcher).Problem(sup.Seed)
	tracer := sup.launcher.Tracer(job)
	var begun bool
	var err error
	isReady := func() bool {
		if !begun {
			begun, err = true, tracer.Begin(ctx, problem.Target, sup.Seed)
		}
		return err == nil
	}
	return triage.Probes{
		Trace: func(inputs [][]byte) (traces []search.Trace) {
			if isReady() {
				traces, err = tracer.Trace(ctx, inputs)
			}
			return traces
		},
		Flip: func(inputs [][]byte) (flipped [][]search.Flipped) {
			if isReady() {
				flipped, err = tracer.Flip(ctx, inputs)
			}
			return flipped
		},
	}
}
