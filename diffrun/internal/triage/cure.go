package triage

import (
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// maxCures is the number of a witness's needs that a case must share.
const maxCures = 4

// A cure is an edit that takes away one thing that a witness needs, and so makes its difference go.
type cure struct {
	edit
	// exact is set if one side took no notice of the edit. The edit then removed the cause, and not the whole point
	// of the input. Without a bracket, any bug of a parser goes; with a plain space for U+00A0, only one does.
	exact bool
}

func (f *Finding) hasExactCure() bool {
	return slices.ContainsFunc(f.cures, func(c cure) bool { return c.exact })
}

// findCures returns an exact cure for a shrunk case's difference. If there is none, it returns a blunt one for each
// of the case's rarest needs.
func (e *Examiner) findCures(t *trial, d compare.Diff) []cure {
	if d.Way.Kind == compare.Unbound || d.Channel == cases.Expected {
		return nil
	}
	var blunt []cure
	for _, need := range remediesFor(t.Traits.Needs()) {
		found := false
		for _, edit := range need.edits {
			cured := e.tryEdit(edit, t, d)
			if cured == nil {
				continue
			}
			if _, stays := remains(t, cured, d); stays {
				continue
			}
			if !need.destroys && edit.keepsOneSide(t, cured) {
				return []cure{{edit, true}}
			}
			if !found && len(blunt) < maxCures {
				blunt = append(blunt, cure{edit: edit})
			}
			found = true
		}
	}
	return blunt
}

// tryEdit runs an edited case. It returns nil if the edit changes nothing, or leaves the suite's specs.
func (e *Examiner) tryEdit(edit edit, t *trial, d compare.Diff) *trial {
	s := e.suites[t.Suite]
	edited := edit.onCase(t.Case)
	if slices.Equal(suite.Encode(edited).Bytes, t.Bytes) || !s.Allows(edited) && s.Allows(t.Case) {
		return nil
	}
	cured := e.tryOnce(edited, e.limitFor(d))
	if cured == nil || cured.NotRun != "" {
		return nil
	}
	return cured
}

// remains returns what is left of a difference after an edit: a like one, or one that it may have been hiding.
func remains(before, after *trial, d compare.Diff) (compare.Diff, bool) {
	// Another stretch of the same string is another difference, if the edit left it as it was.
	untouched := func(left compare.Diff) bool {
		_, had := before.find(func(old compare.Diff) bool { return old.Alike(left) && old.Detail == left.Detail })
		return had && (!left.Alike(d) || left.Detail != d.Detail && d.Changes != "")
	}
	return after.find(func(left compare.Diff) bool { return !untouched(left) })
}

// keepsOneSide reports whether some side's answer has changed in nothing but what the edit changes.
// A side that refuses the input both times does not count, since it would refuse a ruined one too.
func (e edit) keepsOneSide(before, after *trial) bool {
	return slices.ContainsFunc(compare.Roles, func(role compare.Role) bool {
		a, b := before.Answers.Of(role), after.Answers.Of(role)
		return a.Fault == nil && b.Fault == nil && !isRefusal(a.Value) && wire.Equal(e.onValue(a.Value), e.onValue(b.Value))
	})
}

// isRefusal reports whether a call raised, or returned None, False or an empty value, as many parsers do.
func isRefusal(answer wire.Object) bool {
	result := answer.Get("ok")
	items, isList := result.(wire.Array)
	return result == nil || result == false || result == "" || isList && len(items) == 0
}

// testCause takes what a finding needs out of a case, and reports whether the difference goes with it.
// If the difference stays, it returns the edited case, which is then free of the finding's cause.
func (e *Examiner) testCause(f *Finding, t *trial, d compare.Diff) (gone bool, rest *trial, left compare.Diff) {
	alike := slices.ContainsFunc(f.buckets, func(b *bucket) bool { return akin(b.diff, d) }) || akin(f.Diff, d)
	// A blunt cure takes away any bug that needs the same syntax, so something else must speak for the finding too.
	// A shrunk case that has not come to the finding's witness speaks against it.
	sameClasses := overlap(f.Diff.RefOnly, d.RefOnly) || overlap(f.Diff.PortOnly, d.PortOnly)
	isLikely := alike && (e.spectrum.passes(t, f.spot) || sameClasses && !t.shrunk) && !e.spectrum.setsApart(t, f)
	for _, c := range f.cures {
		if counts := isLikely || c.exact; !counts || neverOneCause(f.Diff, d) {
			break
		}
		cured := e.tryEdit(c.edit, t, d)
		if cured == nil {
			return false, t, d
		}
		if left, stays := remains(t, cured, d); stays {
			if c.exact || left.Alike(d) {
				return false, cured, left
			}
			return false, t, d
		}
		gone = alike || c.keepsOneSide(t, cured)
	}
	return gone, t, d
}

// neverOneCause reports whether two differences are kept apart, whatever an experiment says.
// Failures of different sides are. So is an error that only the port raises: its input may well pass another bug on
// the way, and no experiment could then tell the two apart.
func neverOneCause(a, b compare.Diff) bool {
	return a.Channel.Failure() && b.Channel.Failure() && a.Place != b.Place || portsOwnError(a) != portsOwnError(b)
}

// portsOwnError returns the type of an error that the port raised and the reference did not, or "".
func portsOwnError(d compare.Diff) string {
	if d.Way.Kind == compare.ErrorForResult || d.Way.Kind == compare.OtherErrorType {
		return d.Way.Port
	}
	return ""
}

// akin reports whether two differences are at one place, in ways of one family.
func akin(a, b compare.Diff) bool {
	family := a.Way.Kind.Family()
	return a.Alike(b) || a.Channel == b.Channel && a.Place == b.Place &&
		family != "" && family != "type" && family == b.Way.Kind.Family()
}
