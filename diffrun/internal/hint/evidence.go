package hint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"taidiff/cases/wire"
)

const (
	// maxOperands bounds how many strings and numbers of a finding are tried. A shrunk input has few.
	maxOperands = 24
	// tokenReach is how far from the first difference a token is looked for, in bytes.
	tokenReach = 200
)

// evidence is a finding, taken apart for the tests.
type evidence struct {
	Finding
	// texts holds the strings of the input that are not empty, and blobs its bytes.
	texts, blobs []string
	// numbers holds those of the input, and then those of the code.
	numbers []float64
	// ref and port are the differing values as text, and at is where they part.
	ref, port string
	at        int
}

func newEvidence(f Finding) *evidence {
	e := &evidence{Finding: f, ref: asText(f.Diff.Ref), port: asText(f.Diff.Port)}
	e.collect(f.Input)
	e.collect(wire.Array(f.Code.Numbers))
	e.at = commonPrefix(e.ref, e.port)
	if f.Diff.Later { // It is the rest of the two strings that differs in this way.
		e.ref, e.port, e.at = e.ref[min(f.Diff.RefByte, len(e.ref)):], e.port[min(f.Diff.PortByte, len(e.port)):], 0
	}
	return e
}

func (e *evidence) collect(v wire.Value) {
	if kind, inner := wire.Tag(v); kind == "bytes" {
		text, _ := inner.(string)
		var blob []byte
		for _, r := range text {
			blob = append(blob, byte(r))
		}
		e.blobs = appendNew(e.blobs, string(blob))
		return
	}
	if n, ok := asNumber(v); ok {
		e.numbers = appendNew(e.numbers, n)
	}
	switch v := v.(type) {
	case string:
		if v != "" {
			e.texts = appendNew(e.texts, v)
		}
	case wire.Array:
		for _, item := range v {
			e.collect(item)
		}
	case wire.Object:
		for _, member := range v {
			if member.Key != "$py" {
				e.collect(member.Value)
			}
		}
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if len(list) == maxOperands || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// sizes returns the numbers that could be a width or a length.
func (e *evidence) sizes() []int {
	var sizes []int
	for _, n := range e.numbers {
		if 0 < n && n < 1e6 && n == float64(int(n)) {
			sizes = append(sizes, int(n))
		}
	}
	return sizes
}

// tokens returns the match of pattern that touches the first difference in each text, or "" for both.
func (e *evidence) tokens(pattern *regexp.Regexp) (ref, port string) {
	touching := func(text string) string {
		from := max(e.at-tokenReach, 0)
		text = text[from:min(e.at+tokenReach, len(text))]
		for _, span := range pattern.FindAllStringIndex(text, -1) {
			if span[0] <= e.at-from && e.at-from <= span[1] {
				return text[span[0]:span[1]]
			}
		}
		return ""
	}
	ref, port = touching(e.ref), touching(e.port)
	if ref == "" || port == "" || ref == port {
		return "", ""
	}
	return ref, port
}

func asText(v wire.Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return string(wire.Encode(v))
}

func asNumber(v wire.Value) (n float64, ok bool) {
	switch v := v.(type) {
	case wire.Int:
		n, err := strconv.ParseFloat(string(v), 64)
		return n, err == nil
	case float64:
		return v, true
	}
	return 0, false
}

// commonPrefix is a length in bytes that ends between code points.
func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}

// changed returns two texts without what both start and end with.
func changed(a, b string) [2]string {
	n := commonPrefix(a, b)
	a, b = a[n:], b[n:]
	for a != "" && strings.HasSuffix(b, a[len(a)-1:]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return [2]string{a, b}
}
