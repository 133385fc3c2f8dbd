package engine

import (
	"regexp"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/finding"
	"taidiff/diffrun/internal/project"
)

// judgement is the outcome of comparing one case's two answers.
type judgement struct {
	notRun string         // why nothing was compared
	all    []compare.Diff // every difference
	open   []compare.Diff // those that no rule accepts
	rules  []int          // the indexes of the rules that accepted the others
	traits finding.Traits // set if there is a difference
}

// judge compares the answers. Only a case's first run counts towards the hits of masks.
func (s *Session) judge(su *suite, c cases.Case, input []byte, answers [2]answer, first bool) judgement {
	var j judgement
	for _, which := range bothSides {
		if why := answers[which].unbound; why != "" && !s.mustBind(c) {
			return judgement{notRun: "in the " + which.long() + ", " + why}
		}
	}
	if j.all = s.differences(su, input, answers, first); len(j.all) == 0 {
		return j
	}
	j.traits = finding.TraitsOf(c)
	for _, d := range j.all {
		i := slices.IndexFunc(s.rules, func(r finding.Rule) bool { return r.Accepts(su.name, input, d, j.traits) })
		if i < 0 {
			j.open = append(j.open, d)
		} else if !slices.Contains(j.rules, i) {
			j.rules = append(j.rules, i)
		}
	}
	j.open = compare.Leading(j.open)
	return j
}

// mustBind reports whether an unbound function fails a case. A saved case once ran, so it must go on running.
func (s *Session) mustBind(c cases.Case) bool {
	return s.Project.Complete || c.Origin.Source == cases.Saved && !s.inherited(c)
}

// inherited reports whether a case was saved for another reference than this run's.
func (s *Session) inherited(c cases.Case) bool {
	return s.Project.Inherited != "" && strings.HasPrefix(c.Origin.Path, s.Project.Inherited)
}

// differences compares two answers. Two sides that fail alike still differ from what is asked of them.
func (s *Session) differences(su *suite, input []byte, answers [2]answer, first bool) []compare.Diff {
	var diffs []compare.Diff
	for _, which := range bothSides {
		switch a := answers[which]; {
		case a.unbound != "":
			diffs = append(diffs, oneSided("result", which, "unbound", a.unbound))
		case a.fault != nil && a.fault.Timeout:
			diffs = append(diffs, oneSided("timeout", which, "no answer in time", a.fault.What))
		case a.fault != nil:
			d := oneSided("crash", which, cause(a.fault.What, a.fault.Stderr), a.fault.What)
			if frame := goFrame.FindStringSubmatch(a.fault.Stderr); frame != nil {
				d.Detail = "in " + frame[1]
			}
			diffs = append(diffs, d)
		}
	}
	if diffs != nil {
		return diffs
	}
	options := compare.Options{Mode: su.mode, Masks: su.masks, Input: input, CountHits: first}
	if su.function != nil {
		diffs = options.Replies(answers[ref].value, answers[port].value, su.function.Errors)
		if len(diffs) > 0 { // If the sides differ, at most one can be as wanted, and that says nothing new.
			return diffs
		}
	} else {
		diffs = s.channels(options, answers[ref].value, answers[port].value)
	}
	for _, which := range bothSides {
		for _, failure := range answers[which].failures {
			d := oneSided("expect", which, compare.Template(failure), failure)
			if slices.Contains(answers[1-which].failures, failure) {
				d.Path, d.Place, d.Ref, d.Port = "both", "both", failure, failure
			}
			if !slices.ContainsFunc(diffs, func(o compare.Diff) bool { return o.SameKind(d) && o.Detail == failure }) {
				d.Detail = failure
				diffs = append(diffs, d)
			}
		}
	}
	return diffs
}

func (s *Session) channels(options compare.Options, a, b wire.Object) []compare.Diff {
	var diffs []compare.Diff
	mixed := (s.Project.Reference.Command == nil) != (s.Project.Port.Command == nil)
	for _, channel := range project.Channels {
		refValue, inRef := a.Lookup(channel)
		portValue, inPort := b.Lookup(channel)
		switch {
		case slices.Contains(s.Project.Conversation.Off, channel), inRef != inPort && mixed:
			continue // A worker has no exit code, and a command no message list.
		case inRef && !inPort:
			portValue = compare.Absent
		case inPort && !inRef:
			refValue = compare.Absent
		}
		diffs = append(diffs, options.Channel(channel, refValue, portValue)...)
	}
	return diffs
}

func oneSided(channel string, which side, way, text string) compare.Diff {
	d := compare.Diff{Channel: channel, Path: which.String(), Where: which.String(), Place: which.String(), Way: way, Ref: text, Port: ""}
	if which == port {
		d.Ref, d.Port = d.Port, d.Ref
	}
	return d
}

// goFrame finds the function in which a Go program panicked.
var goFrame = regexp.MustCompile(`\[running\]:\n(\S+)\(`)

// cause tells one crash from another: by a Go panic's first line, or else by how the worker ended.
func cause(what, stderr string) string {
	if !strings.HasPrefix(what, "ended") {
		what, _, _ = strings.Cut(what, `: "`) // What junk says varies.
		return compare.Template(what)
	}
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			return compare.Template(strings.TrimSpace(line))
		}
	}
	return what
}
