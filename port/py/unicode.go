package py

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

// A table is one line of the files. It is parsed on first use, once for each Python version.
type table[T any] struct {
	name     string
	parse    func(items []string) T
	versions [cpython.Newest - cpython.Oldest + 1]struct {
		once  sync.Once
		value T
	}
}

func (t *table[T]) get() T {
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

type span struct{ first, last rune }

// A runeSet is sorted, and its spans do not touch.
type runeSet []span

func (s runeSet) find(r rune) (int, bool) {
	return slices.BinarySearchFunc(s, r, func(in span, r rune) int {
		return int(min(in.last-r, max(in.first-r, 0)))
	})
}

func (s runeSet) has(r rune) bool {
	_, found := s.find(r)
	return found
}

func parseSet(items []string) runeSet {
	set := make(runeSet, len(items))
	for i, item := range items {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		set[i] = span{parseCodePoint(first), parseCodePoint(last)}
	}
	return set
}

func parseMapping(items []string) map[rune]string {
	mapping := make(map[rune]string, len(items))
	for _, item := range items {
		from, to, _ := strings.Cut(item, ":")
		var text []byte
		for point := range strings.SplitSeq(to, ",") {
			text = AppendRune(text, parseCodePoint(point))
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

var (
	spaces         = table[runeSet]{name: "space", parse: parseSet}
	letters        = table[runeSet]{name: "alpha", parse: parseSet}
	alphanumerics  = table[runeSet]{name: "alnum", parse: parseSet}
	digitLike      = table[runeSet]{name: "digit", parse: parseSet}
	decimals       = table[runeSet]{name: "decimal", parse: parseSet}
	printables     = table[runeSet]{name: "printable", parse: parseSet}
	cased          = table[runeSet]{name: "cased", parse: parseSet}
	caseIgnorables = table[runeSet]{name: "case-ignorable", parse: parseSet}
	delimiterForms = table[runeSet]{name: "hides-delimiter", parse: parseSet}
	lowerCase      = table[map[rune]string]{name: "lower", parse: parseMapping}
	upperCase      = table[map[rune]string]{name: "upper", parse: parseMapping}
)

// IsSpace is str.isspace for one code point, and \s in a regular expression.
func IsSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return '\t' <= r && r <= '\r' || 0x1c <= r && r <= ' '
	}
	return spaces.get().has(r)
}

// IsAlpha is str.isalpha for one code point.
func IsAlpha(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return letters.get().has(r)
}

// IsAlnum is str.isalnum for one code point.
func IsAlnum(r rune) bool {
	if r < utf8.RuneSelf {
		return IsAlpha(r) || IsDecimal(r)
	}
	return alphanumerics.get().has(r)
}

// IsDigit is str.isdigit for one code point. It holds for "²", which int() refuses.
func IsDigit(r rune) bool {
	return IsDecimal(r) || r >= utf8.RuneSelf && digitLike.get().has(r)
}

// IsDecimal is str.isdecimal for one code point, and \d in a regular expression.
func IsDecimal(r rune) bool {
	_, ok := decimalValue(r)
	return ok
}

// IsWord is \w in a regular expression.
func IsWord(r rune) bool { return r == '_' || IsAlnum(r) }

// IsPrintable is str.isprintable for one code point.
func IsPrintable(r rune) bool {
	if r < utf8.RuneSelf {
		return ' ' <= r && r <= '~'
	}
	return printables.get().has(r)
}

// HidesDelimiter reports whether NFKC changes r into text that holds one of "/?#@:".
func HidesDelimiter(r rune) bool { return r >= utf8.RuneSelf && delimiterForms.get().has(r) }

// decimalValue relies on Unicode's promise that decimal digits come in runs from 0 to 9.
func decimalValue(r rune) (byte, bool) {
	if r < utf8.RuneSelf {
		return byte(r - '0'), '0' <= r && r <= '9'
	}
	set := decimals.get()
	i, found := set.find(r)
	if !found {
		return 0, false
	}
	return byte((r - set[i].first) % 10), true
}
