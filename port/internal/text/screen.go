package text

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const maxRepeats = 3

var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]` + // colours and movements
		`|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)` + // titles, links and other strings
		`|\x1b[ -/]*[0-~]`)
})

// StripANSI removes whole escape sequences. What is left may hold controls, so it is not yet safe to show.
func StripANSI(s string) string {
	if !strings.ContainsAny(s, "\x1b\u009b") {
		return s
	}
	return escapeSequence().ReplaceAllLiteralString(s, "")
}

// SettleLine gives a line as it ends up: no sequences, only what follows its last return, backspaces applied.
func SettleLine(line string) string {
	line = strings.TrimRight(StripANSI(line), "\r")
	var kept []rune
	for _, r := range line[strings.LastIndexByte(line, '\r')+1:] {
		if r == '\b' {
			kept = kept[:max(len(kept)-1, 0)]
		} else {
			kept = append(kept, r)
		}
	}
	return strings.TrimRight(string(kept), " \t")
}

// CollapseRepeats shortens a run of blank lines to one, and a long run of any other line to one and a count.
func CollapseRepeats(lines []string) []string {
	var kept []string
	for len(lines) > 0 {
		count := 1
		for count < len(lines) && lines[count] == lines[0] {
			count++
		}
		switch {
		case lines[0] == "":
			kept = append(kept, "")
		case count > maxRepeats:
			kept = append(kept, lines[0], fmt.Sprintf("[%d more of that line]", count-1))
		default:
			kept = append(kept, lines[:count]...)
		}
		lines = lines[count:]
	}
	return kept
}

// CleanTerminalHistory turns what a program wrote to a terminal into text that is worth reading.
func CleanTerminalHistory(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = SettleLine(line)
	}
	return strings.Trim(strings.Join(CollapseRepeats(lines), "\n"), "\n")
}
