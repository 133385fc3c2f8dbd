// Package shrink makes a failing input small while it keeps failing in the same way.
//
// It first cuts: every candidate is a part of the input. Then it makes what is left plain, so that the hits of one
// bug end at the same few inputs and what stays odd is what matters. A value becomes empty or zero only once it is
// plain, because code often treats those apart, and a bug there is another bug.
package shrink

import (
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"unicode"

	"taidiff/cases/wire"
)

// Test reports whether a candidate still shows the difference, and if so makes it the one to match from then on.
// With plain set, characters were replaced, so the difference may be about other characters too.
type Test func(candidate wire.Value, plain bool) bool

// Value shrinks the members of each of the input's members (a call's args and kwargs) until tries is spent. Each test
// takes one from it, and a dear one may take more.
func Value(input wire.Object, tries *int, test Test) wire.Object {
	s := shrinker{tries: tries}
	for before := wire.Value(nil); !wire.Equal(before, input) && *s.tries > 0; {
		before = input
		for _, s.plain = range []bool{false, true} {
			for _, m := range input {
				input = input.With(m.Key, s.value(m.Value, func(v wire.Value) bool {
					*s.tries--
					return *s.tries >= 0 && test(input.With(m.Key, v), s.plain)
				}, false))
			}
		}
	}
	return input
}

// Greedy takes the first smaller candidate that passes, again and again, in at most tries tests.
func Greedy[T any](start T, tries int, smaller func(T) iter.Seq[T], test func(T) bool) T {
	// After a success the search goes on at the same position, as the candidates before it mostly fail again.
	for skip := 0; tries > 0; {
		position, found := 0, false
		for candidate := range smaller(start) {
			if position++; position <= skip {
				continue
			}
			if tries--; tries < 0 {
				break
			}
			if found = test(candidate); found {
				start, skip = candidate, position-1
				break
			}
		}
		if !found && skip == 0 {
			break
		}
		if !found {
			skip = 0
		}
	}
	return start
}

type shrinker struct {
	tries *int
	plain bool
}

type try func(wire.Value) bool

// value returns the smallest form of v that ok took. A container may give way to one of its members if hoist is set.
func (s *shrinker) value(v wire.Value, ok try, hoist bool) wire.Value {
	if *s.tries <= 0 {
		return v
	}
	if kind, inner := wire.Tag(v); kind != "" {
		return wire.Tagged(kind, s.value(inner, func(c wire.Value) bool { return ok(wire.Tagged(kind, c)) }, false))
	}
	switch v := v.(type) {
	case string:
		return s.text(v, ok)
	case wire.Int:
		return s.integer(v, ok)
	case float64:
		return s.float(v, ok)
	case wire.Array:
		items := cut(s, v, 1, func(c []wire.Value) bool { return ok(wire.Array(c)) })
		if hoist && len(items) == 1 && !s.plain && ok(items[0]) {
			return s.value(items[0], ok, true)
		}
		for i := range items {
			items = replaced(items, i, s.value(items[i], func(c wire.Value) bool { return ok(wire.Array(replaced(items, i, c))) }, true))
		}
		if len(items) == 1 && s.plain && blank(items[0]) && ok(wire.Array{}) {
			return wire.Array{}
		}
		return wire.Array(items)
	case wire.Object:
		return s.object(v, ok, hoist)
	}
	return v
}

func (s *shrinker) object(o wire.Object, ok try, hoist bool) wire.Value {
	o = cut(s, o, 0, func(c []wire.Member) bool { return ok(wire.Object(c)) })
	if hoist && len(o) == 1 && !s.plain && ok(o[0].Value) {
		return s.value(o[0].Value, ok, true)
	}
	for i := range o {
		with := func(key string, v wire.Value) wire.Object { return replaced(o, i, wire.Member{Key: key, Value: v}) }
		o = with(o[i].Key, s.value(o[i].Value, func(c wire.Value) bool { return ok(with(o[i].Key, c)) }, true))
		if hoist { // The keys of kwargs are names, not data.
			o = with(s.text(o[i].Key, func(key wire.Value) bool {
				_, taken := o.Lookup(key.(string))
				return !taken && ok(with(key.(string), o[i].Value))
			}), o[i].Value)
		}
	}
	return o
}

func blank(v wire.Value) bool {
	return v == nil || slices.Contains([]string{`""`, "0", "0.0", "[]", "{}"}, string(wire.Encode(v)))
}

func replaced[T any](items []T, i int, item T) []T {
	out := slices.Clone(items)
	out[i] = item
	return out
}

