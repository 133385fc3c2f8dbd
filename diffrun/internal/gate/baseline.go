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
	crashed := t.Script != nil && len(t.All) > 0 && t.All[0].Channel == cases.Crash
	if !g.Baseline || len(t.Open) == 0 && !portRefuses && !crashed && !g.project.Owns(t.Case) {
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
	before := compare.Answers{Ref: t.Answers.Ref, Port: base}
	old := occurrences(s.Compare(t.Encoded, before, false))
	t.Mended = mended(old, occurrences(t.All))
	t.closeKnown(old)
	t.closeIfAlike(s, base, t.Answers.Port)
	if crashed && len(t.Open) == 0 && (base.Fault != nil || t.Answers.Ref.Fault != nil) {
		// A known crash must not hide what the program did before it.
		crashes := t.All
		now, before := untilCrash(t.Answers), untilCrash(before)
		g.sort(t, s.Compare(t.Encoded, now, false))
		t.All = append(crashes, t.All...)
		t.closeKnown(occurrences(s.Compare(t.Encoded, before, false)))
		t.closeIfAlike(s, before.Port, now.Port)
	}
	return nil
}

// closeIfAlike closes all differences if the two ports have none, whichever of them stands for the reference.
// A known difference may hold noise, such as a time in an extra file. Masks reach that only between the two ports.
func (t *Trial) closeIfAlike(s suite.Suite, base, port compare.Answer) {
	matches := func(a, b compare.Answer) bool {
		return len(s.Compare(t.Encoded, compare.Answers{Ref: a, Port: b}, false)) == 0
	}
	if len(t.Open) > 0 && matches(base, port) && matches(port, base) {
		t.Open, t.InBaseline = nil, true
	}
}

// untilCrash returns some answers as if each program that crashed had just ended there.
func untilCrash(answers compare.Answers) compare.Answers {
	for _, role := range compare.Roles {
		if a := answers.Of(role); a.Value != nil && !a.Hung() {
			a.Fault = nil
		}
	}
	return answers
}

// A location is where a difference lies in a case's answers.
type location struct {
	channel cases.Channel
	path    string
}

func byLocation(diffs []compare.Diff) map[location][]compare.Diff {
	at := map[location][]compare.Diff{}
	for _, d := range diffs {
		at[location{d.Channel, d.Path}] = append(at[location{d.Channel, d.Path}], d)
	}
	return at
}

// closeKnown leaves open only the differences that are not among the baseline's.
func (t *Trial) closeKnown(old []compare.Diff) {
	before, now := byLocation(old), byLocation(occurrences(t.All))
	// A text may have hundreds of differences, and each holds all of it.
	texts := map[location]textChange{}
	isNew := func(d compare.Diff) bool {
		if d.Way.Kind == compare.TooManyDifferences { // It only holds others, as its repeats.
			return false
		}
		here := location{d.Channel, d.Path}
		if !isText(d) {
			return !isRestOfAny(d, before[here])
		}
		if _, asked := texts[here]; !asked {
			texts[here] = changeOf(before[here], now[here])
		}
		return texts[here] == lostWord || texts[here] == otherChange && !isRestOfAny(d, before[here])
	}
	var open []compare.Diff
	for _, d := range t.Open {
		all := d.WithRepeats()
		if fresh := slices.IndexFunc(all, isNew); fresh >= 0 {
			open = append(open, all[fresh])
		} else {
			t.InBaseline = true
		}
	}
	t.Open = open
}

// occurrences returns the differences with all their repeats.
func occurrences(diffs []compare.Diff) []compare.Diff {
	var all []compare.Diff
	for _, d := range diffs {
		all = append(all, d.WithRepeats()...)
	}
	return all
}

func isText(d compare.Diff) bool { return d.Way.Kind.Family() == "text" }

// A textChange says how a text that differs has changed since the baseline.
type textChange int

const (
	noWorse     textChange = iota // It is the same, or partly mended.
	lostWord                      // It has only differences that it had, and yet is worse.
	otherChange                   // Each of its differences must be judged alone.
)

// changeOf compares the baseline's differences at one location with those of the port, of which one is in a text.
func changeOf(old, now []compare.Diff) textChange {
	i := slices.IndexFunc(old, isText)
	if i < 0 {
		return otherChange
	}
	was, d := old[i], now[slices.IndexFunc(now, isText)]
	isFresh := func(d compare.Diff) bool { return isText(d) && !isRestOfAny(d, old) }
	if slices.ContainsFunc(now, isFresh) {
		if wire.Equal(d.Ref, was.Ref) && isBetween(d.Ref, was.Port, d.Port) {
			return noWorse
		}
		return otherChange
	}
	ref, _ := d.Ref.(string)
	before, _ := was.Port.(string)
	port, _ := d.Port.(string)
	if before != port && losesMovedWord(ref, before, port, now) {
		return lostWord
	}
	return noWorse
}

func isRestOfAny(d compare.Diff, old []compare.Diff) bool {
	return slices.ContainsFunc(old, func(e compare.Diff) bool { return isRestOf(d, e) })
}

// isRestOf reports whether a difference is the baseline's one at the same path, or a part of that.
func isRestOf(d, old compare.Diff) bool {
	switch {
	case d.Alone.Ref != nil:
		return wire.Equal(d.Alone.Ref, old.Alone.Ref) && isBetween(d.Alone.Ref, old.Alone.Port, d.Alone.Port)
	case d.Way != old.Way:
		return false
	case d.Texts() != compare.Both[string]{}:
		return d.RefByte == old.RefByte && d.Texts() == old.Texts()
	case d.Channel == cases.Crash: // Its text may hold addresses.
		return d.Detail == old.Detail
	}
	return wire.Equal(d.Port, old.Port)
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
