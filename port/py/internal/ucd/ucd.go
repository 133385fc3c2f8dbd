// Package ucd holds the Unicode character database of each Python that is known.
package ucd

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"taidiff/port/py/internal/cpython"
)

// The files are written by oracle/export_tables.py, which states their format. Go's own tables are
// of another Unicode version than most Pythons'.
//
//go:embed data/unicode-*.txt
var tableFiles embed.FS

const tableHeader = "format 1"

// A Table is one line of the files. It is parsed on first use, once for each Python version.
type Table[T any] struct {
	name     string
	parse    func(items []string) T
	versions [cpython.Newest - cpython.Oldest + 1]struct {
		once  sync.Once
		value T
	}
}

// Get returns the table of the Python followed.
func (t *Table[T]) Get() T {
	slot := &t.versions[cpython.Minor()-cpython.Oldest]
	slot.once.Do(func() { slot.value = t.parse(tableItems(t.name)) })
	return slot.value
}

func tableItems(name string) []string {
	path := "data/unicode-" + cpython.UnicodeVersion() + ".txt"
	content, err := tableFiles.ReadFile(path)
	header, rest, _ := strings.Cut(string(content), "\n")
	if err == nil && strings.TrimSpace(header) == tableHeader {
		for line := range strings.Lines(rest) {
			if items, ok := strings.CutPrefix(line, name+" "); ok {
				return strings.Fields(items)
			}
		}
	}
	panic("py: " + path + " has no table " + name + " in " + tableHeader + ": run make data")
}

// A Span is a range of code points, with both ends.
type Span struct{ First, Last rune }

// A Set is sorted, and its spans do not touch.
type Set []Span

// Find returns the index of the span that holds r, or else of the next one.
func (s Set) Find(r rune) (int, bool) {
	return slices.BinarySearchFunc(s, r, func(in Span, r rune) int {
		return int(min(in.Last-r, max(in.First-r, 0)))
	})
}

// Has reports whether r is in the set.
func (s Set) Has(r rune) bool {
	_, found := s.Find(r)
	return found
}

func parseSet(items []string) Set {
	set := make(Set, len(items))
	for i, item := range items {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		set[i] = Span{parseCodePoint(first), parseCodePoint(last)}
	}
	return set
}

func parseMapping(items []string) map[rune]string {
	mapping := make(map[rune]string, len(items))
	for _, item := range items {
		from, to, _ := strings.Cut(item, ":")
		var text []byte
		for point := range strings.SplitSeq(to, ",") {
			text = utf8.AppendRune(text, parseCodePoint(point))
		}
		mapping[parseCodePoint(from)] = string(text)
	}
	return mapping
}

func parseCodePoint(hex string) rune {
	n, err := strconv.ParseInt(hex, 16, 32)
	if err != nil {
		panic("py: damaged Unicode table: " + err.Error())
	}
	return rune(n)
}

// The sets, as oracle/export_tables.py defines them.
var (
	Space           = Table[Set]{name: "space", parse: parseSet}
	Alpha           = Table[Set]{name: "alpha", parse: parseSet}
	Alnum           = Table[Set]{name: "alnum", parse: parseSet}
	Digit           = Table[Set]{name: "digit", parse: parseSet}
	Decimal         = Table[Set]{name: "decimal", parse: parseSet}
	Numeric         = Table[Set]{name: "numeric", parse: parseSet}
	Printable       = Table[Set]{name: "printable", parse: parseSet}
	Lowercase       = Table[Set]{name: "lowercase", parse: parseSet}
	Uppercase       = Table[Set]{name: "uppercase", parse: parseSet}
	Titlecase       = Table[Set]{name: "titlecase", parse: parseSet}
	Cased           = Table[Set]{name: "cased", parse: parseSet}
	CaseIgnorable   = Table[Set]{name: "case-ignorable", parse: parseSet}
	IdentifierStart = Table[Set]{name: "identifier-start", parse: parseSet}
	IdentifierPart  = Table[Set]{name: "identifier-part", parse: parseSet}
	HidesDelimiter  = Table[Set]{name: "hides-delimiter", parse: parseSet}
)

// The mappings hold only the code points that change.
var (
	ToLower  = Table[map[rune]string]{name: "lower", parse: parseMapping}
	ToUpper  = Table[map[rune]string]{name: "upper", parse: parseMapping}
	ToTitle  = Table[map[rune]string]{name: "title", parse: parseMapping}
	ToFolded = Table[map[rune]string]{name: "casefold", parse: parseMapping}
)
