package cases

import (
	"errors"
	"fmt"
	"slices"
)

// Quirk is a way in which some real server words a reply. It changes nothing in an API or a form that has no room
// for it. docs/scripts.md describes each.
type Quirk string

// These change how server-sent events are framed and written.
const (
	Comments    Quirk = "comments"
	NoSpace     Quirk = "no-space"
	CRLF        Quirk = "crlf"
	TwoLines    Quirk = "two-lines"
	SplitWrites Quirk = "split-writes"
)

// These change the chunks of Chat Completions.
const (
	NoIndex         Quirk = "no-index"
	SameIndex       Quirk = "same-index"
	RepeatedID      Quirk = "repeated-id"
	EmptyID         Quirk = "empty-id"
	SplitName       Quirk = "split-name"
	Interleaved     Quirk = "interleaved"
	ObjectArguments Quirk = "object-arguments"
	EmptyChoices    Quirk = "empty-choices"
	Nulls           Quirk = "nulls"
	ExtraFields     Quirk = "extra-fields"
	SplitSurrogates Quirk = "split-surrogates"
	NoFinish        Quirk = "no-finish"
	NoDone          Quirk = "no-done"
)

// Overflow makes a reply with status 400 the API's own refusal of a history that is too long.
const Overflow Quirk = "overflow"

var knownQuirks = []Quirk{
	Comments, NoSpace, CRLF, TwoLines, SplitWrites, NoIndex, SameIndex, RepeatedID, EmptyID, SplitName, Interleaved,
	ObjectArguments, EmptyChoices, Nulls, ExtraFields, SplitSurrogates, NoFinish, NoDone, Overflow,
}

// Has reports whether the reply has a quirk.
func (r *Reply) Has(quirk Quirk) bool { return slices.Contains(r.Quirks, quirk) }

func (r *Reply) checkQuirks() error {
	var names []string
	for _, quirk := range knownQuirks {
		names = append(names, string(quirk))
	}
	for _, quirk := range r.Quirks {
		if !slices.Contains(knownQuirks, quirk) {
			return fmt.Errorf("unknown quirk %q; %s", quirk, Suggest(string(quirk), names))
		}
	}
	switch {
	case len(r.Quirks) > 0 && (r.Body != nil || len(r.Raw) > 0):
		return errors.New("body or raw is the whole response; remove quirks")
	case r.Has(Overflow) && (r.Status != 400 || r.Error != ""):
		return errors.New("the quirk overflow words a refusal; give status = 400 and no error")
	}
	return nil
}
