package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/suite"
)

// maxNamedTools is how many of the tools that no case called a line names.
const maxNamedTools = 12

// The keys of a report's NotCompared.
const (
	inCalls         = "calls"
	inConversations = "conversations"
)

// addNotCompared names what a suite's cases leave out.
func (b *Builder) addNotCompared(plan *suite.Plan) {
	if plan.Kind == "conversation" {
		b.mergeNotCompared(inConversations, leftOutOfConversations(b.Project))
		return
	}
	b.mergeNotCompared(inCalls, []string{"stderr", "running time", "temporary files"})
	loosened := map[compare.Errors]string{compare.ErrorType: "messages", compare.ErrorAny: "types and messages"}
	for _, f := range b.Project.Functions {
		if what := loosened[f.Errors]; f.Name == plan.Name && what != "" {
			b.mergeNotCompared(inCalls, []string{"the error " + what + " of " + f.Name})
		}
	}
}

func (r *Report) mergeNotCompared(where string, things []string) {
	if r.NotCompared == nil {
		r.NotCompared = map[string][]string{}
	}
	for _, thing := range things {
		if !slices.Contains(r.NotCompared[where], thing) {
			r.NotCompared[where] = append(r.NotCompared[where], thing)
		}
	}
}

// leftOutOfConversations begins with what the project has turned off.
func leftOutOfConversations(p *project.Project) []string {
	var things []string
	for _, channel := range p.Conversation.Off {
		things = append(things, string(channel))
	}
	things = append(things, p.Conversation.Ignore...)

	refIsCommand, portIsCommand := p.Reference.Command != nil, p.Port.Command != nil
	var unobserved []cases.Channel
	if !refIsCommand || !portIsCommand {
		unobserved = cases.CommandChannels()
	}
	if refIsCommand != portIsCommand {
		unobserved = append(unobserved, cases.WorkerChannels()...)
	}
	for _, channel := range unobserved {
		things = append(things, string(channel))
	}
	if unobserved != nil || !p.Reference.TTY || !p.Port.TTY { // A terminal's transcript holds stderr too.
		things = append(things, "stderr")
	}
	return append(things, "headers that HTTP clients set", "values of credentials", "times of files", "temporary files")
}

// NotComparedLines says what was not compared, in lines for a person.
func (r *Report) NotComparedLines() []string {
	var lines []string
	for _, where := range slices.Sorted(maps.Keys(r.NotCompared)) {
		lines = append(lines, "not compared in "+where+": "+strings.Join(r.NotCompared[where], ", "))
	}
	var uncalled []string
	for _, t := range r.Tools {
		if t.Calls == 0 {
			uncalled = append(uncalled, t.Name)
		}
	}
	if more := len(uncalled) - maxNamedTools; more > 1 {
		uncalled = append(uncalled[:maxNamedTools], fmt.Sprintf("and %d more", more))
	}
	if len(uncalled) > 0 {
		lines = append(lines, "not compared, as no case called them: "+strings.Join(uncalled, ", "))
	}
	return lines
}
