package wire

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Encode returns v as one line of JSON. Equal values, and only they, give equal bytes.
func Encode(v Value) []byte { return Append(nil, v) }

// Append appends Encode(v) to b. It panics if v is not a Value.
func Append(b []byte, v Value) []byte { return encoder{}.value(b, v, 0) }

// Indent returns v as JSON for people: the outer levels have a line for each member, and characters that cannot
// be seen are escaped.
func Indent(v Value, levels int) []byte {
	return encoder{levels: levels, forPeople: true}.value(nil, v, 0)
}

type encoder struct {
	levels    int  // how many of the outer levels get a line for each member
	forPeople bool // adds spaces, and escapes the characters that cannot be seen
}

func (e encoder) value(b []byte, v Value, depth int) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case Int:
		return append(b, v...)
	case float64:
		return appendFloat(b, v)
	case string:
		return e.text(b, v)
	case Array:
		b = append(b, '[')
		for i, item := range v {
			b = e.value(e.separate(b, i, depth), item, depth+1)
		}
		return append(e.close(b, len(v), depth), ']')
	case Object:
		b = append(b, '{')
		for i, m := range v {
			b, _ = e.quote(e.separate(b, i, depth), m.Key, false)
			b = append(b, ':')
			if e.forPeople {
				b = append(b, ' ')
			}
			b = e.value(b, m.Value, depth+1)
		}
		return append(e.close(b, len(v), depth), '}')
	}
	// Formatting v itself with %T would make it escape to the heap in every caller.
	panic(fmt.Sprintf("wire: %v is not a Value", reflect.TypeOf(v)))
}

// separate writes what stands before a container's member at this index.
func (e encoder) separate(b []byte, index, depth int) []byte {
	if index > 0 {
		b = append(b, ',')
		if e.forPeople && depth >= e.levels {
			return append(b, ' ')
		}
	}
	if depth < e.levels {
		return newline(b, depth+1)
	}
	return b
}

// close writes what stands before a container's closing bracket.
func (e encoder) close(b []byte, members, depth int) []byte {
	if members > 0 && depth < e.levels {
		return newline(b, depth)
	}
	return b
}

func newline(b []byte, depth int) []byte {
	return append(append(b, '\n'), bytes.Repeat([]byte("  "), depth)...)
}

func appendFloat(b []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "Infinity"...)
	case math.IsInf(f, -1):
		return append(b, "-Infinity"...)
	}
	start := len(b)
	b = strconv.AppendFloat(b, f, 'g', -1, 64)
	if !bytes.ContainsAny(b[start:], ".e") {
		b = append(b, ".0"...)
	}
	return b
}

// text writes a string. A JSON reader would join a high surrogate and the low one after it into one character, so a
// string with such a pair is written as tagged pieces, cut between the two.
func (e encoder) text(b []byte, s string) []byte {
	start := len(b)
	b, rest := e.quote(b, s, true)
	if rest == "" {
		return b
	}
	b = append(b[:start], `{"$py":"str","v":[`...)
	for s != "" {
		b, s = e.quote(b, s, true)
		b = append(b, ',')
	}
	return append(b[:len(b)-1], "]}"...)
}

// quote writes s as a JSON string. With cut it stops between a high and a low surrogate, and returns the rest.
func (e encoder) quote(b []byte, s string, cut bool) ([]byte, string) {
	b = append(b, '"')
	done := 0 // s[:done] has been written
	for i := 0; i < len(s); {
		if unescaped[s[i]] {
			i++
			continue
		}
		r, n := DecodeRune(s[i:])
		if r == utf8.RuneError && n == 1 {
			r = 0xDC00 + rune(s[i])
		}
		if r >= utf8.RuneSelf && !utf16.IsSurrogate(r) && (!e.forPeople || Visible(r)) {
			i += n
			continue
		}
		b = appendEscape(append(b, s[done:i]...), r)
		i += n
		done = i
		if cut && r >= 0xD800 && r < 0xDC00 {
			if next, _ := DecodeRune(s[i:]); next >= 0xDC00 && next < 0xE000 {
				return append(b, '"'), s[i:]
			}
		}
	}
	return append(append(b, s[done:]...), '"'), ""
}

// Visible reports whether a reader can see r for what it is.
func Visible(r rune) bool {
	return unicode.IsPrint(r) && r != utf8.RuneError &&
		!unicode.In(r, unicode.Mn, unicode.Me, unicode.Other_Default_Ignorable_Code_Point)
}

func appendEscape(b []byte, r rune) []byte {
	switch r {
	case '"', '\\':
		return append(b, '\\', byte(r))
	case '\n':
		return append(b, `\n`...)
	case '\r':
		return append(b, `\r`...)
	case '\t':
		return append(b, `\t`...)
	}
	if r > 0xFFFF {
		high, low := utf16.EncodeRune(r)
		return appendEscape(appendEscape(b, high), low)
	}
	const hex = "0123456789abcdef"
	return append(b, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
