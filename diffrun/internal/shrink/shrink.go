// Package shrink makes a failing input small while it keeps failing in the same way.
//
// It first cuts: every candidate is a part of the input. Then it makes what is left plain, so that the hits of one
// bug end at the same few inputs and what stays odd is what matters. No text, list or number is made empty or
// zero, because code often treats those apart, and a bug there is another bug.
package shrink

import (
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"taidiff/cases/wire"
)

const (
	// cut tries runs of up to smallRun items in every length, and at every position of up to shortInput items.
	smallRun   = 4
	shortInput = 64
	// cutPositions is about how many positions cut tries for one length of run in a longer input.
	cutPositions = 32
	// maxFillDepth is how often a text is halved in search of a part that can be made plain.
	maxFillDepth = 8
	// maxIntegerSteps is how often the distance between a passing and a failing integer is halved.
	maxIntegerSteps = 80
	// maxFloatDigits is the most significant digits that a float is rounded to.
	maxFloatDigits = 16
)

// Test reports whether a candidate still shows the difference, and if so makes it the one to match from then on.
// With plain set, characters were replaced, so the difference may be about other characters too.
type Test func(candidate wire.Value, plain bool) bool

// Value shrinks what is inside each member of input, such as a call's args and kwargs, until no step helps or tries
// is spent. Each test takes one from tries, and a test that costs much may take more itself.
func Value(input wire.Object, tries *int, test Test) wire.Object {
	for *tries > 0 {
		before := input
		input = shrinker{tries: tries}.pass(input, test)
		input = shrinker{tries: tries}.shift(input, test)
		input = shrinker{tries: tries, plain: true}.pass(input, test)
		if wire.Equal(before, input) {
			break
		}
	}
	return input
}

// Greedy takes the first smaller candidate that passes, again and again, in at most tries tests.
func Greedy[T any](start T, tries int, smaller func(T) iter.Seq[T], test func(T) bool) T {
	best := start
	// After a success the search goes on at the same position, as the candidates before it mostly fail again.
	skip := 0
	for tries > 0 {
		candidate, position, found := firstPassing(smaller(best), skip, &tries, test)
		switch {
		case found:
			best = candidate
			skip = position
		case skip > 0:
			skip = 0
		default:
			return best
		}
	}
	return best
}

// firstPassing returns the first candidate from position skip on that passes, and its position.
func firstPassing[T any](candidates iter.Seq[T], skip int, tries *int, test func(T) bool) (T, int, bool) {
	position := -1
	for candidate := range candidates {
		position++
		if position < skip {
			continue
		}
		if *tries == 0 {
			break
		}
		*tries--
		if test(candidate) {
			return candidate, position, true
		}
	}
	var none T
	return none, 0, false
}

// A shrinker makes one pass over an input. The pass either cuts, or makes what is left plain.
type shrinker struct {
	tries *int
	plain bool
}

// A predicate reports whether the input still fails with a candidate in place of one of its parts.
type predicate func(candidate wire.Value) bool

func (s shrinker) pass(input wire.Object, test Test) wire.Object {
	for _, m := range input {
		fails := func(c wire.Value) bool {
			*s.tries--
			return *s.tries >= 0 && test(input.With(m.Key, c), s.plain)
		}
		input = input.With(m.Key, s.value(m.Value, fails, false))
	}
	return input
}

// value returns the smallest form of v that fails. If isData is set, a container may be replaced by its only member,
// and its keys may change. It is not set for args and kwargs themselves, or for the content of a tag.
func (s shrinker) value(v wire.Value, fails predicate, isData bool) wire.Value {
	if *s.tries <= 0 {
		return v
	}
	if kind, inner := wire.Tag(v); kind != "" {
		innerFails := func(c wire.Value) bool { return fails(wire.Tagged(kind, c)) }
		return wire.Tagged(kind, s.value(inner, innerFails, false))
	}
	switch v := v.(type) {
	case string:
		return s.text(v, fails)
	case wire.Int:
		return s.integer(v, fails)
	case float64:
		return s.float(v, fails)
	case wire.Array:
		return s.array(v, fails, isData)
	case wire.Object:
		return s.object(v, fails, isData)
	}
	return v
}

func (s shrinker) array(items wire.Array, fails predicate, isData bool) wire.Value {
	items = cut(s, items, 1, func(c []wire.Value) bool { return fails(wire.Array(c)) })
	if isData && len(items) == 1 && !s.plain && fails(items[0]) {
		return s.value(items[0], fails, true)
	}
	for i := range items {
		with := func(item wire.Value) wire.Array { return replaced(items, i, item) }
		items = with(s.value(items[i], func(c wire.Value) bool { return fails(with(c)) }, true))
	}
	return items
}

func (s shrinker) object(o wire.Object, fails predicate, isData bool) wire.Value {
	o = cut(s, o, 0, func(c []wire.Member) bool { return fails(wire.Object(c)) })
	if isData && len(o) == 1 && !s.plain && fails(o[0].Value) {
		return s.value(o[0].Value, fails, true)
	}
	for i := range o {
		withValue := func(v wire.Value) wire.Object { return replaced(o, i, wire.Member{Key: o[i].Key, Value: v}) }
		o = withValue(s.value(o[i].Value, func(c wire.Value) bool { return fails(withValue(c)) }, true))
		if isData {
			o = s.key(o, i, fails)
		}
	}
	return o
}

// key shrinks the key of member i, but never into a key that the object has already.
func (s shrinker) key(o wire.Object, i int, fails predicate) wire.Object {
	withKey := func(key string) wire.Object { return replaced(o, i, wire.Member{Key: key, Value: o[i].Value}) }
	return withKey(s.text(o[i].Key, func(c wire.Value) bool {
		_, taken := o.Lookup(c.(string))
		return !taken && fails(withKey(c.(string)))
	}))
}

