package py

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// A Handler is the errors argument of Python's codecs.
type Handler string

// The error handlers that this package knows.
const (
	Strict           Handler = "strict"
	Replace          Handler = "replace"
	Ignore           Handler = "ignore"
	BackslashReplace Handler = "backslashreplace"
	SurrogateEscape  Handler = "surrogateescape"
	SurrogatePass    Handler = "surrogatepass"
)

// escapeBase plus a byte is the surrogate that stands for it under SurrogateEscape.
const escapeBase = 0xdc00

// Decode is data.decode("utf-8").
func Decode(data []byte) (string, error) { return Strict.Decode(data) }

// DecodeReplace is data.decode("utf-8", "replace").
func DecodeReplace(data []byte) string {
	text, _ := Replace.Decode(data) // this handler takes everything
	return text
}

// FSDecode is os.fsdecode: the str that Python has for a file name, an argument or an environment
// value. SurrogateEscape.Encode undoes it.
func FSDecode(name string) string {
	text, _ := SurrogateEscape.Decode([]byte(name)) // this handler takes everything
	return text
}

// Encode is s.encode("utf-8").
func Encode(s string) ([]byte, error) { return Strict.Encode(s) }

// Decode is data.decode("utf-8", h).
func (h Handler) Decode(data []byte) (string, error) {
	in := string(data)
	if utf8.ValidString(in) {
		return in, nil
	}
	out := make([]byte, 0, len(in))
	for i := 0; i < len(in); {
		r, size := DecodeRune(in[i:])
		if (r != utf8.RuneError || size > 1) && (!utf16.IsSurrogate(r) || h == SurrogatePass) {
			out = append(out, in[i:i+size]...)
			i += size
			continue
		}
		size, reason := badSequence(in[i:])
		switch h {
		case Ignore:
		case Replace:
			out = utf8.AppendRune(out, utf8.RuneError)
		case BackslashReplace:
			for _, b := range data[i : i+size] {
				out = appendEscape(out, rune(b))
			}
		case SurrogateEscape:
			for _, b := range data[i : i+size] {
				out = AppendRune(out, escapeBase+rune(b))
			}
		default:
			return "", codecError("UnicodeDecodeError", "decode", fmt.Sprintf("byte 0x%02x", in[i]), "bytes", i, size, reason)
		}
		i += size
	}
	return string(out), nil
}

// badSequence measures the longest start of a valid sequence at the head of s, which is not valid.
// Python replaces that as a whole, where Go replaces each byte.
func badSequence(s string) (size int, reason string) {
	if s[0] < 0xc2 || s[0] > 0xf4 {
		return 1, "invalid start byte"
	}
	// FullRuneInString is false exactly for what could still become valid.
	for size = 1; size < len(s); size++ {
		if utf8.FullRuneInString(s[:size+1]) {
			return size, "invalid continuation byte"
		}
	}
	return size, "unexpected end of data"
}

// Encode is s.encode("utf-8", h).
func (h Handler) Encode(s string) ([]byte, error) {
	if h == SurrogatePass || utf8.ValidString(s) {
		return []byte(s), nil
	}
	out := make([]byte, 0, len(s))
	for i, r := range Runes(s) {
		switch {
		case !utf16.IsSurrogate(r):
			out = utf8.AppendRune(out, r)
		case h == Ignore:
		case h == Replace:
			out = append(out, '?')
		case h == BackslashReplace:
			out = appendEscape(out, r)
		case h == SurrogateEscape && escapeBase+0x80 <= r && r <= escapeBase+0xff:
			out = append(out, byte(r))
		default:
			run := Len(s[i : len(s)-len(trimLeft(s[i:], utf16.IsSurrogate))])
			one := fmt.Sprintf("character '%s'", appendEscape(nil, r))
			return nil, codecError("UnicodeEncodeError", "encode", one, "characters", Len(s[:i]), run, "surrogates not allowed")
		}
	}
	return out, nil
}

func codecError(class, verb, one, many string, start, count int, reason string) error {
	if count == 1 {
		return Errorf(class, "'utf-8' codec can't %s %s in position %d: %s", verb, one, start, reason)
	}
	return Errorf(class, "'utf-8' codec can't %s %s in position %d-%d: %s", verb, many, start, start+count-1, reason)
}
