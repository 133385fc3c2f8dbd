package textwrap

import (
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

// Indent is textwrap.indent(text, prefix). Lines of white space alone stay as they are.
func Indent(text, prefix string) string {
	var out strings.Builder
	for _, line := range py.SplitLines(text, true) {
		if !isBlank(line) {
			out.WriteString(prefix)
		}
		out.WriteString(line)
	}
	return out.String()
}

// Dedent is textwrap.dedent(text). It removes the spaces and tabs that all lines start with, and empties blank lines.
func Dedent(text string) string {
	lines := strings.Split(text, "\n")
	margin, seen := "", false
	for i, line := range lines {
		body := strings.TrimLeft(line, " \t")
		switch indent := line[:len(line)-len(body)]; {
		case body == "" || cpython.DedentEmptiesAnySpace.Made() && isBlank(body):
			lines[i] = ""
		case !seen:
			margin, seen = indent, true
		default:
			margin = commonPrefix(margin, indent)
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, margin)
	}
	return strings.Join(lines, "\n")
}

func commonPrefix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

func isBlank(s string) bool { return py.LStrip(s) == "" }
