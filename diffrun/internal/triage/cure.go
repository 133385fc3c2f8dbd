package triage

import (
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// findCure returns the edit that takes the cause out of a shrunk case, or nil.
// An edit is a cure only if one side took no notice of it. It then removed the cause, and not the whole point of the
// input. Without a bracket, any bug of a parser goes; with a plain space for U+00A0, only one does.
func (e *Examiner) findCure(t *trial, d compare.Diff) edit {
	if d.Way.Kind == compare.Unbound || d.Channel == cases.Expected {
		return nil
	}
	for _, edit := range editsFor(t.Traits.Names()) {
		cured := e.tryEdit(edit, t, d)
		if cured == nil {
			continue
		}
		if _, stays := remains(t, cured, d); !stays && edit.keepsOneSide(t, cured) {
			return edit
		}
	}
	return nil
}

// tryEdit runs an edited case. It returns nil if the edit changes nothing, or leaves the suite's specs.
func (e *Examiner) tryEdit(edit edit, t *trial, d compare.Diff) *trial {
	s := e.suites[t.Suite]
	edited := suite.Encode(edit.onCase(t.Case))
	if slices.Equal(edited.Bytes, t.Bytes) || !s.Allows(edited.Case) && s.Allows(t.Case) {
		return nil
	}
	cured := e.tryOnce(e.runner(s), edited, e.limitFor(d))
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
	if f.cure == nil || e.neverOneCause(f.Diff, d) {
		return false, t, d
	}
	cured := e.tryEdit(f.cure, t, d)
	if cured == nil {
		return false, t, d
	}
	if left, stays := remains(t, cured, d); stays {
		return false, cured, left
	}
	alike := akin(f.Diff, d) || slices.ContainsFunc(f.buckets, func(b *bucket) bool { return akin(b.diff, d) })
	return alike || f.cure.keepsOneSide(t, cured), t, d
}

// akin reports whether two differences are at one place, in ways of one family.
func akin(a, b compare.Diff) bool {
	family := a.Way.Kind.Family()
	return a.Alike(b) || a.Channel == b.Channel && a.Place == b.Place &&
		family != "" && family != "type" && family == b.Way.Kind.Family()
}
