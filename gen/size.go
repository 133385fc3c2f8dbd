package gen

import "math"

// itemBytes is what each item of a container costs of valueBytes, besides its text.
const itemBytes = 16

// bounds is an inclusive range of lengths.
type bounds struct{ min, max int }

var unbounded = bounds{0, math.MaxInt32}

func (b bounds) has(n int) bool { return n >= b.min && n <= b.max }

// textSize returns a length for text, in bytes. The mean is about 130, and far less inside a container.
func (s *source) textSize() int {
	if s.bytesLeft <= 0 {
		return s.below(4)
	}
	if s.depth > 0 && !s.oneIn(4*s.depth) {
		return s.below(20)
	}
	switch permille := s.below(1000); {
	case permille < 15:
		return 0
	case permille < 190:
		return s.between(1, 8)
	case permille < 660:
		return s.between(9, 60)
	case permille < 935:
		return s.between(61, 200)
	case permille < 993:
		return s.between(201, 800)
	case permille < 999:
		return s.between(801, 5000)
	}
	return s.between(5001, 60000)
}

// itemCount returns a number of items for a container.
func (s *source) itemCount(b bounds) int {
	if s.bytesLeft <= 0 || s.recursions >= maxRecursions {
		return b.min
	}
	n, ok := s.targetCount()
	if !ok || !b.has(n) {
		n = b.min + s.extraItems()
	}
	if n > b.max {
		n = s.between(b.min, b.max)
	}
	s.bytesLeft -= itemBytes * n
	return n
}

// extraItems returns how many items a container gets above its minimum. Only an outermost one gets many.
func (s *source) extraItems() int {
	switch percent := s.below(100); {
	case percent < 6:
		return 0
	case percent == 99 && s.depth == 0:
		return s.between(20, 300)
	case percent > 65 && s.depth == 0:
		return s.between(5, 16)
	}
	return s.between(1, 4)
}
