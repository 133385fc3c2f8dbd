package compare

import (
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Role says which end of a comparison a side is.
type Role string

// The roles.
const (
	Ref  Role = "ref"
	Port Role = "port"
	// Base is the port as it was at an earlier revision. It takes the port's place in a comparison.
	Base Role = "base"
)

// Roles lists the roles in the order in which they run.
var Roles = []Role{Ref, Port}

// Noun returns the role as a sentence names it.
func (r Role) Noun() string {
	switch r {
	case Ref:
		return "reference"
	case Base:
		return "baseline"
	}
	return "port"
}

// Both holds one value for each role.
type Both[T any] struct{ Ref, Port T }

// Of returns the value of a role.
func (b *Both[T]) Of(role Role) *T {
	if role == Ref {
		return &b.Ref
	}
	return &b.Port
}

// Answers is what the two sides made of one case.
type Answers = Both[Answer]

// Answer is what one side made of one case.
type Answer struct {
	// Value is a conversation's channels, or a function's reply and the channels on which the call left something.
	Value wire.Object
	// Unobserved lists the channels that this side cannot have. A worker has no exit code, for example.
	Unobserved []cases.Channel
	// Missed lists the case's expectations that the side did not meet.
	Missed  []string
	Stderr  string
	Refusal *Refusal
	Fault   *Fault
	// Unexpand puts placeholders back for the run's own paths and URL. It is nil if Value holds none.
	Unexpand func(wire.Value) wire.Value
}

// Refusal says that a side cannot run a case, as when it lacks the function.
type Refusal struct {
	What string
	Why  string // the side's own explanation, if it gave one
	// Unrecorded is set if a recording lacks the answer. That is no fault of either side.
	Unrecorded bool
}

func (r *Refusal) Error() string {
	if r.Why == "" {
		return r.What
	}
	return r.What + ": " + r.Why
}

// Fault is a side's failure to answer.
type Fault struct {
	Timeout bool
	What    string // completes "the side ..."
	Cause   string // What, without the parts that vary with the input
	Frame   string // the Go function that panicked, if one did
	Stderr  string
}

func (f *Fault) Error() string {
	if f.Stderr == "" {
		return f.What
	}
	return f.What + "\n" + f.Stderr
}

// Returned reports whether the side ran the case to its end and raised nothing.
func (a Answer) Returned() bool {
	return a.Fault == nil && a.Refusal == nil && a.Value.Get("error") == nil
}

// Hung reports whether the side ran out of time.
func (a Answer) Hung() bool { return a.Fault != nil && a.Fault.Timeout }

// Shown returns the answer as reports and saved cases hold it.
func (a Answer) Shown() wire.Value {
	switch {
	case a.Refusal != nil:
		return wire.Object{{Key: "unbound", Value: true}}
	case a.Fault != nil:
		return wire.Object{{Key: "fault", Value: a.Fault.What}}
	case a.Unexpand != nil:
		return a.Unexpand(a.Value)
	}
	return a.Value
}

// Calls compares the answers to a function call.
func (o Options) Calls(answers Answers, errors Errors) []Diff {
	if diffs := failures(answers); diffs != nil {
		return diffs
	}
	// If the sides differ, at most one of them can meet the case's expectation, and that says nothing new.
	diffs := append(o.replies(answers.Ref.Reply(), answers.Port.Reply(), errors), o.effects(answers)...)
	if len(diffs) > 0 {
		return diffs
	}
	return missedExpectations(answers)
}

// Conversations compares the answers to a script, on every channel that is not off.
func (o Options) Conversations(answers Answers, off []cases.Channel) []Diff {
	if diffs := failures(answers); diffs != nil {
		return diffs
	}
	skipped := slices.Concat(off, answers.Ref.Unobserved, answers.Port.Unobserved)
	var diffs []Diff
	for _, channel := range cases.Channels() {
		if !slices.Contains(skipped, channel) {
			diffs = append(diffs, o.Channel(channel, answers.Ref.on(channel), answers.Port.on(channel))...)
		}
	}
	if !slices.Contains(skipped, cases.Exit) {
		diffs = append(diffs, o.exceptions(answers)...)
	}
	return append(diffs, missedExpectations(answers)...)
}

func (a Answer) on(channel cases.Channel) wire.Value {
	if value, found := a.Value.Lookup(string(channel)); found {
		return value
	}
	return Absent
}

// failures returns a difference for each side that gave no answer. Two sides that fail alike still do not match.
func failures(answers Answers) []Diff {
	var diffs []Diff
	for _, role := range Roles {
		a := answers.Of(role)
		switch {
		case a.Refusal != nil:
			diffs = append(diffs, OneSided(cases.Result, role, Way{Kind: Unbound}, a.Refusal.Error()))
		case a.Hung():
			diffs = append(diffs, OneSided(cases.Timeout, role, Way{Kind: NoAnswer}, a.Fault.What))
		case a.Fault != nil:
			d := OneSided(cases.Crash, role, Way{Kind: Crashed, Cause: a.Fault.Cause}, a.Fault.What)
			if a.Fault.Frame != "" {
				d.Detail = "in " + a.Fault.Frame
			}
			diffs = append(diffs, d)
		}
	}
	return diffs
}

func missedExpectations(answers Answers) []Diff {
	var diffs []Diff
	for _, role := range Roles {
		for _, missed := range answers.Of(role).Missed {
			d := OneSided(cases.Expected, role, Way{Kind: MissedExpectation, Cause: Template(missed)}, missed)
			d.Detail = missed
			if slices.Contains(answers.Ref.Missed, missed) && slices.Contains(answers.Port.Missed, missed) {
				d.Path, d.Place = "both", "both"
				d.Ref, d.Port = missed, missed
			}
			if !slices.ContainsFunc(diffs, func(other Diff) bool { return other.Alike(d) && other.Detail == missed }) {
				diffs = append(diffs, d)
			}
		}
	}
	return diffs
}

// OneSided returns the difference for one side's failure. Its place is the side's role.
func OneSided(channel cases.Channel, role Role, way Way, text string) Diff {
	texts := Both[string]{}
	*texts.Of(role) = text
	at := string(role)
	return Diff{Channel: channel, Path: at, MaskPath: at, Place: at, Way: way, Ref: texts.Ref, Port: texts.Port}
}
