// Package printable makes text from a case or a side safe to show on a terminal.
package printable

import (
	"fmt"
	"strings"

	"taidiff/cases/wire"
)

// Line spells out every character that cannot be seen or that could drive a terminal.
func Line(s string) string {
	var out strings.Builder
	for _, r := range wire.Runes(s) {
		switch {
		case wire.Visible(r):
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case r > 0xFFFF:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// Lines is like Line, but keeps line breaks and indentation.
func Lines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// Value returns a value as one line of JSON, cut after about limit bytes.
func Value(v wire.Value, limit int) string {
	s := string(wire.Indent(v, 0))
	if len(s) <= limit {
		return s
	}
	return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(s[:limit], ""), len(s))
}
