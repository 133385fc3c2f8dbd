package gen

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"taidiff/cases/wire"
)

const (
	valueBytes    = 64 << 10 // After a value has this many bytes, its remaining parts are tiny.
	maxRecursions = 3        // After a schema has recurred this often, values are as small as it allows.
	checkIndexes  = 1 << 12  // Under rapid.Check, a case's index is drawn from this many.

	extraBits     = 5  // A choice may draw so many more bits than it needs, which makes it even within about 3%.
	maxDrawnItems = 16 // In a run, the items of a longer container are drawn in bulk.

	maxDrawnChars = 64   // Under rapid.Check, a longer string of random characters is drawn in bulk.
	maxCheckText  = 3000 // Under rapid.Check, no text aims at more bytes, since it would take too long to shrink.
	maxFlatText   = 24   // Under rapid.Check, a text of more bytes is made of shorter texts.
	meanSliceLen  = 5    // This is the mean length of a rapid.SliceOf.
)

var (
	rapidBit  = rapid.Bool()
	rapidSeed = rapid.Uint64()
)

// source makes the random choices of one case.
//
// Choices are built from rapid.Bool, the only even generator that rapid has. Its IntRange favours small numbers so
// much that nearly half of the cases would be repeats. Bits that are all zero make the simplest choice, which is the
// direction in which rapid shrinks.
//
// A text or a long list takes hundreds of choices, and rapid is too slow for those in a run. There they are made
// "in bulk": by math/rand/v2, from a seed of the case. Under rapid.Check they come from rapid too, so that it can
// shrink them.
type source struct {
	t          *rapid.T
	shrinkable bool // The case is drawn for rapid.Check, and not for a run.
	bulk       *rand.Rand
	inBulk     bool // Choices now come from bulk.

	index      int // Cases take the literals, tools and scenes in turn, by this number.
	literals   *literals
	bytesLeft  int          // This counts down from valueBytes.
	depth      int          // So many containers enclose the value being drawn.
	recursions int          // So many recursive references enclose it.
	args       wire.Array   // These positional arguments have been drawn so far.
	state      *scriptState // It is nil in a function's case.
}

// newSource returns the source of one case. The bulk seed is a draw, joined with salt because draws often repeat.
func newSource(t *rapid.T, salt uint64, l *literals) *source {
	bulk := rand.New(rand.NewPCG(salt, rapidSeed.Draw(t, "bulk seed")))
	return &source{t: t, bulk: bulk, literals: l, bytesLeft: valueBytes}
}

// drawCase returns case i of a suite in a run.
func drawCase[V any](suite string, seed uint64, i int, l *literals, draw func(*source) V) V {
	name := suite + "/" + strconv.FormatUint(seed, 10) + "/" + strconv.Itoa(i)
	hash := sha256.Sum256([]byte(name))
	var fault any
	generator := rapid.Custom(func(t *rapid.T) V {
		defer func() { fault = recover() }() // Example would hide a panic and try again.
		s := newSource(t, binary.LittleEndian.Uint64(hash[8:]), l)
		s.index = i
		return draw(s)
	})
	v := generator.Example(int(binary.LittleEndian.Uint64(hash[:])))
	if fault != nil {
		panic(fmt.Sprintf("gen: case %d of %s, seed %d: %v", i, suite, seed, fault))
	}
	return v
}

// shrinkableGenerator returns a generator of cases for rapid.Check.
func shrinkableGenerator[V any](l *literals, draw func(*source) V) *rapid.Generator[V] {
	return rapid.Custom(func(t *rapid.T) V {
		s := newSource(t, 0, l)
		s.shrinkable = true
		s.index = s.below(checkIndexes)
		return draw(s)
	})
}

// bits returns a number of n random bits.
func (s *source) bits(n int) uint64 {
	if s.inBulk {
		return s.bulk.Uint64() >> (64 - n)
	}
	var number uint64
	for range n {
		number <<= 1
		if rapidBit.Draw(s.t, "bit") {
			number |= 1
		}
	}
	return number
}

