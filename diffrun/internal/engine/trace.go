package engine

import (
	"context"

	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// traceFunc returns the function that traces a suite's cases for its examiner, and one that ends its process.
// The first is nil unless the suite's search could trace the reference.
func (r *run) traceFunc(ctx context.Context, s suite.Suite, job int) (triage.TraceFunc, func()) {
	if state := r.states[s].search; state.reach == nil || state.stopped != "" || r.Recording != nil {
		return nil, func() {}
	}
	problem, _ := s.(suite.Searcher).Problem(r.Seed)
	tracer := r.launcher.Tracer(job)
	var begun bool
	var err error
	return func(inputs [][]byte) (traces []search.Trace) {
		if !begun {
			begun, err = true, tracer.Begin(ctx, problem.Target, r.Seed)
		}
		if err == nil {
			traces, err = tracer.Trace(ctx, inputs)
		}
		return traces
	}, tracer.Close
}