func replaced[T any](items []T, i int, item T) []T {
	out := slices.Clone(items)
	out[i] = item
	return out
}

// cut deletes ever smaller runs of items, and leaves at least minLength items.
func cut[T any](s shrinker, items []T, minLength int, fails func([]T) bool) []T {
	if s.plain {
		return items
	}
	for size := (len(items) + 1) / 2; size > 0 && *s.tries > 0; size = nextRunSize(size) {
		step := size
		if size <= smallRun && len(items) <= shortInput {
			step = 1 // Pieces such as %C3 or a pair of quotes go only together, and start anywhere.
		}
		// A long input that needs its length refuses every cut alike, so its small cuts are only sampled.
		step = max(step, len(items)/cutPositions)
		for at := 0; at < len(items) && *s.tries > 0; {
			shorter := slices.Concat(items[:at], items[min(at+size, len(items)):])
			if len(shorter) >= minLength && fails(shorter) {
				items = shorter
			} else {
				at += step
			}
		}
	}
	return items
}

func nextRunSize(size int) int {
	if size <= smallRun {
		return size - 1
	}
	return max(smallRun, size/2)
}

// A filler is a plain character, with a second one of its kind. A character is replaced only if both of them keep
// the difference, so that another bug does not shrink into a bug about the filler.
type filler struct {
	plain, second rune
	replaces      func(rune) bool
}

// plainest is the character that nothing replaces.
const plainest = 'a'

var fillers = []filler{
	{plainest, 'q', func(rune) bool { return true }},
	{'é', 'ж', func(r rune) bool { return r > unicode.MaxASCII }},
	{'日', '€', func(r rune) bool { return r > 0x7FF }},
	{' ', '\t', unicode.IsSpace},
	{'1', '7', unicode.IsDigit},
	{'A', 'Q', unicode.IsUpper},
}

// fill returns a copy of runes in which with stands for each character in [from, to) that the filler replaces.
func (f filler) fill(runes []rune, from, to int, with rune) []rune {
	out := slices.Clone(runes)
	for i := from; i < to; i++ {
		if out[i] != plainest && out[i] != f.plain && f.replaces(out[i]) {
			out[i] = with
		}
	}
	return out
}

func (s shrinker) text(text string, fails predicate) string {
	// Whole lines go first. That takes fewer steps, and more often leaves a text that its spec allows.
	lines := cut(s, slices.Collect(strings.Lines(text)), 1, func(c []string) bool { return fails(strings.Join(c, "")) })
	runesFail := func(c []rune) bool { return fails(wire.String(c)) }
	runes := cut(s, wire.Runes(strings.Join(lines, "")), 1, runesFail)
	if !s.plain {
		return wire.String(runes)
	}
	for _, f := range fillers {
		runes = s.fillText(runes, f, runesFail)
	}
	return wire.String(runes)
}

// fillText puts a filler in the whole text if it can, and else in each half, and so on.
func (s shrinker) fillText(runes []rune, f filler, fails func([]rune) bool) []rune {
	var bisect func(from, to, depth int)
	bisect = func(from, to, depth int) {
		filled := f.fill(runes, from, to, f.plain)
		switch {
		case *s.tries <= 0 || slices.Equal(filled, runes):
		case fails(f.fill(runes, from, to, f.second)) && fails(filled):
			runes = filled
		case to-from > 1 && depth < maxFillDepth:
			bisect(from, (from+to)/2, depth+1)
			bisect((from+to)/2, to, depth+1)
		}
	}
	bisect(0, len(runes), 0)
	return runes
}

// integer looks for the smallest magnitude that fails. The plain pass drops a minus sign.
func (s shrinker) integer(v wire.Int, fails predicate) wire.Int {
	n, _ := new(big.Int).SetString(string(v), 10)
	if n.Sign() == 0 {
		return v
	}
	if s.plain {
		if n.Sign() < 0 && fails(v[1:]) {
			return v[1:]
		}
		return v
	}
	numberFails := func(c *big.Int) bool { return fails(wire.Int(c.String())) }
	unit := big.NewInt(int64(n.Sign()))
	if unit.Cmp(n) == 0 || numberFails(unit) {
		return wire.Int(unit.String())
	}
	digits := cut(s, []byte(v), 1, func(c []byte) bool {
		shorter, valid := new(big.Int).SetString(string(c), 10)
		return valid && shorter.Sign() == n.Sign() && numberFails(shorter)
	})
	n.SetString(string(digits), 10)
	return wire.Int(nearestFailing(unit, n, numberFails).String())
}

// nearestFailing halves the distance between a passing and a failing number, and returns the last one that failed.
func nearestFailing(passing, failing *big.Int, fails func(*big.Int) bool) *big.Int {
	for range maxIntegerSteps {
		if new(big.Int).Sub(failing, passing).CmpAbs(big.NewInt(1)) <= 0 {
			break
		}
		middle := new(big.Int).Add(passing, failing)
		middle.Quo(middle, big.NewInt(2))
		if fails(middle) {
			failing = middle
		} else {
			passing = middle
		}
	}
	return failing
}

// float tries a few simple numbers, and then v rounded to ever more digits.
func (s shrinker) float(v float64, fails predicate) float64 {
	if s.plain || v == 0 || v == 1 {
		return v
	}
	candidates := []float64{1, math.Copysign(1, v), math.Copysign(1.5, v), math.Trunc(v)}
	for digits := range maxFloatDigits {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64)
		candidates = append(candidates, rounded)
	}
	for _, c := range candidates {
		if wire.Equal(c, v) {
			break
		}
		if c != 0 && fails(c) {
			return c
		}
	}
	return v
}
