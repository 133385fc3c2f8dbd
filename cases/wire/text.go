package wire

import (
	"unicode/utf16"
	"unicode/utf8"
)

// DecodeRune is utf8.DecodeRuneInString that also reads a surrogate.
func DecodeRune(s string) (rune, int) {
	if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

// AppendRune is utf8.AppendRune that also writes a surrogate.
func AppendRune(b []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(b, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	}
	return utf8.AppendRune(b, r)
}

// Runes returns the code points of s, surrogates included.
func Runes(s string) []rune {
	out := make([]rune, 0, len(s))
	for len(s) > 0 {
		r, n := DecodeRune(s)
		out = append(out, r)
		s = s[n:]
	}
	return out
}

// String undoes Runes.
func String(runes []rune) string {
	out := make([]byte, 0, len(runes))
	for _, r := range runes {
		out = AppendRune(out, r)
	}
	return string(out)
}

// Text returns any bytes as a string, without loss: a byte that is not part of UTF-8 becomes the surrogate
// U+DC00 plus that byte, as with Python's surrogateescape. Different bytes give different strings.
func Text(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	out := make([]byte, 0, len(b)+16)
	for len(b) > 0 {
		r, n := utf8.DecodeRune(b)
		if r == utf8.RuneError && n == 1 {
			r = 0xDC00 + rune(b[0])
		}
		out = AppendRune(out, r)
		b = b[n:]
	}
	return string(out)
}

// Bytes returns b as the protocol's bytes value.
func Bytes(b []byte) Object {
	out := make([]byte, 0, len(b))
	for _, c := range b {
		out = utf8.AppendRune(out, rune(c))
	}
	return Tagged("bytes", string(out))
}
