package search

import (
	"math"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

// The hazards are the values on which Python and the obvious Go part ways. Each takes the place of an ordinary value
// of its class, so the input still goes down the same path in the reference.
var (
	// These are longer in UTF-8 or UTF-16, or change their length or their script with their case.
	oddLetters = strings.Fields("é é ü ß İ ı ſ \u212a Σ ǅ ﬁ 日 𐐀 😀 e\u0301")
	oddDigits  = strings.Fields("٣ ٣ ５ 𝟗 ² ½")
	oddSpaces  = []string{"\u00a0", "\u0085", "\u2003", "\u3000", "\x1c", "\x1f", "\v", "\f", "\t", "\n", "  ", "\ufeff"}
	oddEnds    = []string{"\r\n", "\r\n", "\r", "\n\n", "\v", "\f", "\x1e", "\u0085", "\u2028"}
	// These are escaped in one language's JSON, quoting or formatting, and not in the other's.
	oddMarks = []string{"<", ">", "&", "'", `"`, `\`, "%", "$1", "{}", "\x00", "\x7f", "\u2028", "\ufffd"}
	oddInts  = strings.Fields("0 0 -1 -1 -7 1 2147483648 -2147483649 4294967296 9007199254740993 " +
		"9223372036854775807 9223372036854775808 -9223372036854775809 18446744073709551616 1000000000000000000000")
	oddFloats = []float64{
		0, math.Copysign(0, -1), 0.5, 1.5, 2.5, -0.5, -2.5, 0.125, 2.675, 1, 100, 1e15, 1e16, 1e21, 1e22, 1e-4, 1e-5, 1e-7,
		1e300, math.Inf(1), math.NaN(),
	}
)

// unstableSortItems is more items than Go's sort.Slice keeps in their order when they tie.
const unstableSortItems = 14

// hazard returns a value in the place of another.
func (e *editor) hazard(v wire.Value) wire.Value {
	if e.oneIn(16) {
		return nil
	}
	switch v := v.(type) {
	case string:
		return e.textHazard(v)
	case wire.Int:
		if f, ok := asFloat(v); ok && e.oneIn(8) {
			return f
		}
		if v[0] != '-' && v != "0" && e.oneIn(4) {
			return "-" + v
		}
		return wire.Int(pick(e, oddInts))
	case float64:
		if math.Abs(v) < 1<<50 && e.oneIn(2) {
			return pick(e, wire.Array{-v, math.Floor(v), math.Floor(v) + 0.5, wire.IntOf(int64(v))})
		}
		return pick(e, oddFloats)
	case wire.Array:
		return e.ties(v)
	case wire.Object:
		if len(v) == 0 || e.oneIn(4) {
			return wire.Object{}
		}
		reversed := slices.Clone(v)
		slices.Reverse(reversed)
		m := pick(e, v)
		return pick(e, wire.Array{reversed, v.Without(m.Key), v.With(m.Key, nil)})
	}
	return pick(e, wire.Array{false, true, wire.Int("0"), "", wire.Array{}, wire.Object{}})
}

// ties returns an array in which some items are alike, or alike but for one part.
func (e *editor) ties(items wire.Array) wire.Array {
	if len(items) == 0 || e.oneIn(6) {
		return wire.Array{}
	}
	out := slices.Clone(items)
	for range pick(e, []int{1, 1, 2, unstableSortItems}) {
		out = slices.Insert(out, e.IntN(len(out)+1), e.sibling(pick(e, items)))
	}
	return out
}

// sibling returns a value with one small change, or none.
func (e *editor) sibling(v wire.Value) wire.Value {
	n := e.node(nodesOf(wire.Object{{Key: "item", Value: v}}, false))
	switch part := n.value.(type) {
	case string:
		if !n.isKey && part != "" {
			last := charAt(part, len(part)-1)
			return n.with(e.of(swapCase(part), last.replaced(part, e.char(lowerLetters)), part)).Get("item")
		}
	case wire.Int:
		return n.with(wire.Int(e.number(string(part)))).Get("item")
	}
	return v
}

func (e *editor) textHazard(text string) string {
	switch e.IntN(16) {
	case 0:
		return text + e.of("\n", "\n", "\r\n", " ", pick(e, oddSpaces))
	case 1:
		return e.of("", pick(e, oddSpaces)+text, swapCase(text), text+pick(e, oddLetters), pick(e, oddLetters)+text)
	case 2:
		return e.gap(text).replaced(text, pick(e, oddMarks))
	case 3:
		return e.gap(text).replaced(text, e.of(pick(e, oddSpaces), pick(e, oddEnds), pick(e, oddLetters)))
	case 4:
		if strings.Contains(text, "\n") {
			return strings.Replace(text, "\n", pick(e, oddEnds), pick(e, []int{1, -1}))
		}
	}
	if text == "" {
		return pick(e, oddLetters)
	}
	all := runs(text)
	run := pick(e, all)
	for try := 0; try < 3 && classOf(text[run.begin]) == other; try++ {
		run = pick(e, all)
	}
	char := charAt(text, run.begin+e.IntN(run.end-run.begin))
	switch classOf(text[run.begin]) {
	case digit:
		if e.oneIn(3) {
			return char.replaced(text, pick(e, oddDigits))
		}
		digits := run.in(text)
		return run.replaced(text, e.of(pick(e, oddInts), pick(e, oddInts), "0"+digits, "-"+digits, "+"+digits,
			digits+"_0", digits+".0", digits+".5", digits+"e2"))
	case space:
		return char.replaced(text, pick(e, oddSpaces))
	case letter:
		return char.replaced(text, pick(e, oddLetters))
	}
	return run.replaced(text, e.of(run.in(text)+run.in(text), "", pick(e, oddEnds)))
}
