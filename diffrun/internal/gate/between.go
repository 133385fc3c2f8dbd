package gate

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// maxPieces bounds the pieces in which three values differ, since the time grows with its square.
const maxPieces = 1 << 15

// piece is a number, an ASCII word, or any other one character. Half a right word is no step towards the right answer.
var piece = regexp.MustCompile(`(?s)-?[0-9]+(?:[.,][0-9]+)*[A-Za-z0-9]*|[A-Za-z0-9]+|.`)

const wordBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// word is an ASCII word or number, or any other one letter or digit.
var word = regexp.MustCompile(`[` + wordBytes + `]+|[\pL\pN]`)

// isBetween reports whether now is old with some of its wrong pieces mended, or none.
// Each change must bring it nearer to ref, so it has nothing wrong that old had not, and has lost nothing right.
// It is false unless all three are texts, or all three are lists.
func isBetween(ref, old, now wire.Value) bool {
	if wire.Equal(old, now) {
		return true
	}
	var all [3][]string
	for i, v := range []wire.Value{ref, old, now} {
		pieces, ok := piecesOf(v, ref)
		if !ok {
			return false
		}
		all[i] = pieces
	}
	r, o, n := withoutSharedEnds(all[0], all[1], all[2])
	if max(len(r), len(o), len(n)) > maxPieces || !countsAreBetween(r, o, n) {
		return false
	}
	// The library compares characters, so each different piece gets one.
	letters := map[string]rune{}
	spell := func(pieces []string) string {
		var text []byte
		for _, p := range pieces {
			if letters[p] == 0 {
				letters[p] = rune(len(letters) + 1)
			}
			text = utf8.AppendRune(text, letters[p])
		}
		return string(text)
	}
	edits := func(a, b []string) int { return levenshtein.ComputeDistance(spell(a), spell(b)) }
	return edits(o, n)+edits(n, r) == edits(o, r)
}

// countsAreBetween reports whether now has each piece as often as ref does, as old does, or some number between.
// A move takes two edits, so by edits alone it would be a step forward to lose a misplaced piece.
func countsAreBetween(ref, old, now []string) bool {
	counts := map[string][3]int{}
	for side, pieces := range [][]string{ref, old, now} {
		for _, p := range pieces {
			n := counts[p]
			n[side]++
			counts[p] = n
		}
	}
	for _, n := range counts {
		if n[2] < min(n[0], n[1]) || n[2] > max(n[0], n[1]) {
			return false
		}
	}
	return true
}

// losesMovedWord reports whether a word of ref that old had only misplaced is lost or doubled now.
// diffs are the differences that now has. Only a word that one of them drops or adds counts, and no mark or space.
// Two bugs may well make up for each other in the rest, as when one gives 0 for 1 and another 1 for 0.
func losesMovedWord(ref, old, now string, diffs []compare.Diff) bool {
	odd := map[string]bool{}
	for _, d := range diffs {
		switch d.Way.Kind {
		case compare.MissingText:
			addWordsAt(odd, d.Ref, d.RefByte, d.RefEnd)
		case compare.ExtraText:
			addWordsAt(odd, d.Port, d.PortByte, d.PortEnd)
		}
	}
	oddOf := func(text string) []string {
		return slices.DeleteFunc(word.FindAllString(text, -1), func(w string) bool { return !odd[w] })
	}
	inRef := oddOf(ref)
	clear(odd) // Only the words of ref can have been misplaced.
	for _, w := range inRef {
		odd[w] = true
	}
	return !countsAreBetween(inRef, oddOf(old), oddOf(now))
}

// addWordsAt adds the words that lie in a stretch of a text, whole or in part.
func addWordsAt(words map[string]bool, v wire.Value, from, to int) {
	text, _ := v.(string)
	from = len(strings.TrimRight(text[:from], wordBytes))
	to = len(text) - len(strings.TrimLeft(text[to:], wordBytes))
	for _, w := range word.FindAllString(text[from:to], -1) {
		words[w] = true
	}
}

// piecesOf splits a text or a list, if it has the type of ref.
func piecesOf(v, ref wire.Value) (pieces []string, ok bool) {
	switch v := v.(type) {
	case string:
		_, ok = ref.(string)
		pieces = piece.FindAllString(v, -1)
	case wire.Array:
		_, ok = ref.(wire.Array)
		for _, item := range v {
			pieces = append(pieces, string(wire.Encode(item)))
		}
	}
	return pieces, ok
}

func withoutSharedEnds(a, b, c []string) (_, _, _ []string) {
	for min(len(a), len(b), len(c)) > 0 {
		i, j, k := len(a)-1, len(b)-1, len(c)-1
		switch {
		case a[0] == b[0] && a[0] == c[0]:
			a, b, c = a[1:], b[1:], c[1:]
		case a[i] == b[j] && a[i] == c[k]:
			a, b, c = a[:i], b[:j], c[:k]
		default:
			return a, b, c
		}
	}
	return a, b, c
}
