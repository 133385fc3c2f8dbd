package wire

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxDepth is the deepest nesting that Parse reads.
const MaxDepth = 2000

// SyntaxError says where a text stops being JSON.
type SyntaxError struct {
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Problem)
}

// Parse reads one value. Repeated keys are kept, and a string in tagged pieces is joined.
func Parse(data []byte) (Value, error) {
	p := parser{data: data}
	v := p.value(0)
	p.skipSpace()
	if p.at < len(data) {
		p.fail("text after the end of the value")
	}
	if p.err != nil {
		return nil, p.err
	}
	return v, nil
}

// parser reads JSON. After its first failure it stands at the end of its data, so every loop ends.
type parser struct {
	data []byte
	at   int
	err  *SyntaxError
}

func (p *parser) fail(problem string) {
	if p.err == nil {
		before := p.data[:min(p.at, len(p.data))]
		p.err = &SyntaxError{
			Line:    1 + bytes.Count(before, []byte("\n")),
			Column:  len(before) - bytes.LastIndexByte(before, '\n'),
			Problem: problem,
		}
	}
	p.at = len(p.data)
}

func (p *parser) peek() byte {
	if p.at < len(p.data) {
		return p.data[p.at]
	}
	return 0
}

func (p *parser) skipSpace() {
	for c := p.peek(); c == ' ' || c == '\n' || c == '\r' || c == '\t'; c = p.peek() {
		p.at++
	}
}

// take moves past word if it comes next, and reports whether it did.
func (p *parser) take(word string) bool {
	if end := p.at + len(word); end <= len(p.data) && string(p.data[p.at:end]) == word {
		p.at = end
		return true
	}
	return false
}

func (p *parser) value(depth int) Value {
	p.skipSpace()
	if depth > MaxDepth {
		p.fail(fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth))
	}
	switch {
	case p.peek() == '"':
		return p.text()
	case p.take("["):
		out := Array{}
		for p.nextMember(len(out), "]") {
			out = append(out, p.value(depth+1))
		}
		return out
	case p.take("{"):
		return p.object(depth)
	case p.take("null"):
		return nil
	case p.take("true"):
		return true
	case p.take("false"):
		return false
	case p.take("NaN"):
		return math.NaN()
	case p.take("Infinity"):
		return math.Inf(1)
	case p.take("-Infinity"):
		return math.Inf(-1)
	}
	return p.number()
}

// nextMember moves to a container's next member, and reports whether there is one. If there is none it moves past the
// closing bracket, end. read is the number of members that were read before.
func (p *parser) nextMember(read int, end string) bool {
	p.skipSpace()
	if p.take(end) {
		return false
	}
	if read > 0 && !p.take(",") {
		p.fail("want , or " + end)
	}
	p.skipSpace()
	return p.err == nil
}

func (p *parser) object(depth int) Value {
	out := make(Object, 0, 2)
	for p.nextMember(len(out), "}") {
		key := p.text()
		p.skipSpace()
		if !p.take(":") {
			p.fail("want : after the key")
		}
		out = append(out, Member{key, p.value(depth + 1)})
	}
	kind, inner := Tag(out)
	pieces, ok := inner.(Array)
	if kind != "str" || !ok {
		return out
	}
	var joined strings.Builder
	for _, piece := range pieces {
		s, ok := piece.(string)
		if !ok {
			return out
		}
		joined.WriteString(s)
	}
	return joined.String()
}

// digits moves past a run of digits, and reports whether there was one.
func (p *parser) digits() bool {
	start := p.at
	for p.peek() >= '0' && p.peek() <= '9' {
		p.at++
	}
	return p.at > start
}

func (p *parser) number() Value {
	start := p.at
	p.take("-")
	ok := p.take("0") || p.digits()
	integerEnd := p.at
	if ok && p.take(".") {
		ok = p.digits()
	}
	if ok && (p.take("e") || p.take("E")) {
		_ = p.take("+") || p.take("-")
		ok = p.digits()
	}
	text := string(p.data[start:p.at])
	switch {
	case !ok:
		p.fail("want a value")
		return nil
	case text == "-0":
		return Int("0")
	case p.at == integerEnd:
		return Int(text)
	}
	f, _ := strconv.ParseFloat(text, 64) // Out of range is an infinity, as in Python.
	return f
}

// unescaped marks the bytes that stand for themselves in a string.
var unescaped = func() (table [256]bool) {
	for c := ' '; c < 0x7F; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

func (p *parser) text() string {
	if !p.take(`"`) {
		p.fail("want a key in double quotes")
	}
	// Once there has been an escape, out holds the decoded text before the index done. Short texts stay on the stack.
	var buffer [512]byte
	out := buffer[:0]
	for done := p.at; p.at < len(p.data); {
		data, at := p.data, p.at
		for at < len(data)-1 && unescaped[data[at]] {
			at++
		}
		p.at = at
		switch c := data[at]; {
		case c == '"':
			p.at++
			if len(out) == 0 {
				return string(p.data[done : p.at-1])
			}
			return string(append(out, p.data[done:p.at-1]...))
		case c == '\\':
			if len(out) == 0 { // The next quote usually ends the string, so it tells how much room is needed.
				out = slices.Grow(out, p.at-done+max(0, bytes.IndexByte(p.data[p.at:], '"')))
			}
			out = append(out, p.data[done:p.at]...)
			out = AppendRune(out, p.escape())
			done = p.at
		case c < ' ':
			p.fail("a control character inside a string")
		case c < utf8.RuneSelf:
			p.at++
		default:
			_, n := utf8.DecodeRune(p.data[p.at:])
			if n == 1 {
				p.fail("bytes that are not UTF-8")
				break
			}
			p.at += n
		}
	}
	p.fail("the string has no end")
	return ""
}

// escape reads one backslash escape, or two if they are a surrogate pair.
func (p *parser) escape() rune {
	if r, ok := p.hexEscape(); ok {
		if r >= 0xD800 && r < 0xDC00 {
			afterHigh := p.at
			if low, ok := p.hexEscape(); ok && low >= 0xDC00 && low < 0xE000 {
				return utf16.DecodeRune(r, low)
			}
			p.at = afterHigh
		}
		return r
	}
	p.at++
	i := strings.IndexByte(`"\/bfnrt`, p.peek())
	if i < 0 {
		p.fail("a bad escape")
		return 0
	}
	p.at++
	return rune("\"\\/\b\f\n\r\t"[i])
}

func (p *parser) hexEscape() (rune, bool) {
	if p.at+6 > len(p.data) || p.data[p.at] != '\\' || p.data[p.at+1] != 'u' {
		return 0, false
	}
	var n [2]byte
	if _, err := hex.Decode(n[:], p.data[p.at+2:p.at+6]); err != nil {
		return 0, false
	}
	p.at += 6
	return rune(n[0])<<8 | rune(n[1]), true
}
