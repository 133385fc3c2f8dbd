package side

import (
	"context"
	"fmt"
	"slices"

	"taidiff/diffrun/internal/baseline"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
)

// Baseline returns the revision that is served in the role Base, or nil. Prepare must have been called.
func (l *Launcher) Baseline() *baseline.Baseline { return l.baseline }

// prepareBaseline builds the revision that the options name, if they name one.
func (l *Launcher) prepareBaseline(ctx context.Context) error {
	if l.options.Baseline == "" {
		return nil
	}
	var err error
	l.baseline, err = baseline.Open(ctx, l.Project, l.options.Baseline, l.vars)
	if err != nil {
		return err
	}
	l.Project.Base = l.baseline.Port
	if l.needsPython(l.Project.Base) && l.pythons.Port == "" {
		return fmt.Errorf("the baseline %s needs Python, and today's port does not; choose a later revision", l.options.Baseline)
	}
	if err := l.baseline.Build(ctx, l.argv); err != nil {
		return err
	}
	if python := l.interpreterOf(l.Project.Base); python != "" {
		err = l.baseline.RedirectImports(ctx, python)
		l.Project.Base = l.baseline.Port
	}
	return err
}

// interpreterOf returns the Python that runs a port, or "" if none is known to.
func (l *Launcher) interpreterOf(port project.Side) string {
	argv := slices.Concat(port.Worker, port.Command)
	if len(argv) == 0 {
		return l.pythons.Port
	}
	if baseline.IsPython(argv[0]) {
		return l.program(argv[0])
	}
	return ""
}

// CheckBaseline starts the baseline, if there is one, so that one that cannot start fails the run at once.
func (p *Pair) CheckBaseline(ctx context.Context, work Work, port Identity) error {
	if p.launcher.baseline == nil {
		return nil
	}
	id, err := p.Side(compare.Base).Identify(ctx, work)
	if err != nil {
		return fmt.Errorf("%w\nchoose a --baseline whose port starts", err)
	}
	return p.launcher.baseline.CheckSources(id.Sources, port.Sources)
}