// below returns one of 0 to n-1, evenly. It reads bits as a fraction, which it multiplies by n.
func (s *source) below(n int) int {
	if s.inBulk {
		return s.bulk.IntN(n)
	}
	width := bits.Len(uint(n - 1))
	fraction := s.bits(width)
	if n == 1<<width {
		return int(fraction)
	}
	for range extraBits {
		// A run stops when no further bit can change the result. Shrinking needs the same number of draws each time.
		lowest, highest := fraction*uint64(n)>>width, ((fraction+1)*uint64(n)-1)>>width
		if lowest == highest && !s.shrinkable {
			break
		}
		fraction = fraction<<1 | s.bits(1)
		width++
	}
	return int(fraction * uint64(n) >> width)
}

// between returns one of lo to hi.
func (s *source) between(lo, hi int) int { return lo + s.below(hi-lo+1) }

// oneIn returns true once in n times. It shrinks to false.
func (s *source) oneIn(n int) bool {
	if s.inBulk || s.shrinkable {
		return s.below(n) == n-1
	}
	// A random fraction is compared with 1/n, digit by binary digit. That takes two draws on average.
	for rest := 1; ; rest %= n {
		rest *= 2
		digit := uint64(rest / n)
		if drawn := s.bits(1); drawn != digit {
			return drawn < digit
		}
	}
}

func pick[T any](s *source, items []T) T { return items[s.below(len(items))] }

// of returns one of the items.
func (s *source) of(items ...string) string { return pick(s, items) }

// maybe returns one of the items once in n times, and otherwise the empty string.
func (s *source) maybe(n int, items ...string) string {
	if s.oneIn(n) {
		return pick(s, items)
	}
	return ""
}

func shuffle[T any](s *source, items []T) {
	for i := range items {
		j := s.between(i, len(items)-1)
		items[i], items[j] = items[j], items[i]
	}
}

// text returns what draw does. In a run, the choices of draw are made in bulk.
func (s *source) text(draw func(*source) string) string {
	outer := s.inBulk
	s.inBulk = outer || !s.shrinkable
	text := draw(s)
	s.inBulk = outer
	return text
}

// chars returns n characters of an ASCII alphabet.
func (s *source) chars(alphabet string, n int) string {
	outer := s.inBulk
	s.inBulk = outer || !s.shrinkable || n > maxDrawnChars
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[s.below(len(alphabet))]
	}
	s.inBulk = outer
	return string(b)
}

// fill joins pieces until they have size bytes. Under rapid.Check the size is only a rough mean, and the pieces stand
// in nested slices, so that rapid can remove many at once.
func (s *source) fill(size int, piece func(*source) string) string {
	if !s.shrinkable {
		return s.fillAtLeast(size, piece)
	}
	size = min(size, maxCheckText)
	var b strings.Builder
	s.removable(bounds{0, size}, func() {
		if size > maxFlatText {
			b.WriteString(s.fill(size/meanSliceLen, piece))
		} else {
			b.WriteString(piece(s))
		}
	})
	return b.String()
}

// fillAtLeast joins pieces until they have size bytes, also under rapid.Check.
func (s *source) fillAtLeast(size int, piece func(*source) string) string {
	return s.text(func(s *source) string {
		var b strings.Builder
		b.Grow(size + 16)
		for b.Len() < size {
			b.WriteString(piece(s))
		}
		return b.String()
	})
}

// repeat calls drawItem once for each item of a container, whose length it draws within b.
func (s *source) repeat(b bounds, drawItem func()) {
	n := s.itemCount(b)
	if s.shrinkable {
		s.removable(bounds{b.min, min(b.max, 2*n)}, drawItem)
		return
	}
	outer := s.inBulk
	s.inBulk = outer || n > maxDrawnItems
	for range n {
		drawItem()
	}
	s.inBulk = outer
}

// removable calls drawItem for each element of a rapid.SliceOfN, so that rapid can remove any one of the calls.
func (s *source) removable(b bounds, drawItem func()) {
	outer := s.t
	item := rapid.Custom(func(t *rapid.T) bool {
		s.t = t
		unused := rapidBit.Draw(t, "item") // Custom demands a draw, and a constant item makes none.
		drawItem()
		return unused
	})
	rapid.SliceOfN(item, b.min, b.max).Draw(outer, "items")
	s.t = outer
}

// nested draws a value that stands inside a container.
func (s *source) nested(of spec) wire.Value {
	s.depth++
	v := of.draw(s)
	s.depth--
	return v
}
