package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"taidiff/port/py"
)

const (
	maxLiveLineChars  = 2000
	maxDiffInputLines = 5000
	maxDiffLines      = 200
	diffContextLines  = 3
)

// LiveStream makes lines of text that arrives in pieces. Of a long line it keeps the end, as a progress bar needs.
type LiveStream struct {
	Sink func(line string)
	line string
}

// Write passes on each line that the piece completes.
func (s *LiveStream) Write(piece string) {
	line, rest, whole := strings.Cut(s.line+piece, "\n")
	for ; whole; line, rest, whole = strings.Cut(rest, "\n") {
		if end := lastChars(line, maxLiveLineChars); end != line {
			line = "..." + end
		}
		s.Sink(line)
	}
	s.line = lastChars(line, maxLiveLineChars+1)
}

// Flush passes on an unfinished line.
func (s *LiveStream) Flush() {
	if s.line != "" {
		s.Write("\n")
	}
}

func lastChars(s string, count int) string {
	if len(s) <= count {
		return s
	}
	return py.Slice(s, -count, len(s))
}

// FileDiff gives the start of a unified diff, with no final newline. It is empty if nothing changes.
func FileDiff(path, old, changed string) string {
	if old == changed {
		return ""
	}
	before, after := diffLines(old), diffLines(changed)
	if max(len(before), len(after)) > maxDiffInputLines {
		return fmt.Sprintf("[%s goes from %d to %d lines, too many to compare]", path, len(before), len(after))
	}
	diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{ // a buffer cannot fail
		A: before, B: after, FromFile: "a/" + path, ToFile: "b/" + path, Context: diffContextLines,
	})
	return strings.TrimSuffix(TruncateLines(diff, maxDiffLines), "\n")
}

func diffLines(s string) []string {
	lines := slices.Collect(strings.Lines(s))
	if s != "" && !strings.HasSuffix(s, "\n") {
		lines[len(lines)-1] += "\n\\ No newline at end of file\n"
	}
	return lines
}
