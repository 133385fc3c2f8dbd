package text

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/difflib"
)

const (
	maxLiveLineChars  = 2000
	maxDiffInputLines = 5000
	maxDiffLines      = 200
	diffContextLines  = 3
)

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(,\d+)? \+(\d+)`)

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
	skipped, partial := 0, false
	if max(len(before), len(after)) > maxDiffInputLines {
		skipped, before, after = trimEqualEnds(before, after)
		partial = max(len(before), len(after)) > maxDiffInputLines
	}
	lines := difflib.Unified{Context: new(diffContextLines)}.Diff(
		before[:min(len(before), maxDiffInputLines)], after[:min(len(after), maxDiffInputLines)])
	diff := strings.Join(lines[min(len(lines), 2):], "") // The two lines of file names come below.
	if last := strings.LastIndex(diff, "\n@@ "); partial && last >= 0 {
		diff = diff[:last+1] // The last hunk may show only where the compared lines end.
	}
	diff = hunkHeader.ReplaceAllStringFunc(diff, func(header string) string {
		parts := hunkHeader.FindStringSubmatch(header)
		from, _ := strconv.Atoi(parts[1])
		to, _ := strconv.Atoi(parts[3])
		return fmt.Sprintf("@@ -%d%s +%d", from+skipped, parts[2], to+skipped)
	})
	diff = strings.TrimSuffix(TruncateLines(fmt.Sprintf("--- a/%[1]s\n+++ b/%[1]s\n%s", path, diff), maxDiffLines), "\n")
	if partial {
		diff += fmt.Sprintf("\n[more changes follow, up to line %d]", skipped+len(after))
	}
	return diff
}

// trimEqualEnds drops the equal lines at both ends, but for the context. It also gives how many went at the start.
func trimEqualEnds(before, after []string) (int, []string, []string) {
	shortest, start, end := min(len(before), len(after)), 0, 0
	for start < shortest && before[start] == after[start] {
		start++
	}
	for start+end < shortest && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	start, end = max(start-diffContextLines, 0), max(end-diffContextLines, 0)
	return start, before[start : len(before)-end], after[start : len(after)-end]
}

func diffLines(s string) []string {
	lines := slices.Collect(strings.Lines(s))
	if s != "" && !strings.HasSuffix(s, "\n") {
		lines[len(lines)-1] += "\n\\ No newline at end of file\n"
	}
	return lines
}
