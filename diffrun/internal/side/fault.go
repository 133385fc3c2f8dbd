package side

import (
	"regexp"
	"strings"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/worker"
)

// goFrame finds the function in which a Go program panicked.
var goFrame = regexp.MustCompile(`\[running\]:\n(\S+)\(`)

// newFault describes a failure that did not end the side's process.
func newFault(what, stderr string) *compare.Fault {
	unquoted, _, _ := strings.Cut(what, `: "`) // What the side printed varies with the input.
	fault := &compare.Fault{What: what, Cause: compare.Template(unquoted), Stderr: stderr}
	if frame := goFrame.FindStringSubmatch(stderr); frame != nil {
		fault.Frame = frame[1]
	}
	return fault
}

// endedFault describes the death of a process. Its cause is the first line of a Go panic, or else how it ended.
func endedFault(what, stderr string) *compare.Fault {
	fault := newFault(what, stderr)
	fault.Cause = what
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			fault.Cause = compare.Template(strings.TrimSpace(line))
			break
		}
	}
	return fault
}

func workerFault(f *worker.Fault) *compare.Fault {
	if f.Ended {
		return endedFault(f.What, f.Stderr)
	}
	fault := newFault(f.What, f.Stderr)
	fault.Timeout = f.Timeout
	return fault
}
