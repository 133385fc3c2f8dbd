package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// spelling is one of the ways to write a value as JSON.
type spelling struct {
	comma, colon, pad string
	escape            string // the format of a \u escape
	ascii, slash      bool   // whether to escape all that is not ASCII, and "/"
	exponent          bool   // whether floats always have one
}

var usualSpelling = spelling{comma: ", ", colon: ": ", escape: `\u%04x`}

func drawSpelling(s *source) spelling {
	p := usualSpelling
	switch s.below(6) {
	case 0, 1:
		p.comma = ","
		p.colon = ":"
	case 2:
		p.pad = s.of("\n  ", " ", "\r\n\t")
		p.comma = s.maybe(3, " ") + "," + p.pad
		p.colon = s.of(": ", " : ")
	}
	if s.oneIn(4) {
		p.escape = `\u%04X`
	}
	p.ascii = s.oneIn(3)
	p.slash = s.oneIn(8)
	p.exponent = s.oneIn(8)
	return p
}

// verbatim is text that stands in JSON as it is.
type verbatim string

func (p spelling) text(v wire.Value) string { return string(p.append(nil, v)) }

func (p spelling) append(b []byte, v wire.Value) []byte {
	switch v := v.(type) {
	case verbatim:
		return append(b, v...)
	case string:
		return p.quote(b, v)
	case float64:
		if p.exponent && finite(v) {
			return strconv.AppendFloat(b, v, 'E', -1, 64)
		}
	case wire.Array:
		b = append(b, '[')
		for i, item := range v {
			b = p.separate(b, i)
			b = p.append(b, item)
		}
		return append(append(b, p.pad...), ']')
	case wire.Object:
		b = append(b, '{')
		for i, m := range v {
			b = p.separate(b, i)
			b = p.quote(b, m.Key)
			b = append(b, p.colon...)
			b = p.append(b, m.Value)
		}
		return append(append(b, p.pad...), '}')
	}
	return wire.Append(b, v)
}

// separate appends what stands before the item of a container that has this index.
func (p spelling) separate(b []byte, index int) []byte {
	if index == 0 {
		return append(b, p.pad...)
	}
	return append(b, p.comma...)
}

func (p spelling) quote(b []byte, text string) []byte {
	b = append(b, '"')
	for _, r := range wire.Runes(text) {
		short := strings.IndexRune("\"\\\b\f\n\r\t/", r)
		switch {
		case short >= 0 && (r != '/' || p.slash):
			b = append(b, '\\', `"\bfnrt/`[short])
		case r > 0xFFFF && p.ascii:
			high, low := utf16.EncodeRune(r)
			b = fmt.Appendf(b, p.escape+p.escape, high, low)
		case r < ' ' || utf16.IsSurrogate(r) || r > '~' && p.ascii:
			b = fmt.Appendf(b, p.escape, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

// jsonOfSpec gives the values of inner as JSON text.
type jsonOfSpec struct{ inner spec }

func (j jsonOfSpec) draw(s *source) wire.Value {
	v := j.inner.draw(s)
	if text := drawSpelling(s).text(v); j.allows(text) {
		return text
	}
	return string(wire.Encode(v)) // Two surrogates side by side were read as one character.
}

func (j jsonOfSpec) allows(v wire.Value) bool {
	text, ok := v.(string)
	parsed, err := wire.Parse([]byte(text))
	return ok && err == nil && j.inner.allows(parsed)
}

var (
	jsonMarks = []string{
		",", ":", `"`, `\`, "{", "}", "[", "]", "'", " ", "\n", "\t", "0", "-", ".", "e", "//", "null", ",}", ",]",
	}
	jsonTokens = strings.Fields(`-0 -0.0 0e0 1E5 1e+16 1.0 1.10 100000000000000000000.0 1e999 -1e999 1e-999 0.1e1 ` +
		`NaN Infinity -Infinity "\ud83d\ude00" "\uD83D" "\ude00\ud83d" "\ud83d\u0041" "\ud83dx" "\u0000" "\/" ` +
		`"\u00E9" 01 1. .5 +1 - 1e 1e+ 0x10 1_0 ١ -NaN nan True None nul tru 'a' "\x41" "\d" "\u12" "\u12g4" ` +
		`"\u+123" "\u1_23" "\ud83d\u12" "\U0001F600" [1,] [,1] {"a":1,} {"a"} {"a":} {a:1} {1:2} /**/1`)
)

func drawJSONText(s *source) string {
	if s.oneIn(100) {
		// Python's own limit on nesting depends on its version and its stack, so this stays below any of them.
		depth := s.between(20, 200)
		closed := depth - s.below(2)
		if s.oneIn(2) {
			return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", closed)
		}
		return strings.Repeat("[", depth) + "1" + strings.Repeat("]", closed)
	}
	text := drawSpelling(s).text(s.addOddTokens(anyValues.draw(s)))
	switch s.below(20) {
	case 0, 1, 2, 3, 4:
		return s.damage(text, jsonMarks)
	case 5:
		return s.of("\ufeff", "```json\n", s.padding(), s.padding()) + text + s.padding()
	case 6:
		return text + s.of("", " ", "\n", ",") + s.of(text, pick(s, jsonTokens))
	case 7:
		return " \t\r\n"[s.below(4):] + text + s.of("\n", " ", "\r\n")
	}
	return text
}

// addOddTokens puts into a value what only JSON text can hold: odd tokens and repeated keys.
func (s *source) addOddTokens(v wire.Value) wire.Value {
	switch v := v.(type) {
	case wire.Array:
		for i := range v {
			v[i] = s.addOddTokens(v[i])
		}
		return v
	case wire.Object:
		for i := range v {
			v[i].Value = s.addOddTokens(v[i].Value)
		}
		if len(v) > 0 && s.oneIn(6) {
			return slices.Insert(v, s.below(len(v)+1), wire.Member{Key: pick(s, v).Key, Value: wire.IntOf(s.below(9))})
		}
		return v
	}
	switch {
	case !s.oneIn(12):
		return v
	case s.oneIn(60):
		return verbatim("1" + s.chars(digits, s.between(4298, 4301)))
	case s.oneIn(6):
		return verbatim(`"` + s.fill(s.below(9), textPiece) + `"`)
	}
	return verbatim(pick(s, jsonTokens))
}