// cut deletes ever smaller runs of items, and leaves at least least of them.
func cut[T any](s *shrinker, items []T, least int, ok func([]T) bool) []T {
	if s.plain {
		return items
	}
	for size := (len(items) + 1) / 2; size > 0 && *s.tries > 0; {
		step := size
		if size <= 4 && len(items) <= 64 {
			step = 1 // Pieces such as %C3 or a pair of quotes go only together, and start anywhere.
		}
		// A long input that needs its length fails every cut alike, so its small cuts are only sampled.
		step = max(step, len(items)/32)
		for at := 0; at < len(items) && *s.tries > 0; {
			shorter := slices.Concat(items[:at], items[min(at+size, len(items)):])
			if len(shorter) >= least && ok(shorter) {
				items = shorter
			} else {
				at += step
			}
		}
		if size <= 4 {
			size--
		} else {
			size = max(4, size/2)
		}
	}
	return items
}

// fillers are the plain characters, each with a second one of its kind. A character gives way only if both of them
// keep the difference, so that a bug about one filler attracts no other.
var fillers = []struct {
	plain, second rune
	replaces      func(rune) bool
}{
	{'a', 'q', func(rune) bool { return true }},
	{'é', 'ж', func(r rune) bool { return r > unicode.MaxASCII }},
	{'日', '€', func(r rune) bool { return r > 0x7FF }},
	{' ', '\t', unicode.IsSpace},
	{'1', '7', unicode.IsDigit},
	{'A', 'Q', unicode.IsUpper},
}

func (s *shrinker) text(text string, ok try) string {
	runes := cut(s, wire.Runes(text), 1, func(c []rune) bool { return ok(wire.String(c)) })
	if !s.plain {
		return wire.String(runes)
	}
	for _, f := range fillers {
		fill := func(from, to int, with rune) []rune {
			out := slices.Clone(runes)
			for i := from; i < to; i++ {
				if out[i] != 'a' && out[i] != f.plain && f.replaces(out[i]) {
					out[i] = with
				}
			}
			return out
		}
		var bisect func(from, to, depth int)
		bisect = func(from, to, depth int) {
			plain := fill(from, to, f.plain)
			switch {
			case *s.tries <= 0 || slices.Equal(plain, runes):
			case ok(wire.String(fill(from, to, f.second))) && ok(wire.String(plain)):
				runes = plain
			case to-from > 1 && depth < 8:
				bisect(from, (from+to)/2, depth+1)
				bisect((from+to)/2, to, depth+1)
			}
		}
		bisect(0, len(runes), 0)
	}
	if len(runes) == 1 && runes[0] == 'a' && ok("") {
		return ""
	}
	return wire.String(runes)
}

// integer looks for the smallest magnitude that fails, by halving the distance.
func (s *shrinker) integer(v wire.Int, ok try) wire.Int {
	one := big.NewInt(1)
	bad, _ := new(big.Int).SetString(string(v), 10)
	as := func(n *big.Int) wire.Int { return wire.Int(n.String()) }
	switch {
	case bad.Sign() == 0:
		return v
	case s.plain && v == "1" && ok(wire.Int("0")):
		return "0"
	case s.plain && bad.Sign() < 0 && ok(as(new(big.Int).Neg(bad))):
		return as(bad.Neg(bad))
	case s.plain:
		return v
	}
	good := big.NewInt(int64(bad.Sign()))
	if good.Cmp(bad) == 0 || ok(as(good)) {
		return as(good)
	}
	digits := cut(s, []byte(v), 1, func(c []byte) bool {
		n, valid := new(big.Int).SetString(string(c), 10)
		return valid && n.Sign() == bad.Sign() && ok(as(n))
	})
	bad.SetString(string(digits), 10)
	for steps := 0; steps < 80 && new(big.Int).Sub(bad, good).CmpAbs(one) > 0; steps++ {
		middle := new(big.Int).Add(good, bad)
		if middle.Quo(middle, big.NewInt(2)); ok(as(middle)) {
			bad = middle
		} else {
			good = middle
		}
	}
	return as(bad)
}

func (s *shrinker) float(v float64, ok try) float64 {
	if s.plain || v == 0 || v == 1 {
		return v
	}
	candidates := []float64{1, math.Copysign(1, v), math.Copysign(1.5, v), math.Trunc(v)}
	for digits := range 16 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64)
		candidates = append(candidates, rounded)
	}
	for _, c := range candidates {
		if wire.Equal(c, v) {
			break
		}
		if c != 0 && ok(c) {
			return c
		}
	}
	return v
}
