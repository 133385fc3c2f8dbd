package triage

import (
	"regexp"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

// part names the part of an agent that a difference lies in, such as one tool's error or one field of a request.
type part struct {
	channel          cases.Channel
	place, way       string
	trigger, outcome string
	// text tells differences in one string apart, or files that only one side has.
	text string
}

// anyText returns the part that holds p and all that differ from it only in their text.
func (p part) anyText() part {
	p.text = ""
	return p
}

var (
	// arguments ends a place at a call's arguments, whose keys come from the script.
	arguments = regexp.MustCompile(`(#tool_use\.input|\.arguments|functionCall\.args)\..*`)
	// parameter is the name of a tool's parameter in a place.
	parameter = regexp.MustCompile(`\bproperties\.[^.]+`)
)

func partOf(d compare.Diff) part {
	p := part{channel: d.Channel, way: d.Way.Kind.Family(), trigger: d.After(), outcome: d.Outcome, text: d.Changes}
	if p.way == "" || d.Parts() {
		p.way = d.Way.String()
	}
	p.place = parameter.ReplaceAllString(arguments.ReplaceAllString(d.Place, "$1"), "properties")
	switch {
	case toolOf(d) != "" && !d.Way.Kind.IsOrder():
		p.place, p.way = "", ""
	case p.way == "items": // Which tools are missing may depend on a conversation's settings.
		p.text = ""
	case d.Channel == cases.Files && p.way == "key":
		p.place, p.text = "", d.Place
	}
	return p
}

// toolOf returns the tool in whose result a difference lies, or "".
func toolOf(d compare.Diff) string {
	if name, isTool := strings.CutPrefix(d.Trigger, compare.ToolTrigger); isTool {
		return name
	}
	return ""
}

// leadOf returns the part of the difference that d may be an echo of, among those of its case. It may be zero.
func leadOf(d compare.Diff, all []compare.Diff) part {
	if !d.MayEcho() {
		return part{}
	}
	inHistory := func(other compare.Diff) bool { return other.Channel == cases.Requests && other.MayEcho() }
	inResult := func(other compare.Diff) bool { return other.Channel == cases.Requests && toolOf(other) != "" }
	leads := []func(compare.Diff) bool{compare.Diff.Parts, inResult, inHistory}
	if d.Channel == cases.Requests && d.ShownPath == "" { // The model is scripted, so no tool changes what it says.
		leads = []func(compare.Diff) bool{compare.Diff.Parts, inHistory}
	}
	for _, isLead := range leads {
		if i := slices.IndexFunc(all, isLead); i >= 0 {
			if lead := partOf(all[i]).anyText(); lead != partOf(d).anyText() {
				return lead
			}
			break
		}
	}
	return part{}
}

// countParts counts one case for each part that it differs in, with its text and without.
func (h *Hits) countParts(diffs []compare.Diff) {
	if h.casesWith == nil {
		h.casesWith = map[part]int{}
	}
	parts := map[part]bool{}
	for _, d := range diffs {
		parts[h.partOf(d)] = true
		parts[h.partOf(d).anyText()] = true
	}
	for p := range parts {
		if h.casesWith[p] > 0 || len(h.casesWith) < 4*maxBuckets {
			h.casesWith[p]++
		}
	}
}

// everywhere reports whether nearly every case differs in a part. A few may have failed before they came to it.
func (h *Hits) everywhere(p part) bool {
	return h.casesWith[p] > 0 && 10*h.casesWith[p] >= 9*int(h.compared.Load())
}

// constant reports whether a part always has just the same difference, in too many cases for that to be chance.
func (h *Hits) constant(p part) bool {
	n := h.casesWith[p]
	return p.trigger == "" && h.everywhere(p) || n >= minConstant && n == h.casesWith[p.anyText()]
}

// partOf returns the part under which a difference is counted. That of a cheap case is exact.
func (h *Hits) partOf(d compare.Diff) part {
	if h.Costly {
		return partOf(d)
	}
	return part{channel: d.Channel, place: d.Place, way: d.Way.String(), text: d.Detail}
}

// isConstant reports whether nearly every case has just this difference.
func (h *Hits) isConstant(d compare.Diff) bool { return h.everywhere(h.partOf(d)) }

func (h *Hits) hasOnlyConstant(diffs []compare.Diff) bool {
	return !slices.ContainsFunc(diffs, func(d compare.Diff) bool { return !h.isConstant(d) })
}
