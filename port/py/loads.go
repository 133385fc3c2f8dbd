package py

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/port/py/internal/cpython"
)

// Decoder holds the options of json.loads. The zero value has Python's defaults.
type Decoder struct {
	AllowControl bool // strict=False
	NoLimits     bool // lift Python's limits on nesting and on an integer's digits
}

// Loads is json.loads(text). Bad syntax is a JSONDecodeError, but too many digits are a ValueError
// and too deep a nesting is a RecursionError.
func Loads(text string) (any, error) { return Decoder{}.Loads(text) }

// Loads is json.loads(text) with d's options.
func (d Decoder) Loads(text string) (any, error) {
	r := jsonReader{Decoder: d, limits: limits{off: d.NoLimits}, text: text}
	if strings.HasPrefix(text, "\ufeff") {
		return nil, r.fail("Unexpected UTF-8 BOM (decode using utf-8-sig)", 0)
	}
	r.skipSpace()
	v, err := r.value()
	if err != nil {
		return nil, err
	}
	if r.skipSpace(); r.at < len(text) {
		return nil, r.fail("Extra data", r.at)
	}
	return v, nil
}

type jsonReader struct {
	Decoder
	limits
	text string
	at   int // in bytes
}

func (r *jsonReader) fail(problem string, at int) error {
	before := r.text[:at]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return Errorf("JSONDecodeError", "%s: line %d column %d (char %d)",
		problem, strings.Count(before, "\n")+1, Len(line)+1, Len(before))
}

// peek gives 0 at the end, which no rule of the grammar accepts.
func (r *jsonReader) peek() byte {
	if r.at < len(r.text) {
		return r.text[r.at]
	}
	return 0
}

func (r *jsonReader) take(token string) bool {
	found := strings.HasPrefix(r.text[r.at:], token)
	if found {
		r.at += len(token)
	}
	return found
}

func (r *jsonReader) skipSpace() {
	for c := r.peek(); c == ' ' || c == '\n' || c == '\r' || c == '\t'; c = r.peek() {
		r.at++
	}
}

func (r *jsonReader) value() (any, error) {
	switch {
	case r.take(`"`):
		return r.str()
	case r.take("{"):
		d := &Dict{}
		return d, r.container("object", "}", " while decoding a JSON object from a unicode string",
			func() error { return r.member(d) })
	case r.take("["):
		list := []any{}
		err := r.container("array", "]", " while decoding a JSON array from a unicode string", func() error {
			item, err := r.value()
			list = append(list, item)
			return err
		})
		return list, err
	case r.take("null"):
		return nil, nil
	case r.take("true"):
		return true, nil
	case r.take("false"):
		return false, nil
	case r.take("NaN"):
		return math.NaN(), nil
	case r.take("Infinity"):
		return math.Inf(1), nil
	case r.take("-Infinity"):
		return math.Inf(-1), nil
	}
	return r.number()
}

func (r *jsonReader) container(kind, end, during string, item func() error) error {
	if err := r.enter(during); err != nil {
		return err
	}
	defer r.leave()
	if r.skipSpace(); r.take(end) {
		return nil
	}
	for {
		if err := item(); err != nil {
			return err
		}
		if r.skipSpace(); r.take(end) {
			return nil
		}
		comma := r.at
		if !r.take(",") {
			return r.fail("Expecting ',' delimiter", r.at)
		}
		if r.skipSpace(); r.peek() == end[0] && cpython.JSONNamesTrailingComma.Made() {
			return r.fail("Illegal trailing comma before end of "+kind, comma)
		}
	}
}

func (r *jsonReader) member(d *Dict) error {
	if !r.take(`"`) {
		return r.fail("Expecting property name enclosed in double quotes", r.at)
	}
	key, err := r.str()
	if err != nil {
		return err
	}
	if r.skipSpace(); !r.take(":") {
		return r.fail("Expecting ':' delimiter", r.at)
	}
	r.skipSpace()
	value, err := r.value()
	d.Set(key, value)
	return err
}

func (r *jsonReader) digits() bool {
	start := r.at
	for '0' <= r.peek() && r.peek() <= '9' {
		r.at++
	}
	return r.at > start
}

// number takes the longest number here, and leaves a broken fraction or exponent for the caller.
func (r *jsonReader) number() (any, error) {
	start := r.at
	r.take("-")
	firstDigit := r.at
	if !r.take("0") && !r.digits() {
		return nil, r.fail("Expecting value", start)
	}
	wholeEnd, end := r.at, r.at
	if r.take(".") && r.digits() {
		end = r.at
	}
	if r.at = end; r.take("e+") || r.take("e-") || r.take("e") || r.take("E+") || r.take("E-") || r.take("E") {
		if r.digits() {
			end = r.at
		}
	}
	if r.at = end; end > wholeEnd {
		return parseDecimal(r.text[start:end]), nil
	}
	if !r.off && end-firstDigit > maxDigits {
		return nil, tooManyDigits(end - firstDigit)
	}
	n, _ := new(big.Int).SetString(r.text[start:end], 10)
	return n, nil
}

// str reads a string whose opening quote has been taken.
func (r *jsonReader) str() (string, error) {
	quote, copied := r.at-1, r.at
	var buffer [512]byte // A short text is decoded on the stack.
	out := buffer[:0]
	for r.skipPlain(); r.at < len(r.text); r.skipPlain() {
		switch c := r.text[r.at]; {
		case c == '"':
			rest := r.text[copied:r.at]
			r.at++
			if len(out) == 0 {
				return rest, nil
			}
			return string(append(out, rest...)), nil
		case c == '\\' && r.at+1 < len(r.text):
			if len(out) == 0 { // The next quote is mostly the end.
				out = slices.Grow(out, r.at-copied+max(0, strings.IndexByte(r.text[r.at:], '"')))
			}
			out = append(out, r.text[copied:r.at]...)
			char, err := r.escape()
			if err != nil {
				return "", err
			}
			out, copied = AppendRune(out, char), r.at
		case c < ' ' && !r.AllowControl:
			return "", r.fail("Invalid control character at", r.at)
		default:
			r.at++
		}
	}
	return "", r.fail("Unterminated string starting at", quote)
}

// plainInString marks the bytes that stand for themselves in a string.
var plainInString = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= ' ' && c != '"' && c != '\\'
	}
	return table
}()

func (r *jsonReader) skipPlain() {
	text, at := r.text, r.at
	for at < len(text) && plainInString[text[at]] {
		at++
	}
	r.at = at
}

func (r *jsonReader) escape() (rune, error) {
	letter := r.text[r.at+1]
	if i := strings.IndexByte(jsonEscapes+"/", letter); i >= 0 {
		r.at += 2
		return rune((jsonEscaped + "/")[i]), nil
	}
	if letter != 'u' {
		return 0, r.fail(`Invalid \escape`, r.at)
	}
	first, ok := r.peekCodeUnit()
	if !ok {
		return 0, r.fail(`Invalid \uXXXX escape`, r.at+1)
	}
	r.at += codeUnitSize
	if second, ok := r.peekCodeUnit(); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			r.at += codeUnitSize
			return pair, nil
		}
	}
	return first, nil
}

const codeUnitSize = len(`\u0000`)

func (r *jsonReader) peekCodeUnit() (rune, bool) {
	rest := r.text[r.at:]
	if !strings.HasPrefix(rest, `\u`) || len(rest) < codeUnitSize || len(rest) == codeUnitSize && !cpython.JSONEscapeMayEndText.Made() {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[2:codeUnitSize], 16, 16)
	return rune(n), err == nil
}
