package compare

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

// embedded compares two strings that both hold a JSON object or array, such as request bodies, and reports whether
// they did. Values and spelling are reported apart, so that a difference which every request has hides no other.
func (w *walker) embedded(s spot, ref, port string, depth int) bool {
	transport := w.transport(s)
	read := func(text string) (wire.Value, bool) {
		start := strings.TrimLeft(text, " \t\r\n")
		if !transport && !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
			return nil, false
		}
		v, err := wire.Parse([]byte(text))
		return v, err == nil
	}
	a, ok := read(ref)
	if !ok {
		return false
	}
	b, ok := read(port)
	if !ok {
		return false
	}
	if transport {
		w.explained++
		w.value(s.inside(), normal(a, w.Mode), normal(b, w.Mode), depth+1)
		return true
	}
	before := w.explained
	mode := w.Mode
	w.Mode = Exact
	w.value(s.inside(), a, b, depth+1)
	w.Mode = mode
	w.spelling(s, ref, port)
	return w.explained > before
}

// token is the first use of one spelling.
type token struct {
	raw    string
	offset int
	within *step
}

// spellings maps what a JSON text says (a scalar, or the gap between two kinds of token) to how it is written.
func spellings(text string) (map[string][]token, []string) {
	found := map[string][]token{}
	var order []string
	var within *step
	note := func(meaning string, from, to int) {
		known, seen := found[meaning]
		if !seen {
			order = append(order, meaning)
		}
		if len(known) < 8 && !slices.ContainsFunc(known, func(t token) bool { return t.raw == text[from:to] }) {
			found[meaning] = append(known, token{text[from:to], from, within})
		}
	}
	previous := byte('^')
	depth, lastScalar := 0, ""
	for at := 0; ; {
		start := len(text) - len(strings.TrimLeft(text[at:], " \t\r\n"))
		end, kind := start, byte('$')
		if start < len(text) {
			end, kind = tokenEnd(text, start)
		}
		note(" "+string([]byte{previous, kind})+strconv.Itoa(depth), at, start)
		switch kind {
		case '$':
			return found, order
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case 'v':
			lastScalar = text[start:end]
			if v, err := wire.Parse([]byte(lastScalar)); err == nil {
				note(string(wire.Encode(v)), start, end)
			}
		}
		at = end
		previous = kind
		within = within.after(kind, lastScalar)
	}
}

var bareToken = regexp.MustCompile(`^[^\s,:\]}]+`)

// tokenEnd reads one token of valid JSON. Its kind is the punctuation mark, or v for a scalar.
func tokenEnd(text string, start int) (int, byte) {
	switch c := text[start]; c {
	case '{', '}', '[', ']', ',', ':':
		return start + 1, c
	case '"':
		end := start + 1
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		return end + 1, 'v'
	}
	return start + len(bareToken.FindString(text[start:])), 'v'
}

// spelling reports where two JSON texts write the same thing differently.
func (w *walker) spelling(s spot, ref, port string) {
	refTokens, order := spellings(ref)
	portTokens, _ := spellings(port)
	for _, meaning := range order {
		a, b, differ := firstUnshared(refTokens[meaning], portTokens[meaning])
		if !differ {
			continue
		}
		d := Diff{Way: Way{Kind: JSONNumberSpelling}}
		switch meaning[0] {
		case ' ':
			d.Way.Kind = JSONWhiteSpace
		case '"':
			// Which side escapes what is the difference; the digits of the escape are not.
			d.Way.Kind = JSONEscapes
			d.RefOnly, d.PortOnly, _ = surplus(wire.Runes(a.raw), wire.Runes(b.raw))
			d.RefOnly, d.PortOnly = escapeClasses(d.RefOnly), escapeClasses(d.PortOnly)
		}
		d.Alone = Both[wire.Array]{spelt(meaning, refTokens), spelt(meaning, portTokens)}
		same := commonPrefix(a.raw, b.raw)
		d.Ref, d.Port = ref, port
		d.RefByte, d.PortByte = a.offset+same, b.offset+same
		at := s
		if inner := a.within.path(); inner != "" && meaning[0] != ' ' {
			at.path = join(s.inside().path, inner)
		}
		w.add(at, d)
	}
}

// spelt returns a meaning, followed by its spellings in order.
func spelt(meaning string, tokens map[string][]token) wire.Array {
	var raws []string
	for _, t := range tokens[meaning] {
		raws = append(raws, t.raw)
	}
	slices.Sort(raws)
	all := wire.Array{meaning}
	for _, raw := range raws {
		all = append(all, raw)
	}
	return all
}

func escapeClasses(c Classes) Classes {
	if c&nonASCII != 0 {
		c = c&^(space|control) | nonASCII
	}
	return c &^ (lower | upper | digit | combining | astral | replacement)
}

// firstUnshared returns a spelling from each side, if both sides have some and not the same ones.
func firstUnshared(ref, port []token) (token, token, bool) {
	if len(port) == 0 {
		return token{}, token{}, false
	}
	lacks := func(tokens []token) func(token) bool {
		return func(t token) bool { return !slices.ContainsFunc(tokens, func(o token) bool { return o.raw == t.raw }) }
	}
	i := slices.IndexFunc(ref, lacks(port))
	j := slices.IndexFunc(port, lacks(ref))
	return ref[max(i, 0)], port[max(j, 0)], i >= 0 || j >= 0
}
