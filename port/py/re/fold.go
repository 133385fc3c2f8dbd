package re

import (
	"maps"
	"slices"
	"sync"
	"unicode/utf8"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
	"taidiff/port/py/internal/ucd"
)

// lower is the first code point of str.lower. A back-reference that ignores case compares these.
func lower(r rune, asciiOnly bool) rune {
	switch {
	case 'A' <= r && r <= 'Z':
		return r - 'A' + 'a'
	case r < utf8.RuneSelf || asciiOnly:
		return r
	}
	if text, changes := ucd.ToLower.Get()[r]; changes {
		r, _ = utf8.DecodeRuneInString(text)
	}
	return r
}

// caseTable tells which code points are the same when case is ignored: those whose small forms have one capital.
// So "i", "I", "ı" and "İ" are, and "ß" and "ss" are not.
type caseTable struct {
	letters []rune // sorted
	same    map[rune][]rune
}

var caseTables [cpython.Newest - cpython.Oldest + 1]struct {
	once sync.Once
	caseTable
}

func currentCases() *caseTable {
	slot := &caseTables[cpython.Minor()-cpython.Oldest]
	slot.once.Do(func() { slot.caseTable = newCaseTable() })
	return &slot.caseTable
}

func newCaseTable() caseTable {
	letters := slices.AppendSeq(slices.Collect(maps.Keys(ucd.ToLower.Get())), maps.Keys(ucd.ToUpper.Get()))
	slices.Sort(letters)
	table := caseTable{letters: slices.Compact(letters), same: map[rune][]rune{}}
	byCapital := map[string][]rune{}
	for _, r := range table.letters {
		capital := py.Upper(string(lower(r, false)))
		byCapital[capital] = append(byCapital[capital], r)
	}
	for _, same := range byCapital {
		for _, r := range same {
			table.same[r] = same
		}
	}
	return table
}

// appendOtherCases adds what lies outside span, and differs only by case from something in it.
func appendOtherCases(spans []ucd.Span, span ucd.Span, asciiOnly bool) []ucd.Span {
	table := currentCases()
	from, _ := slices.BinarySearch(table.letters, span.First)
	to, _ := slices.BinarySearch(table.letters, span.Last+1)
	for _, letter := range table.letters[from:to] {
		for _, other := range table.same[letter] {
			if (other < span.First || other > span.Last) && (!asciiOnly || max(letter, other) < utf8.RuneSelf) {
				spans = append(spans, ucd.Span{First: other, Last: other})
			}
		}
	}
	return spans
}
