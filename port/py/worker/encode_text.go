package worker

import (
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/port/py"
)

func (e *encoder) bytes(data []byte) {
	e.tagged("bytes", func() {
		e.write(`"`)
		for _, b := range data {
			e.char(rune(b))
		}
		e.write(`"`)
	})
}

func (e *encoder) text(s string) {
	if utf8.ValidString(s) {
		e.quote(s)
		return
	}
	pieces := splitPairs(s)
	if len(pieces) == 1 {
		e.quote(s)
		return
	}
	e.tagged("str", func() {
		e.list(len(pieces), func(i int) { e.quote(pieces[i]) })
	})
}

// splitPairs cuts s between each high surrogate and a low one after it, since a reader of JSON would join the two.
func splitPairs(s string) []string {
	var pieces []string
	var previous rune
	start := 0
	for i := 0; i < len(s); {
		r, size := decodeRune(s[i:])
		if utf16.DecodeRune(previous, r) != utf8.RuneError {
			pieces = append(pieces, s[start:i])
			start = i
		}
		previous = r
		i += size
	}
	return append(pieces, s[start:])
}

// decodeRune is py.DecodeRune, but gives a byte that is not UTF-8 as Python's surrogateescape does. As U+FFFD, such a
// byte could match by accident.
func decodeRune(s string) (r rune, size int) {
	r, size = py.DecodeRune(s)
	if r == utf8.RuneError && size == 1 {
		return 0xdc00 + rune(s[0]), 1
	}
	return r, size
}

func needsNoEscape(r rune) bool { return r >= ' ' && r <= '~' && r != '"' && r != '\\' }

func (e *encoder) quote(s string) {
	e.write(`"`)
	written := 0
	for i := 0; i < len(s); {
		if needsNoEscape(rune(s[i])) {
			i++
			continue
		}
		r, size := decodeRune(s[i:])
		if e.strictText && size == 1 && r >= utf8.RuneSelf && e.err == nil {
			around := s[max(0, i-40):min(len(s), i+40)]
			e.fail("a string holds bytes that were never decoded: %s", py.Repr([]byte(around)))
		}
		e.write(s[written:i])
		e.char(r)
		i += size
		written = i
	}
	e.write(s[written:])
	e.write(`"`)
}

// shortEscapes holds the letter that JSON writes after a backslash, for the characters that have one.
var shortEscapes = [...]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func (e *encoder) char(r rune) {
	const hex = "0123456789abcdef"
	switch {
	case needsNoEscape(r):
		e.out = append(e.out, byte(r))
	case int(r) < len(shortEscapes) && shortEscapes[r] != 0:
		e.out = append(e.out, '\\', shortEscapes[r])
	case r > 0xffff:
		high, low := utf16.EncodeRune(r)
		e.char(high)
		e.char(low)
	default:
		e.out = append(e.out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
	}
}
