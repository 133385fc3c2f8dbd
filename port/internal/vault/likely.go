package vault

import (
	"bytes"
	"slices"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// likelyRows guesses from plain text which rows a query will match, so that they can be indexed first.
type likelyRows struct {
	needles [][]byte
	holders [][]int // for each needle, the rows that hold it
	all     []int
}

// newLikelyRows looks for each word of an FTS5 query and for its stem, plain or as JSON spells it.
func newLikelyRows(match string) *likelyRows {
	l := &likelyRows{}
	for i, phrase := range strings.Split(match, `"`) {
		if i%2 == 0 {
			continue // It is an operator.
		}
		for _, word := range py.Fields(phrase) {
			capital := py.Upper(py.Slice(word, 0, 1)) + py.Lower(py.Slice(word, 1, len(word)))
			for _, form := range []string{word, py.Lower(word), py.Upper(word), capital} {
				l.lookFor(form)
				l.lookFor(py.Slice(form, 0, max(3, py.Len(form)-4)))
			}
		}
	}
	l.holders = make([][]int, len(l.needles))
	return l
}

func (l *likelyRows) lookFor(piece string) {
	quoted := py.Dumps(piece)
	for _, spelling := range []string{text.WellFormed(piece), quoted[1 : len(quoted)-1]} {
		needle := lowerASCII(spelling)
		if !slices.ContainsFunc(l.needles, func(known []byte) bool { return bytes.Equal(known, needle) }) {
			l.needles = append(l.needles, needle)
		}
	}
}

// add takes the rows in order of age.
func (l *likelyRows) add(rowid int, content string) {
	l.all = append(l.all, rowid)
	lower := lowerASCII(content)
	for i, needle := range l.needles {
		if bytes.Contains(lower, needle) {
			l.holders[i] = append(l.holders[i], rowid)
		}
	}
}

// best gives count rows in order of age. Rare words come first, then new rows.
func (l *likelyRows) best(count int) []int {
	rarestFirst := slices.SortedStableFunc(slices.Values(l.holders), func(a, b []int) int { return len(a) - len(b) })
	chosen := map[int]bool{}
	for _, rowids := range append(rarestFirst, l.all) {
		for i := len(rowids) - 1; i >= 0 && len(chosen) < count; i-- {
			chosen[rowids[i]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(l.all), func(rowid int) bool { return !chosen[rowid] })
}

func lowerASCII(s string) []byte {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}
