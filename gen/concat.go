package gen

import (
	"strings"

	"taidiff/cases/wire"
)

// splitBudget bounds the bytes examined to split one string into its parts. A string that is still undecided then is
// allowed, since generated text must never be refused.
const splitBudget = 4 << 20

// asText returns a string as it is, and any other value as JSON.
func asText(v wire.Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return string(wire.Encode(v))
}

// allowsText reports whether text is asText of an allowed value.
func (p spec) allowsText(text string) bool {
	if p.allows(text) {
		return true
	}
	if text == "" || !strings.Contains(`-0123456789[{tfnNI`, text[:1]) {
		return false
	}
	v, err := wire.Parse([]byte(text))
	return err == nil && p.allows(v) && asText(v) == text
}

func concat(parts []spec) spec {
	return spec{
		draw: func(s *source) wire.Value {
			var b strings.Builder
			for _, part := range parts {
				b.WriteString(asText(s.nested(part.draw)))
			}
			return b.String()
		},
		allows: func(v wire.Value) bool {
			text, ok := v.(string)
			return ok && splits(text, "", bounds{len(parts), len(parts)}, func(i int) spec { return parts[i] })
		},
	}
}

func join(item spec, sep string, b bounds) spec {
	return spec{
		draw: func(s *source) wire.Value {
			items := make([]string, s.count(b))
			for i := range items {
				items[i] = asText(s.nested(item.draw))
			}
			return strings.Join(items, sep)
		},
		allows: func(v wire.Value) bool {
			text, ok := v.(string)
			return ok && (text == "" && b.min == 0 || splits(text, sep, b, func(int) spec { return item }))
		},
	}
}

// splits reports whether text is a number of parts, within b, with sep between them.
func splits(text, sep string, b bounds, part func(i int) spec) bool {
	budget, failed := splitBudget, map[[2]int]bool{}
	var from func(i, start int) bool
	from = func(i, start int) bool {
		state := [2]int{i, start}
		if b.max == unbounded.max {
			state[0] = min(i, b.min) // past the minimum, the count no longer matters
		}
		if i >= b.max || failed[state] {
			return false
		}
		failed[state] = true
		if budget -= len(text) - start; budget < 0 || i+1 >= b.min && part(i).allowsText(text[start:]) {
			return true
		}
		for end := start; end <= len(text) && i+1 < b.max; end++ {
			if runeStart(text, end) != end || !strings.HasPrefix(text[end:], sep) {
				continue
			}
			if budget -= end - start + 1; budget < 0 || part(i).allowsText(text[start:end]) && from(i+1, end+len(sep)) {
				return true
			}
		}
		return false
	}
	return from(0, 0)
}
