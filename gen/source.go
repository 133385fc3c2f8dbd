package gen

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"

	"pgregory.net/rapid"

	"taidiff/cases/wire"
)

const (
	caseRoom = 64 << 10 // once a case has drawn this many bytes, the rest of it is tiny
	maxLoops = 3        // after a schema has recurred this often, values are as small as it allows
	poolBits = 48       // how much of one draw is spent before the next
)

var word64 = rapid.Uint64()

// source is where one case gets its choices.
//
// rapid favours small values and early items, which suits its own shrinker but would repeat half of our cases. So its
// draws are stirred into a state that starts from the case's identity, and choices are cut evenly from that state.
type source struct {
	t           *rapid.T
	state, pool uint64
	spent       int

	index int // the case's number, for whatever must be covered evenly
	hints *hints
	room  int        // bytes left before values turn tiny
	depth int        // containers around the value being drawn
	loops int        // recursive references around it
	args  wire.Array // the positional arguments drawn so far
	world *world     // the conversation so far; nil in a function's case
}

func newSource(t *rapid.T, salt uint64, index int, h *hints) *source {
	return &source{t: t, state: salt, spent: poolBits, index: index, hints: h, room: caseRoom}
}

// example returns case i of a suite. Unlike rapid's Example it does not swallow a generator's panic.
func example[V any](suite string, seed uint64, i int, h *hints, draw func(*source) V) V {
	name := append(append(make([]byte, 0, 128), suite...), '/')
	name = append(strconv.AppendUint(name, seed, 10), '/')
	sum := sha256.Sum256(strconv.AppendInt(name, int64(i), 10))
	salt := binary.LittleEndian.Uint64(sum[:])
	var fault any
	v := rapid.Custom(func(t *rapid.T) V {
		defer func() { fault = recover() }()
		s := newSource(t, salt, i, h)
		s.pool, s.spent = s.bits(), 0 // rapid insists on a draw
		return draw(s)
	}).Example(int(salt >> 33))
	if fault != nil {
		panic(fmt.Sprintf("gen: case %d of %s, seed %d: %v", i, suite, seed, fault))
	}
	return v
}

// bits returns 64 even bits. The mixing is SplitMix64's.
func (s *source) bits() uint64 {
	s.state += word64.Draw(s.t, "bits")<<1 + 0x9E3779B97F4A7C15
	z := s.state
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// below returns one of 0 to n-1.
func (s *source) below(n int) int {
	need := bits.Len(uint(n))
	if s.spent += need; s.spent > poolBits {
		s.pool, s.spent = s.bits(), need
	}
	var choice uint64
	choice, s.pool = bits.Mul64(s.pool, uint64(n))
	return int(choice)
}

// between returns one of lo to hi.
func (s *source) between(lo, hi int) int { return lo + s.below(hi-lo+1) }

func (s *source) oneIn(n int) bool { return s.below(n) == 0 }

func pick[T any](s *source, items []T) T { return items[s.below(len(items))] }

func (s *source) of(items ...string) string { return pick(s, items) }

// maybe returns one of the items once in n times, and otherwise nothing.
func (s *source) maybe(n int, items ...string) string {
	if s.oneIn(n) {
		return pick(s, items)
	}
	return ""
}

func shuffle[T any](s *source, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// size returns a length for text, in bytes. The mean is about 130 at the top level.
func (s *source) size() int {
	if s.room <= 0 {
		return s.below(4)
	}
	n := s.below(1000)
	if s.depth > 0 && !s.oneIn(4*s.depth) {
		return s.below(20)
	}
	switch {
	case n < 15:
		return 0
	case n < 190:
		return s.between(1, 8)
	case n < 660:
		return s.between(9, 60)
	case n < 935:
		return s.between(61, 200)
	case n < 993:
		return s.between(201, 800)
	case n < 999:
		return s.between(801, 5000)
	}
	return s.between(5001, 60000)
}

// count returns a number of items for a container.
func (s *source) count(b bounds) int {
	if s.room <= 0 || s.loops >= maxLoops {
		return b.min
	}
	if n, ok := s.aimedCount(); ok && b.has(n) {
		s.room -= 16 * n
		return n
	}
	n := s.between(1, 4)
	switch class := s.below(100); {
	case class < 6:
		n = 0
	case class == 99 && s.depth == 0:
		n = s.between(20, 300)
	case class > 65 && s.depth == 0:
		n = s.between(5, 16)
	}
	if n += b.min; n > b.max {
		n = s.between(b.min, b.max)
	}
	s.room -= 16 * n
	return n
}

// nested draws a value that stands inside a container.
func (s *source) nested(draw func(*source) wire.Value) wire.Value {
	s.depth++
	v := draw(s)
	s.depth--
	return v
}
