package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/finding"
)

// Acceptance is what accepting one case did.
type Acceptance struct {
	Added []finding.Rule
	// Left is the case's other differences, which belong to other findings.
	Left []compare.Diff
}

// Accept adds rules for the findings that a case was saved for. The session must be prepared.
func (s *Session) Accept(ctx context.Context, path, kind, reason string) (Acceptance, error) {
	var out Acceptance
	record, err := cases.Load(path)
	if err != nil {
		return out, err
	}
	suites, err := s.place(nil, []cases.Case{record.Case})
	if err != nil {
		return out, err
	}
	e := (&run{Session: s}).examiner(ctx, suites[0], nil)
	t := e.try(record.Case, 0)
	switch {
	case t == nil:
		return out, e.err
	case t.notRun != "":
		return out, fmt.Errorf("%s cannot be run: %s", path, t.notRun)
	case len(t.all) == 0:
		return out, fmt.Errorf("%s matches, so there is nothing to accept", path)
	}
	name, _ := filepath.Abs(path)
	if rel, err := filepath.Rel(filepath.Dir(s.Project.Rules), name); err == nil && filepath.IsLocal(rel) {
		name = rel
	}
	add := func(p finding.Print) {
		rule := finding.Rule{Suite: record.Suite, Kind: kind, Reason: reason, Print: p, Case: name, Witness: finding.WitnessOf(record.Case)}
		out.Added, s.rules = append(out.Added, rule), append(s.rules, rule)
	}
	// The saved prints cover all the cases that were counted with this one, and leave out its other findings.
	saved := finding.Decode(record.Findings)
	savedFor := func(d compare.Diff) int {
		return slices.IndexFunc(saved, func(p finding.Print) bool { return p.Covers(d, t.traits) })
	}
	chosen := slices.DeleteFunc(slices.Clone(t.open), func(d compare.Diff) bool { return savedFor(d) < 0 })
	if len(chosen) == 0 {
		chosen = t.open
	}
	for _, d := range chosen {
		if w, unstable := e.unsteady(t, d, false); unstable {
			return out, fmt.Errorf("%s: the %s side differs from itself there, which needs a mask and not a rule:\n%s", path, w.Unstable, suggestMask(w.Case, w.Diff))
		}
	}
	for _, d := range t.all {
		covered := slices.ContainsFunc(s.rules, func(r finding.Rule) bool { return r.Applies(record.Suite) && r.Covers(d, t.traits) })
		wanted := slices.ContainsFunc(chosen, func(c compare.Diff) bool {
			return c.Channel == d.Channel && c.Path == d.Path && (d.Later || d.SameKind(c))
		})
		switch i := savedFor(d); {
		case covered:
		case !wanted:
			out.Left = append(out.Left, d)
		case i >= 0:
			add(saved[i])
		default:
			add(finding.PrintOf(d, t.traits))
		}
	}
	if e.err != nil || len(out.Added) == 0 {
		return out, e.err
	}
	return out, finding.AppendRules(s.Project.Rules, out.Added)
}
