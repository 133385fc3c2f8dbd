package compare

import (
	"regexp"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

const tracebackHeading = "Traceback (most recent call last):"

// exceptionLine matches the first line after a traceback's frames, and captures the bare name of the class.
var exceptionLine = regexp.MustCompile(`(?m)^(?:[\w<>]+\.)*(\w+)(?::|\r?$)`)

// UncaughtException returns the class of the Python exception that ended a program, or "".
func (a Answer) UncaughtException() string {
	exits, _ := a.Value.Get(string(cases.Exit)).(wire.Array)
	start := strings.LastIndex(a.Stderr, tracebackHeading)
	if start < 0 || len(exits) == 0 || exits[len(exits)-1] != wire.Int("1") {
		return ""
	}
	if found := exceptionLine.FindStringSubmatch(a.Stderr[start+len(tracebackHeading):]); found != nil {
		return found[1]
	}
	return ""
}

// exceptions compares what two Python programs died of, since both then exit with 1.
func (o Options) exceptions(answers Answers) []Diff {
	ref := answers.Ref.UncaughtException()
	port := answers.Port.UncaughtException()
	if ref == "" || port == "" || ref == port {
		return nil
	}
	w := walker{Options: o, channel: cases.Exit}
	w.add(spot{}.key("exception", true), Diff{Way: Way{Kind: OtherErrorType, Ref: ref, Port: port}, Ref: ref, Port: port})
	return w.diffs
}
