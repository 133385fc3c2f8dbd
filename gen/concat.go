package gen

import (
	"strings"

	"taidiff/cases/wire"
)

// splitBudget bounds the bytes examined to split one string into its parts. A string that is still undecided then is
// allowed, since generated text must never be refused.
const (
	splitBudget = 1 << 17
	stepCost    = 16 // charged for each try, besides its bytes
)

// asText returns a string as it is, and any other value as JSON.
func asText(v wire.Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return string(wire.Encode(v))
}

// allowsText reports whether text is asText of an allowed value.
func (p spec) allowsText(text string) bool { return p.allowsPart(text, new(splitBudget)) }

func (p spec) allowsPart(text string, budget *int) bool {
	if p.split != nil {
		return p.split(text, budget)
	}
	if p.allows(text) {
		return true
	}
	if text == "" || !strings.Contains(`-0123456789[{tfnNI`, text[:1]) {
		return false
	}
	v, err := wire.Parse([]byte(text))
	return err == nil && p.allows(v) && asText(v) == text
}

// composed returns a spec of strings that are made of parts.
func composed(draw func(*source) wire.Value, split func(string, *int) bool) spec {
	return spec{draw: draw, split: split, allows: func(v wire.Value) bool {
		text, ok := v.(string)
		return ok && split(text, new(splitBudget))
	}}
}

func concat(parts []spec) spec {
	draw := func(s *source) wire.Value {
		var b strings.Builder
		for _, part := range parts {
			b.WriteString(asText(s.nested(part.draw)))
		}
		return b.String()
	}
	return composed(draw, func(text string, budget *int) bool {
		return splits(text, "", bounds{len(parts), len(parts)}, budget, func(i int) spec { return parts[i] })
	})
}

func join(item spec, sep string, b bounds) spec {
	draw := func(s *source) wire.Value {
		items := make([]string, s.count(b))
		for i := range items {
			items[i] = asText(s.nested(item.draw))
		}
		return strings.Join(items, sep)
	}
	return composed(draw, func(text string, budget *int) bool {
		return text == "" && b.min == 0 || splits(text, sep, b, budget, func(int) spec { return item })
	})
}

// splits reports whether text is a number of parts, within b, with sep between them.
func splits(text, sep string, b bounds, budget *int, part func(i int) spec) bool {
	failed := map[[2]int]bool{}
	spend := func(bytes int) (exhausted bool) {
		*budget -= bytes + stepCost
		return *budget < 0
	}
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
		if spend(len(text)-start) || i+1 >= b.min && part(i).allowsPart(text[start:], budget) {
			return true
		}
		for end := start; end <= len(text) && i+1 < b.max; end++ {
			if runeStart(text, end) != end || !strings.HasPrefix(text[end:], sep) {
				continue
			}
			if spend(end-start) || part(i).allowsPart(text[start:end], budget) && from(i+1, end+len(sep)) {
				return true
			}
		}
		return false
	}
	return from(0, 0)
}
