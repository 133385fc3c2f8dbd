package py

import (
	"iter"
	"math/big"
	"unicode/utf16"
	"unicode/utf8"
)

// DecodeRune is utf8.DecodeRuneInString, but also knows surrogates.
func DecodeRune(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xed && s[1]&0xe0 == 0xa0 && s[2]&0xc0 == 0x80 {
		return 0xd000 | rune(s[1]&0x3f)<<6 | rune(s[2]&0x3f), 3
	}
	return utf8.DecodeRuneInString(s)
}

func decodeLastRune(s string) (r rune, size int) {
	if len(s) >= 3 {
		if r, size := DecodeRune(s[len(s)-3:]); size == 3 {
			return r, size
		}
	}
	return utf8.DecodeLastRuneInString(s)
}

// AppendRune is utf8.AppendRune, but keeps a surrogate.
func AppendRune(text []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(text, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
	}
	return utf8.AppendRune(text, r)
}

// Runes yields each code point of s after its byte offset, as a range loop does, but keeps surrogates.
func Runes(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for i := 0; i < len(s); {
			r, size := rune(s[i]), 1
			if r >= utf8.RuneSelf {
				r, size = DecodeRune(s[i:])
			}
			if !yield(i, r) {
				return
			}
			i += size
		}
	}
}

// Len is len(s), in code points.
func Len(s string) int {
	n := 0
	for range Runes(s) {
		n++
	}
	return n
}

// Slice is s[from:to]. Negative bounds count from the end, and all are clamped, so math.MaxInt
// stands for an omitted to.
func Slice(s string, from, to int) string {
	if from < 0 || to < 0 {
		n := Len(s)
		from, to = clampBound(from, n, 0, n), clampBound(to, n, 0, n)
	}
	if from >= to {
		return ""
	}
	s = s[offsetOf(s, from):]
	return s[:offsetOf(s, to-from)]
}

// SliceStep is s[from:to:step], with nil for None.
func SliceStep(s string, from, to, step *big.Int) (string, error) {
	var offsets []int
	for offset := range Runes(s) {
		offsets = append(offsets, offset)
	}
	n := len(offsets)
	offsets = append(offsets, len(s))

	stride := 1
	if step != nil {
		stride = clampInt(step, n+1)
	}
	if stride == 0 {
		return "", Errorf("ValueError", "slice step cannot be zero")
	}
	low, high, start, stop := 0, n, 0, n
	if stride < 0 {
		low, high, start, stop = -1, n-1, n-1, -1
	}
	if from != nil {
		start = clampBound(clampInt(from, n+1), n, low, high)
	}
	if to != nil {
		stop = clampBound(clampInt(to, n+1), n, low, high)
	}
	var out []byte
	for i := start; stride > 0 && i < stop || stride < 0 && i > stop; i += stride {
		out = append(out, s[offsets[i]:offsets[i+1]]...)
	}
	return string(out), nil
}

// At is s[index].
func At(s string, index *big.Int) (string, error) {
	if !index.IsInt64() {
		return "", Errorf("IndexError", "cannot fit 'int' into an index-sized integer")
	}
	n := Len(s)
	i := clampInt(index, n+1)
	if i < 0 {
		i += n
	}
	if i < 0 || i >= n {
		return "", Errorf("IndexError", "string index out of range")
	}
	return Slice(s, i, i+1), nil
}

// offsetOf is the byte offset of code point number index, or len(s) past the end.
func offsetOf(s string, index int) int {
	for offset := range Runes(s) {
		if index == 0 {
			return offset
		}
		index--
	}
	return len(s)
}

func clampBound(bound, length, low, high int) int {
	if bound < 0 {
		bound += length
	}
	return max(low, min(bound, high))
}

// clampInt brings n within -limit and limit.
func clampInt(n *big.Int, limit int) int {
	if n.CmpAbs(big.NewInt(int64(limit))) > 0 {
		return n.Sign() * limit
	}
	return int(n.Int64())
}
