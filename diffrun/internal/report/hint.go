package report

import (
	"taidiff/diffrun/internal/hint"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// hintFor gives none for a port in Python, or for a side that differs from itself.
func (b *Builder) hintFor(s suite.Suite, f *triage.Finding) string {
	if b.Project.Port.BuiltIn() || f.Unstable != "" {
		return ""
	}
	found := hint.Finding{Diff: f.Diff, Ref: f.Ref, Port: f.Port, Code: s.Plan().Code}
	// An input that was not shrunk sets off many traps that are not the cause.
	if f.Case.Script == nil && !f.Interrupted && !b.unshrunk(f) {
		found.Input = f.Case.Input()
	}
	return hint.For(found)
}
