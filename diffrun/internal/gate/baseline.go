package gate

import (
	"slices"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// AskBaseline runs the baseline on a case that differs, and closes the differences that it had too.
// It also runs a saved case that matches, to see whether it was mended. Without a baseline it does nothing.
func (g *Gate) AskBaseline(s suite.Suite, run suite.RunFunc, t *Trial, limit time.Duration) error {
	portRefuses := t.NotRun != "" && t.Answers.Ref.Refusal == nil && t.Answers.Port.Refusal != nil
	if !g.Baseline || len(t.Open) == 0 && !portRefuses && !g.project.Owns(t.Case) {
		return nil
	}
	base, err := run(t.Encoded, compare.Base, 0, limit)
	if err == nil && base.Hung() && !t.Answers.Port.Hung() { // It may only have stalled.
		base, err = run(t.Encoded, compare.Base, 0, limit)
	}
	if err != nil {
		return err
	}
	if portRefuses {
		if base.Refusal == nil { // The port has lost what the baseline had.
			t.NotRun = ""
			g.sort(t, s.Compare(t.Encoded, t.Answers, false))
		}
		return nil
	}
	old := occurrences(s.Compare(t.Encoded, compare.Answers{Ref: t.Answers.Ref, Port: base}, false))
	byPath := map[string][]compare.Diff{}
	for _, d := range old {
		byPath[d.Path] = append(byPath[d.Path], d)
	}
	var open []compare.Diff
	for _, d := range t.Open {
		all := d.WithRepeats()
		fresh := slices.IndexFunc(all, func(d compare.Diff) bool {
			return !slices.ContainsFunc(byPath[d.Path], func(e compare.Diff) bool { return identical(d, e) })
		})
		if fresh < 0 {
			t.InBaseline = true
		} else {
			open = append(open, all[fresh])
		}
	}
	t.Open = open
	t.Mended = mended(old, occurrences(t.All))
	return nil
}

// occurrences returns the differences with all their repeats.
func occurrences(diffs []compare.Diff) []compare.Diff {
	var all []compare.Diff
	for _, d := range diffs {
		all = append(all, d.WithRepeats()...)
	}
	return all
}

// identical reports whether two ports differ from one answer of the reference at the same place in just the same way.
func identical(a, b compare.Diff) bool {
	if a.Channel != b.Channel || a.Path != b.Path || a.Way != b.Way {
		return false
	}
	switch {
	case a.Texts() != compare.Both[string]{}:
		return a.RefByte == b.RefByte && a.Texts() == b.Texts()
	case a.Way.Kind.IsSpelling():
		return a.RefByte == b.RefByte && a.RefOnly == b.RefOnly && a.PortOnly == b.PortOnly
	case a.Way.Kind == compare.FewerItems && a.Channel != cases.Result: // The items that are there are compared apart.
		return a.Detail == b.Detail
	case a.Channel == cases.Crash: // Its text may hold addresses.
		return a.Detail == b.Detail
	}
	return wire.Equal(a.Port, b.Port)
}

// mended returns one of the baseline's differences for each place at which the port no longer differs.
func mended(old, now []compare.Diff) []compare.Diff {
	type place struct {
		channel cases.Channel
		name    string
	}
	seen := map[place]bool{}
	for _, d := range now {
		if d.Channel.Failure() || d.WholeAnswer && d.Changes == "" { // The rest of the answer was not compared.
			return nil
		}
		seen[place{d.Channel, d.Place}] = true
	}
	var gone []compare.Diff
	for _, d := range old {
		if at := (place{d.Channel, d.Place}); !seen[at] {
			seen[at] = true
			gone = append(gone, d)
		}
	}
	return gone
}
