// Package text holds pure functions on text.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/port/py"
)

// WellFormed joins surrogate pairs, and puts U+FFFD for each surrogate that is left.
func WellFormed(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var units []uint16
	for _, r := range py.Runes(s) {
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	return string(utf16.Decode(units))
}

// Printable spells out control characters other than tab and newline, so that s cannot drive a terminal.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range WellFormed(s) {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			fmt.Fprintf(&out, `\x%02x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
