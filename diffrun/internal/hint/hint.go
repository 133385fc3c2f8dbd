// Package hint names the function of port/py that mends a finding, where the cause is a known trap.
//
// A trap is a place where the obvious Go gives another answer than Python. The table in traps.go has two kinds of test
// for one. A proof shows the trap in the two answers: they differ just as Python and the obvious Go do. A sign shows
// only that the input would set the trap off, which counts because a shrunk input holds little that is not needed.
// The first trap with a proof is named, or else the only one with a sign. Otherwise there is no hint.
package hint

import (
	"path"
	"slices"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/side"
)

// Finding is what a hint is drawn from.
type Finding struct {
	// Input holds the arguments of the shrunk case. It is nil for a conversation.
	Input wire.Value
	Diff  compare.Diff
	// Ref and Port are the whole answers.
	Ref, Port wire.Value
	// Code describes the reference's function, and is empty if nothing is known of it.
	Code side.Description
}

// trap is one row of the table.
type trap struct {
	advice string
	// uses holds globs, one of which the reference's code must use. If there are none, the proof is enough.
	uses []string
	// One of the tests may be nil.
	proof, sign test
}

type test func(e *evidence) bool

// For returns one sentence of advice, or "" if no known trap is clearly the cause.
func For(f Finding) string {
	if f.Diff.Channel.Failure() {
		return ""
	}
	e := newEvidence(f)
	var suspected []string
	for _, t := range traps {
		used := slices.ContainsFunc(t.uses, e.uses)
		switch {
		case len(t.uses) > 0 && !used:
		case used && !f.Code.Own, t.proof != nil && t.proof(e): // A reference from Python's library is the trap itself.
			return t.advice
		case t.sign != nil && t.sign(e):
			suspected = append(suspected, t.advice)
		}
	}
	if len(suspected) == 1 {
		return suspected[0]
	}
	return ""
}

func (e *evidence) uses(glob string) bool {
	return slices.ContainsFunc(e.Code.Uses, func(name string) bool {
		matches, _ := path.Match(glob, name) // a test checks the table's globs
		return matches
	})
}
