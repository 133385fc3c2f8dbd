package engine

import (
	"context"
	"errors"
	"slices"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// prepareCoverage leaves out each suite that the port cannot run, because only compared cases may count.
func (r *run) prepareCoverage(ctx context.Context) error {
	p := r.launcher.Project
	if p.Reference.Module == "" && p.Reference.Command == nil {
		return errors.New("--cover needs a Python reference; set module or command under [reference]")
	}
	for _, s := range r.suites {
		plan := s.Plan()
		empty := len(plan.Saved)+len(plan.Fixed)+plan.Generated == 0
		if empty || plan.Unfit != "" || p.Complete || slices.ContainsFunc(plan.Saved, r.gate.MustRun) {
			continue
		}
		a, err := r.runner(ctx, s)(suite.Encode(s.Sample()), compare.Port, 0, 0)
		if err != nil {
			return err
		}
		if a.Refusal != nil {
			plan.Unfit = "in the port, " + a.Refusal.Error()
		}
	}
	return nil
}

// gatherCoverage reports the lines that the reference has reached, and the tools that no case called.
func (r *run) gatherCoverage(ctx context.Context) error {
	files, err := r.launcher.Coverage(ctx)
	if err != nil {
		return err
	}
	r.report.AddCoverage(files, r.MinCover, r.CoverOmit)
	var uncalled []string
	for _, s := range r.suites {
		tools, err := s.Tools(ctx, r.launcher.Pair(0).Side(compare.Ref))
		if err != nil {
			return err
		}
		if tools != nil {
			uncalled = tools
			break // Every suite that has tools has the same ones.
		}
	}
	for _, state := range r.states {
		uncalled = slices.DeleteFunc(uncalled, func(tool string) bool { return state.tally.Called[tool] })
	}
	r.report.Coverage.ToolsNeverCalled = uncalled
	return nil
}
