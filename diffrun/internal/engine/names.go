package engine

import (
	"context"
	"strings"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// Status runs some suites, which may be none, only to give each name of the reference its state.
// It examines no mismatch, and writes no file.
func Status(
	ctx context.Context, o Options, l *side.Launcher, g *gate.Gate, suites []suite.Suite, p Progress,
) (*report.Report, error) {
	r := newRun(o, l, g, suites)
	defer r.watch(p)()
	err := l.Prepare(ctx)
	if err == nil && len(suites) > 0 {
		err = r.prepare(ctx)
	}
	if err == nil {
		err = r.deal(ctx, r.compareBatch)
	}
	if err == nil {
		err = r.searchForReturns(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range suites {
		r.report.AddSuite(s, r.states[s].tally)
	}
	r.supplier.Conclude(r.report, false)
	err = r.addNames(ctx)
	r.report.Conclude(false, true)
	return r.report.Report, err
}

// addNames comes after the cases, because it imports all the modules of a package.
func (r *run) addNames(ctx context.Context) error {
	suites := map[string][]string{}
	var bindings []string
	for _, s := range r.suites {
		name, binding := s.Plan().Name, s.Binding(compare.Ref)
		if strings.HasPrefix(binding, "adapter:") { // Only the suite's own name tells what an adapter stands for.
			binding = name
		}
		if binding != "" {
			suites[binding] = append(suites[binding], name)
			bindings = append(bindings, binding)
		}
	}
	outline, err := r.launcher.Pair(0).Side(compare.Ref).Outline(ctx, bindings)
	r.report.AddNames(outline, suites)
	return err
}
