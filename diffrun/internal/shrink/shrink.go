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
	// minAhead and maxAhead bound the number of candidates that are announced at once.
	minAhead, maxAhead = 3, 32
	// maxFillDepth is how often a text is halved in search of a part that can be made plain.
	maxFillDepth = 8
	// maxIntegerSteps is how often the distance between a passing and a failing integer is halved.
	maxIntegerSteps = 80
	// maxFloatDigits is the most significant digits that a float is rounded to.
	maxFloatDigits = 16
)

// A Step says how a candidate came about.
type Step int

const (
	// Cut is for a part of the input.
	Cut Step = iota
	// Plain is for replaced characters, so the difference may now be about other characters.
	Plain
	// Ahead announces a candidate that is tested soon, unless an earlier one is taken. The test must return false.
	// It may run the announced ones along with the next one that it gets.
	Ahead
)

// Test reports whether a candidate still shows the difference, and if so makes it the one to match from then on.
type Test func(candidate wire.Value, step Step) bool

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
	ahead *bool // set while candidates are only announced
}

// A predicate reports whether the input still fails with a candidate in place of one of its parts.
type predicate func(candidate wire.Value) bool

func (s shrinker) pass(input wire.Object, test Test) wire.Object {
	s.ahead = new(bool)
	step := Cut
	if s.plain {
		step = Plain
	}
	for _, m := range input {
		fails := func(c wire.Value) bool {
			if *s.ahead {
				return test(input.With(m.Key, c), Ahead)
			}
			*s.tries--
			return *s.tries >= 0 && test(input.With(m.Key, c), step)
		}
		input = input.With(m.Key, s.value(m.Value, fails, false))
	}
	return input
}

// first tries the positions from p on, and returns the first one that is taken.
// The more have been refused, the more of the next ones it announces.
func first[P any](s shrinker, p P, next func(P) (P, bool), try func(P) bool) (P, bool) {
	announced := 0
	for refused, more := 0, true; more && *s.tries > 0; refused++ {
		if refused == announced {
			announced += 1 + min(max(refused, minAhead), maxAhead)
			*s.ahead = true
			soon, exists := next(p)
			for i := refused + 1; exists && i < announced; i++ {
				try(soon)
				soon, exists = next(soon)
			}
			*s.ahead = false
		}
		if try(p) {
			return p, true
		}
		p, more = next(p)
	}
	return p, false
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

func (f filler) changes(r rune) bool { return r != plainest && r != f.plain && f.replaces(r) }

// fill returns a copy of runes in which with stands for each character of a part that the filler changes.
func (f filler) fill(runes []rune, part run, with rune) []rune {
	out := slices.Clone(runes)
	for i := part.at; i < part.at+part.size; i++ {
		if f.changes(out[i]) {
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
	parts := halves(run{0, len(runes)}, maxFillDepth)
	try := func(i int) bool {
		filled := f.fill(runes, parts[i], f.plain)
		return !slices.Equal(filled, runes) && fails(f.fill(runes, parts[i], f.second)) && fails(filled)
	}
	next := func(i int) (int, bool) { return i + 1, i+1 < len(parts) }
	for i := 0; i < len(parts) && slices.ContainsFunc(runes, f.changes); i++ {
		var found bool
		if i, found = first(s, i, next, try); !found {
			break
		}
		runes = f.fill(runes, parts[i], f.plain)
	}
	return runes
}

// halves lists a run, and then does the same for each half of it, down to some depth.
func halves(r run, depth int) []run {
	if r.size < 2 || depth == 0 {
		return []run{r}
	}
	half := r.size / 2
	return slices.Concat([]run{r}, halves(run{r.at, half}, depth-1), halves(run{r.at + half, r.size - half}, depth-1))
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
