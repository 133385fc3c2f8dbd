package supply

import (
	"context"

	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// TraceFunc returns the function that traces a suite's cases for its examiner.
// It is nil unless the suite's search could trace the reference.
func (sup *Supplier) TraceFunc(ctx context.Context, s suite.Suite, job int) triage.TraceFunc {
	if state := sup.states[s]; state.reach == nil || state.stopped != "" || sup.Recording != nil {
		return nil
	}
	problem, _ := s.(suite.Searcher).Problem(sup.Seed)
	tracer := sup.launcher.Tracer(job)
	var begun bool
	var err error
	return func(inputs [][]byte) (traces []search.Trace) {
		if !begun {
			begun, err = true, tracer.Begin(ctx, problem.Target, sup.Seed)
		}
		if err == nil {
			traces, err = tracer.Trace(ctx, inputs)
		}
		return traces
	}
}
