package gen

import (
	"slices"
	"strings"

	"taidiff/cases/wire"
)

// The specs here draw a value that fits an earlier argument. They allow any value of their type, since the shrinker
// changes one argument at a time.

// arg returns an earlier argument, or nil in a probe, which has none.
func (s *source) arg(i int) wire.Value {
	if i < len(s.args) {
		return s.args[i]
	}
	return nil
}

// stringIn returns a value if it is a string, else one of the strings or keys in it, else nothing.
func (s *source) stringIn(v wire.Value) string {
	switch v := v.(type) {
	case string:
		return v
	case wire.Array:
		if len(v) > 0 {
			return s.stringIn(pick(s, v))
		}
	case wire.Object:
		if kind, inner := wire.Tag(v); kind != "" {
			return s.stringIn(inner)
		}
		if len(v) > 0 {
			m := pick(s, v)
			return s.of(m.Key, s.stringIn(m.Value))
		}
	}
	return ""
}

// pieceOf returns a part of text, mostly a short one, and often at one of its ends.
func (s *source) pieceOf(text string) string {
	runes := wire.Runes(text)
	if len(runes) == 0 || s.oneIn(12) {
		return text
	}
	n := s.between(1, min(len(runes), pick(s, []int{1, 2, 4, 30})))
	last := len(runes) - n
	start := pick(s, []int{0, last, s.below(last + 1), s.below(last + 1)})
	return wire.String(runes[start : start+n])
}

// pieceOfSpec mostly gives a piece of an earlier argument.
type pieceOfSpec struct {
	arg    int
	length bounds
	bytes  bool // The argument is bytes, and so is the piece.
}

func (p pieceOfSpec) draw(s *source) wire.Value {
	piece := s.pieceOf(s.stringIn(s.arg(p.arg)))
	switch s.below(16) {
	case 14:
		piece = ""
	case 15:
		piece = s.of(plainPiece(s), swapCase(piece), piece+plainPiece(s))
	}
	piece = s.fit(piece, p.length)
	if p.bytes {
		return wire.Tagged("bytes", piece)
	}
	return piece
}

func (p pieceOfSpec) allows(v wire.Value) bool {
	if p.bytes {
		return bytesSpec{p.length}.allows(v)
	}
	return textSpec{anyText, p.length}.allows(v)
}

// globOfSpec gives wildcard patterns that mostly match an earlier argument.
type globOfSpec struct{ arg int }

func (g globOfSpec) draw(s *source) wire.Value {
	name := s.stringIn(s.arg(g.arg))
	return s.text(func(s *source) string { return s.globFor(name) })
}

func (globOfSpec) allows(v wire.Value) bool { return isString(v) }

// globFor returns a pattern that mostly matches name. It has few stars, since matchers may backtrack on each.
func (s *source) globFor(name string) string {
	var b strings.Builder
	runes := wire.Runes(name)
	stars := 0
	for i := 0; i < len(runes); i++ {
		char := wire.String(runes[i : i+1])
		switch way := s.below(24); {
		case b.Len() > 60:
			return b.String() + "*"
		case way < 3 && stars < 4:
			b.WriteString(s.of("*", "*", "**"))
			stars++
			i += s.below(len(runes)-i+1) - 1 // The star stands for any number of the next characters.
		case way == 3:
			b.WriteByte('?')
		case way == 4 || strings.Contains("*?[", char):
			b.WriteString("[" + char + s.maybe(2, "a-c", "-", "xyz", "-\U0010ffff") + "]")
		case way == 5:
			b.WriteString(s.of("[!#]", "[!0-9]", "[ -~]"))
		default:
			b.WriteString(char)
		}
	}
	if s.oneIn(4) {
		return s.damage(b.String(), slices.Concat(globSets, globMarks))
	}
	return b.String()
}

// sizeOf is Python's len, or 0.
func sizeOf(v wire.Value) int {
	switch v := v.(type) {
	case string:
		return length(v)
	case wire.Array:
		return len(v)
	case wire.Object:
		if kind, inner := wire.Tag(v); kind != "" {
			return sizeOf(inner)
		}
		return len(v)
	}
	return 0
}

// indexInto returns an index of either sign, mostly inside a sequence of this size or near its ends.
func (s *source) indexInto(size int) wire.Value {
	n := s.below(size + 1)
	switch s.below(12) {
	case 0:
		return intSpec{}.draw(s)
	case 1, 2, 3:
		n = size + s.between(-2, 2)
	case 4:
		n = s.below(3)
	}
	if s.oneIn(4) {
		n = -n
	}
	return wire.IntOf(n)
}

// indexOfSpec gives integers of a range that mostly suit an earlier argument as indexes.
type indexOfSpec struct {
	arg  int
	ints intSpec
}

func (i indexOfSpec) draw(s *source) wire.Value {
	for range 4 {
		if v := s.indexInto(sizeOf(s.arg(i.arg))); i.allows(v) {
			return v
		}
	}
	return i.ints.draw(s)
}

func (i indexOfSpec) allows(v wire.Value) bool { return i.ints.allows(v) }
