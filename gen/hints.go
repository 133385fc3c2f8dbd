package gen

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

const (
	maxAimedLength = 200_001 // the longest text or list made for a numeric literal
	sureRounds     = 2       // how many times each number is tried for certain
	aimEvery       = 4       // one case in so many aims at a number, and another at a fragment
)

// hints are the literals of the code under test. Chance alone would take too long to try each in each way, so cases
// take them in turn, by index.
type hints struct {
	fragments []string
	numbers   []wire.Value // each literal, and its two neighbours
}

func newHints(fragments []string, numbers []wire.Value) *hints {
	h := &hints{}
	for _, f := range fragments {
		if f != "" && !slices.Contains(h.fragments, f) {
			h.fragments = append(h.fragments, f)
		}
	}
	seen := map[wire.Value]bool{}
	add := func(near ...wire.Value) {
		for _, v := range near {
			if f, ok := v.(float64); !seen[v] && (!ok || finite(f)) {
				seen[v], h.numbers = true, append(h.numbers, v)
			}
		}
	}
	for _, v := range numbers {
		switch v := v.(type) {
		case wire.Int:
			n, one := bigOf(v), big.NewInt(1)
			add(v, intOf(new(big.Int).Add(n, one)), intOf(new(big.Int).Sub(n, one)))
		case float64:
			add(v, math.Nextafter(v, math.Inf(1)), math.Nextafter(v, math.Inf(-1)))
		}
	}
	return h
}

// aimedNumber returns the number that this case aims at, and how many cases did so before it.
func (s *source) aimedNumber() (v wire.Value, round int, ok bool) {
	all := s.hints.numbers
	if len(all) == 0 || s.index%aimEvery != 1 {
		return nil, 0, false
	}
	turn := s.index / aimEvery
	return all[turn%len(all)], turn / len(all), true
}

// hintedNumber returns a literal to use as a number, or nil.
func (s *source) hintedNumber() wire.Value {
	if v, round, ok := s.aimedNumber(); ok && (round == 0 || s.oneIn(2)) {
		return v
	}
	if len(s.hints.numbers) > 0 && s.oneIn(8) {
		return pick(s, s.hints.numbers)
	}
	return nil
}

// aimedLength returns a literal to use as a length. The longer it is, the rarer it gets after the first rounds.
func (s *source) aimedLength() (n, round int, ok bool) {
	v, round, ok := s.aimedNumber()
	if !ok || s.room <= 0 {
		return 0, 0, false
	}
	if n, ok = smallInt(v); !ok || n < 0 || n > maxAimedLength {
		return 0, 0, false
	}
	odds := 2
	if round >= 4*sureRounds {
		odds += n / 1000
	}
	return n, round, round < sureRounds || s.oneIn(odds)
}

// aimedCount is aimedLength for a container, which leaves every other round to the text inside it.
func (s *source) aimedCount() (int, bool) {
	n, round, ok := s.aimedLength()
	return n, ok && round%2 == 0
}

// The ways to mix a fragment into text.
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

// mix returns text with fragments in it, or false if this text is to have none.
func (s *source) mix(text string) (string, bool) {
	all := s.hints.fragments
	if len(all) == 0 {
		return text, false
	}
	turn := s.index / aimEvery
	at, way := turn%len(all), turn/len(all)
	if aimed := s.index%aimEvery == 3; !aimed || way >= mixWays || s.depth > 0 && s.oneIn(2) {
		if !aimed && !s.oneIn(3) {
			return text, false
		}
		if at, way = s.below(len(all)), s.between(mixPair, mixSeveral+2); s.oneIn(12) || s.depth > 0 && s.oneIn(3) {
			way = mixWhole
		}
	}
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
		return head + f + inside + s.partner(at) + after, true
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

// partner returns what is likely to close a fragment: its end tag, else mostly a neighbour in the source.
func (s *source) partner(at int) string {
	all := s.hints.fragments
	if name, ok := strings.CutPrefix(all[at], "<"); ok && slices.Contains(all, "</"+name) {
		return "</" + name
	}
	next := all[(at+1)%len(all)]
	return s.of(next, next, all[at], pick(s, all))
}

func swapCase(text string) string {
	b := []byte(text)
	for i, c := range b {
		if c|0x20 >= 'a' && c|0x20 <= 'z' {
			b[i] ^= 0x20
		}
	}
	return string(b)
}
