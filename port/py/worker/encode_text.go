package worker

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/port/py"
)

// surrogateStart is the first byte of each surrogate in a string of package py.
const surrogateStart = 0xed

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
	if firstPiece(s) == s {
		e.quote(s)
		return
	}
	var pieces []string
	for s != "" {
		piece := firstPiece(s)
		pieces = append(pieces, piece)
		s = s[len(piece):]
	}
	e.tagged("str", func() {
		e.list(len(pieces), func(i int) { e.quote(pieces[i]) })
	})
}

// firstPiece returns s up to the first low surrogate that follows a high one, since a reader of JSON would join the two.
func firstPiece(s string) string {
	for at := 0; ; {
		skipped := strings.IndexByte(s[at:], surrogateStart)
		if skipped < 0 {
			return s
		}
		first, size := decodeRune(s[at+skipped:])
		at += skipped + size
		if second, _ := decodeRune(s[at:]); utf16.DecodeRune(first, second) != utf8.RuneError {
			return s[:at]
		}
	}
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

// needsNoEscape marks the ASCII characters that stand for themselves in a string.
var needsNoEscape = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// quote spells a string as the Python worker does, so that diffrun mostly parses only one of the two replies.
func (e *encoder) quote(s string) {
	e.write(`"`)
	written := 0
	for i := 0; i < len(s); {
		if needsNoEscape[s[i]] {
			i++
			continue
		}
		if _, size := utf8.DecodeRuneInString(s[i:]); size > 1 {
			i += size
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
	case r < utf8.RuneSelf && needsNoEscape[r]:
		e.out = append(e.out, byte(r))
	case int(r) < len(shortEscapes) && shortEscapes[r] != 0:
		e.out = append(e.out, '\\', shortEscapes[r])
	default:
		e.out = append(e.out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
	}
}
