package py

import (
	"slices"
	"strings"
	"unicode/utf8"
)

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Every reports whether s is not empty and all its code points pass the test, so that
// Every(s, IsDigit) is s.isdigit().
func Every(s string, test func(rune) bool) bool { return s != "" && trimLeft(s, test) == "" }

// Strip is s.strip().
func Strip(s string) string { return RStrip(LStrip(s)) }

// LStrip is s.lstrip().
func LStrip(s string) string { return trimLeft(s, IsSpace) }

// RStrip is s.rstrip().
func RStrip(s string) string { return trimRight(s, IsSpace) }

// StripChars is s.strip(chars).
func StripChars(s, chars string) string { return RStripChars(LStripChars(s, chars), chars) }

// LStripChars is s.lstrip(chars).
func LStripChars(s, chars string) string { return trimLeft(s, among(chars)) }

// RStripChars is s.rstrip(chars).
func RStripChars(s, chars string) string { return trimRight(s, among(chars)) }

func among(chars string) func(rune) bool {
	return func(r rune) bool {
		var buffer [utf8.UTFMax]byte
		return strings.Contains(chars, string(AppendRune(buffer[:0], r)))
	}
}

func trimLeft(s string, drop func(rune) bool) string {
	for i, r := range Runes(s) {
		if !drop(r) {
			return s[i:]
		}
	}
	return ""
}

func trimRight(s string, drop func(rune) bool) string {
	for s != "" {
		r, size := decodeLastRune(s)
		if !drop(r) {
			break
		}
		s = s[:len(s)-size]
	}
	return s
}

// Split is s.split(sep, maxSplit). A negative maxSplit sets no limit.
func Split(s, sep string, maxSplit int) ([]string, error) {
	if sep == "" {
		return nil, errEmptySeparator()
	}
	if maxSplit < 0 || maxSplit >= len(s) {
		return strings.Split(s, sep), nil
	}
	return strings.SplitN(s, sep, maxSplit+1), nil
}

// Fields is s.split().
func Fields(s string) []string { return FieldsN(s, -1) }

// FieldsN is s.split(None, maxSplit).
func FieldsN(s string, maxSplit int) []string {
	var fields []string
	for s = LStrip(s); s != ""; {
		if len(fields) == maxSplit {
			return append(fields, s)
		}
		rest := trimLeft(s, func(r rune) bool { return !IsSpace(r) })
		fields = append(fields, s[:len(s)-len(rest)])
		s = LStrip(rest)
	}
	return fields
}

// RSplit is s.rsplit(sep, maxSplit). A negative maxSplit sets no limit.
func RSplit(s, sep string, maxSplit int) ([]string, error) {
	if sep == "" {
		return nil, errEmptySeparator()
	}
	var parts []string
	for len(parts) != maxSplit {
		at := strings.LastIndex(s, sep)
		if at < 0 {
			break
		}
		parts, s = append(parts, s[at+len(sep):]), s[:at]
	}
	parts = append(parts, s)
	slices.Reverse(parts)
	return parts, nil
}

// RFieldsN is s.rsplit(None, maxSplit).
func RFieldsN(s string, maxSplit int) []string {
	var fields []string
	for s = RStrip(s); s != ""; {
		rest := ""
		if len(fields) != maxSplit {
			rest = trimRight(s, func(r rune) bool { return !IsSpace(r) })
		}
		fields, s = append(fields, s[len(rest):]), RStrip(rest)
	}
	slices.Reverse(fields)
	return fields
}

// Partition is s.partition(sep).
func Partition(s, sep string) (before, found, after string, err error) {
	if sep == "" {
		return "", "", "", errEmptySeparator()
	}
	if before, after, ok := strings.Cut(s, sep); ok {
		return before, sep, after, nil
	}
	return s, "", "", nil
}

// RPartition is s.rpartition(sep). Without sep, all of s is in after.
func RPartition(s, sep string) (before, found, after string, err error) {
	if sep == "" {
		return "", "", "", errEmptySeparator()
	}
	if at := strings.LastIndex(s, sep); at >= 0 {
		return s[:at], sep, s[at+len(sep):], nil
	}
	return "", "", s, nil
}

func errEmptySeparator() error { return Errorf("ValueError", "empty separator") }

// SplitLines is s.splitlines(keepEnds).
func SplitLines(s string, keepEnds bool) []string {
	return splitLines(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029", keepEnds)
}

// splitLines cuts at each code point of ends, and takes "\r\n" for one.
func splitLines(s, ends string, keepEnds bool) []string {
	var lines []string
	for s != "" {
		end := strings.IndexAny(s, ends)
		if end < 0 {
			return append(lines, s)
		}
		_, size := DecodeRune(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, s = append(lines, s[:end]), s[next:]
	}
	return lines
}

// UniversalNewlines turns "\r\n" and "\r" into "\n", as reading a file in text mode does.
func UniversalNewlines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// StreamLines is list(io.StringIO(s, newline)), with nil for None.
func StreamLines(s string, newline *string) ([]string, error) {
	if newline == nil {
		return splitLines(UniversalNewlines(s), "\n", true), nil
	}
	switch *newline {
	case "":
		return splitLines(s, "\r\n", true), nil
	case "\n", "\r", "\r\n":
		lines := strings.SplitAfter(strings.ReplaceAll(s, "\n", *newline), *newline)
		if last := len(lines) - 1; lines[last] == "" {
			lines = lines[:last]
		}
		return lines, nil
	}
	return nil, Errorf("ValueError", "illegal newline value: %s", Repr(*newline))
}
