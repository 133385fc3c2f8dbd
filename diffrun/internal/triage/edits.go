package triage

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// An edit takes one trait out of a value. It leaves the values inside a list or an object to onValue.
type edit func(wire.Value) wire.Value

// substitutes holds the characters that may stand for those of a class, the nearest first.
// The classes are in the order in which they are taken away: the rarer, the likelier to be the cause.
var substitutes = []struct{ class, with string }{
	{"surrogate", "日a"}, {"replacement", "日a"}, {"astral", "日a"}, {"combining", "éa"}, {"control", " a"},
	{"line-end", "\n a"}, {"non-ascii", "é日 1Aa"},
}

// valueEdits takes away the traits that are not about characters.
var valueEdits = map[string]edit{
	"empty": replaceValue("", "a"),
	"true":  replaceValue(true, false),
	"false": replaceValue(false, true),
	"zero": func(v wire.Value) wire.Value {
		return replaceValue(0.0, 1.0)(replaceValue(wire.Int("0"), wire.Int("1"))(v))
	},
	"negative":   withoutSign,
	"not-finite": replaceFloats(func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }),
	"huge":       replaceFloats(func(x float64) bool { return math.Abs(x) >= 1e6 }),
	"tiny":       replaceFloats(func(x float64) bool { return x != 0 && math.Abs(x) < 1e-3 }),
}

// editsFor returns the edits that each take one of some traits away. The rarest trait and the mildest edit come first.
func editsFor(traits []string) []edit {
	var edits []edit
	for _, s := range substitutes {
		if !slices.Contains(traits, s.class) {
			continue
		}
		// Of the characters in a class, only those that are special in the same ways are replaced.
		class := compare.ClassesNamed([]string{s.class})
		if s.class == "non-ascii" && slices.Contains(traits, "space") {
			class |= compare.ClassesNamed([]string{"space"})
		}
		for _, with := range s.with {
			edits = append(edits, replaceRunes(func(r rune) bool { return class.Within(compare.ClassesOf(r)) }, with))
		}
	}
	for _, trait := range traits {
		if valueEdits[trait] != nil {
			edits = append(edits, valueEdits[trait])
		}
	}
	return edits
}

func replaceValue(old, with wire.Value) edit {
	return func(v wire.Value) wire.Value {
		if wire.Equal(v, old) {
			return with
		}
		return v
	}
}

func replaceRunes(match func(rune) bool, with rune) edit {
	return func(v wire.Value) wire.Value {
		text, ok := v.(string)
		if !ok {
			return v
		}
		runes := wire.Runes(text)
		for i, r := range runes {
			if match(r) {
				runes[i] = with
			}
		}
		return wire.String(runes)
	}
}

func replaceFloats(match func(float64) bool) edit {
	return func(v wire.Value) wire.Value {
		if x, ok := v.(float64); ok && match(x) {
			return 1.5
		}
		return v
	}
}

func withoutSign(v wire.Value) wire.Value {
	switch v := v.(type) {
	case wire.Int:
		return wire.Int(strings.TrimPrefix(string(v), "-"))
	case float64:
		return math.Abs(v)
	}
	return v
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

// onValue applies the edit all through a value. It leaves keys that are names, and the text that encodes a tagged value.
func (e edit) onValue(v wire.Value) wire.Value {
	if kind, inner := wire.Tag(v); kind != "" {
		if items, ok := inner.(wire.Array); ok && kind != "result" {
			return wire.Tagged(kind, e.onItems(items))
		}
		return v
	}
	switch v := e(v).(type) {
	case wire.Array:
		return e.onItems(v)
	case wire.Object:
		out := wire.Object{}
		for _, m := range v {
			if !identifier.MatchString(m.Key) {
				m.Key, _ = e(m.Key).(string)
			}
			if _, taken := out.Lookup(m.Key); !taken {
				out = append(out, wire.Member{Key: m.Key, Value: e.onValue(m.Value)})
			}
		}
		return out
	default:
		return v
	}
}

func (e edit) onItems(items wire.Array) wire.Array {
	out := make(wire.Array, len(items))
	for i, item := range items {
		out[i] = e.onValue(item)
	}
	return out
}

// onCase applies the edit to every argument of a case.
func (e edit) onCase(c cases.Case) cases.Case {
	first := cases.MethodCall{Args: c.Args, Kwargs: c.Kwargs}.WithArguments(e.onValue)
	c.Args, c.Kwargs, c.Want = first.Args, first.Kwargs, nil
	c.Calls = slices.Clone(c.Calls)
	for i, call := range c.Calls {
		c.Calls[i] = call.WithArguments(e.onValue)
	}
	return c
}

// allText returns the strings in a value, one after another.
func allText(v wire.Value) string {
	var all strings.Builder
	edit(func(v wire.Value) wire.Value {
		if text, ok := v.(string); ok {
			all.WriteString(text)
		}
		return v
	}).onValue(v)
	return all.String()
}
