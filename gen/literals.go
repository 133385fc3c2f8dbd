package gen

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

const (
	maxTargetLength = 200_001 // No longer text or list is made for a numeric literal.
	certainRounds   = 2       // Each number is tried as a length so many times before chance decides.
	targetEvery     = 4       // One case in so many has a number as its target, and another has a fragment.
)

// literals are the strings and numbers that the reference mentions, and the project file's fragments.
//
// Chance alone would take too long to try each in each way. So some cases have one literal as their target, and take
// them in turn by index. A round is one pass over all the numbers.
type literals struct {
	fragments []string
	numbers   []wire.Value // Each number stands here with its two neighbours.
}

func newLiterals(fragments []string, numbers []wire.Value) *literals {
	l := &literals{}
	for _, f := range fragments {
		if f != "" && !slices.Contains(l.fragments, f) {
			l.fragments = append(l.fragments, f)
		}
	}
	seen := map[wire.Value]bool{}
	for _, number := range numbers {
		for _, v := range withNeighbours(number) {
			f, isFloat := v.(float64)
			if !seen[v] && (!isFloat || finite(f)) {
				seen[v] = true
				l.numbers = append(l.numbers, v)
			}
		}
	}
	return l
}

// withNeighbours returns a number, the next one above it, and the next one below it.
func withNeighbours(number wire.Value) []wire.Value {
	switch v := number.(type) {
	case wire.Int:
		n, one := bigOf(v), big.NewInt(1)
		return []wire.Value{v, intOf(new(big.Int).Add(n, one)), intOf(new(big.Int).Sub(n, one))}
	case float64:
		return []wire.Value{v, math.Nextafter(v, math.Inf(1)), math.Nextafter(v, math.Inf(-1))}
	}
	return nil
}

// targetNumber returns the number that is this case's target, and how many earlier cases had that target.
func (s *source) targetNumber() (v wire.Value, round int, ok bool) {
	all := s.literals.numbers
	if len(all) == 0 || s.index%targetEvery != 1 {
		return nil, 0, false
	}
	turn := s.index / targetEvery
	return all[turn%len(all)], turn / len(all), true
}

// literalNumber returns a literal to use as a number, or nil.
func (s *source) literalNumber() wire.Value {
	if v, round, ok := s.targetNumber(); ok && (round == 0 || s.oneIn(2)) {
		return v
	}
	if len(s.literals.numbers) > 0 && s.oneIn(8) {
		return pick(s, s.literals.numbers)
	}
	return nil
}

// targetLength returns a literal to use as a length. The longer it is, the rarer it gets after the first rounds.
func (s *source) targetLength() (n, round int, ok bool) {
	v, round, ok := s.targetNumber()
	if !ok || s.bytesLeft <= 0 {
		return 0, 0, false
	}
	n, ok = smallInt(v)
	if !ok || n < 0 || n > maxTargetLength {
		return 0, 0, false
	}
	odds := 2
	if round >= 4*certainRounds {
		odds += n / 1000
	}
	return n, round, round < certainRounds || s.oneIn(odds)
}

// targetCount returns a literal to use as a number of items. Every other round is left to the text of the items.
func (s *source) targetCount() (int, bool) {
	n, round, ok := s.targetLength()
	return n, ok && round%2 == 0
}

// These are the ways to mix a fragment into text.
const (
	mixWhole = iota
	mixPair
	mixStart
	mixEnd
	mixInside
	mixRepeated
	mixNearMiss
	mixSeveral
	mixWays
)

// chooseFragment returns the index of a fragment and a way to mix it in, or false if this text is to have none.
func (s *source) chooseFragment() (at, way int, ok bool) {
	count := len(s.literals.fragments)
	if count == 0 {
		return 0, 0, false
	}
	turn := s.index / targetEvery
	hasTarget := s.index%targetEvery == 3
	if hasTarget && turn/count < mixWays && (s.depth == 0 || s.oneIn(2)) {
		return turn % count, turn / count, true
	}
	if !hasTarget && !s.oneIn(3) {
		return 0, 0, false
	}
	at = s.below(count)
	if s.oneIn(12) || s.depth > 0 && s.oneIn(3) {
		return at, mixWhole, true
	}
	return at, min(s.between(mixPair, mixSeveral+2), mixSeveral), true // mixSeveral has three times the share.
}

// mix returns text with fragments in it, or false if this text is to have none.
func (s *source) mix(text string) (string, bool) {
	at, way, ok := s.chooseFragment()
	if !ok {
		return text, false
	}
	all := s.literals.fragments
	f := all[at]
	head, tail := s.cut(text)
	switch way {
	case mixWhole:
		return f, true
	case mixPair:
		if s.oneIn(3) {
			head, tail = "", text
		}
		inside, after := s.cut(tail)
		return head + f + inside + s.closing(at) + after, true
	case mixStart:
		return s.maybe(8, " ", "\n") + f + text, true
	case mixEnd:
		return text + f + s.maybe(8, " ", "\n"), true
	case mixInside:
		gap := s.maybe(2, " ", "\n")
		return head + gap + f + gap + tail, true
	case mixRepeated:
		return head + strings.Repeat(f+s.maybe(3, " ", "\n"), s.between(2, 5)) + tail, true
	case mixNearMiss:
		part, _ := s.cut(f)
		return head + s.of(part, swapCase(f)) + s.maybe(2, tail), true
	}
	for range s.between(2, 6) {
		head += pick(s, all)
		var next string
		next, tail = s.cut(tail)
		head += s.maybe(2, next)
	}
	return head + tail, true
}

// closing returns what is likely to close a fragment. That is its end tag, or mostly the reference's next literal.
func (s *source) closing(at int) string {
	all := s.literals.fragments
	if name, ok := strings.CutPrefix(all[at], "<"); ok && slices.Contains(all, "</"+name) {
		return "</" + name
	}
	next := all[(at+1)%len(all)]
	return s.of(next, next, all[at], pick(s, all))
}

// swapCase swaps the case of ASCII letters.
func swapCase(text string) string {
	b := []byte(text)
	for i, c := range b {
		if c|0x20 >= 'a' && c|0x20 <= 'z' {
			b[i] ^= 0x20
		}
	}
	return string(b)
}
