package gen

import (
	"slices"
	"strings"

	"taidiff/cases/wire"
)

const (
	// splitBudget bounds the bytes that are examined to split one string into its parts. A string that is still
	// undecided then is allowed, since generated text must never be refused.
	splitBudget = 1 << 17
	// splitTryCost is what each try takes from the budget, besides its bytes.
	splitTryCost = 16
)

// composedSpec is a spec that may have to split a text to test it. Nested ones share one budget.
type composedSpec interface {
	allowsPart(text string, budget *int) bool
}

// asText returns a string as it is, and any other value as JSON.
func asText(v wire.Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return string(wire.Encode(v))
}

// allowsText reports whether text is asText of an allowed value.
func allowsText(of spec, text string) bool { return allowsPart(of, text, new(splitBudget)) }

// allowsPart is allowsText within a budget.
func allowsPart(of spec, text string, budget *int) bool {
	if composed, ok := of.(composedSpec); ok {
		return composed.allowsPart(text, budget)
	}
	if of.allows(text) {
		return true
	}
	const jsonStarts = `-0123456789[{tfnNI`
	if text == "" || !strings.Contains(jsonStarts, text[:1]) {
		return false
	}
	v, err := wire.Parse([]byte(text))
	return err == nil && of.allows(v) && asText(v) == text
}

// concatSpec gives strings with one part for each of its specs.
type concatSpec []spec

func (parts concatSpec) draw(s *source) wire.Value {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(asText(s.nested(part)))
	}
	return b.String()
}

func (parts concatSpec) allows(v wire.Value) bool { return isString(v) && allowsText(parts, asText(v)) }

func (parts concatSpec) allowsPart(text string, budget *int) bool {
	// A choice at either end says where the rest begins or ends, so no other place needs to be tried.
	rests := []string{text}
	for last := len(parts) - 1; last > 0; last-- {
		if choice, ok := parts[0].(choiceSpec); ok {
			parts, rests = parts[1:], cutEach(rests, choice, strings.CutPrefix)
		} else if choice, ok := parts[last].(choiceSpec); ok {
			parts, rests = parts[:last], cutEach(rests, choice, strings.CutSuffix)
		} else {
			break
		}
	}
	return slices.ContainsFunc(rests, func(rest string) bool {
		return splits(rest, "", bounds{len(parts), len(parts)}, budget, func(i int) spec { return parts[i] })
	})
}

// cutEach returns what can be left of some texts once a value of a choice is cut off.
// Each rest is there once, or their number could double with each choice.
func cutEach(texts []string, choice choiceSpec, cut func(text, end string) (string, bool)) []string {
	var rests []string
	for _, text := range texts {
		for _, end := range choice {
			if rest, found := cut(text, asText(end)); found {
				rests = append(rests, rest)
			}
		}
	}
	slices.Sort(rests)
	return slices.Compact(rests)
}

// joinSpec gives strings of items with a separator between them.
type joinSpec struct {
	item  spec
	sep   string
	count bounds
}

func (j joinSpec) draw(s *source) wire.Value {
	var items []string
	s.repeat(j.count, func() { items = append(items, asText(s.nested(j.item))) })
	return strings.Join(items, j.sep)
}

func (j joinSpec) allows(v wire.Value) bool { return isString(v) && allowsText(j, asText(v)) }

func (j joinSpec) allowsPart(text string, budget *int) bool {
	if text == "" && j.count.min == 0 {
		return true
	}
	return splits(text, j.sep, j.count, budget, func(int) spec { return j.item })
}

// splits reports whether text is a number of parts, within count, with sep between them.
func splits(text, sep string, count bounds, budget *int, part func(i int) spec) bool {
	type position struct{ part, start int }
	tried := map[position]bool{}
	spend := func(bytes int) (exhausted bool) {
		*budget -= bytes + splitTryCost
		return *budget < 0
	}
	// from reports whether text[start:] splits into part i and those after it.
	var from func(i, start int) bool
	from = func(i, start int) bool {
		at := position{i, start}
		if count.max == unbounded.max {
			at.part = min(i, count.min) // Past the minimum, the number of parts no longer matters.
		}
		if i >= count.max || tried[at] {
			return false
		}
		tried[at] = true
		if spend(len(text)-start) || i+1 >= count.min && allowsPart(part(i), text[start:], budget) {
			return true
		}
		for end := start; end <= len(text) && i+1 < count.max; end++ {
			if runeStart(text, end) != end || !strings.HasPrefix(text[end:], sep) {
				continue
			}
			if spend(end-start) || allowsPart(part(i), text[start:end], budget) && from(i+1, end+len(sep)) {
				return true
			}
		}
		return false
	}
	return from(0, 0)
}
