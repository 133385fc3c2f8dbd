package re

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"taidiff/port/py"
	"taidiff/port/py/internal/ucd"
)

// member is a range of code points, or the class with that letter, such as 'w' for \w.
type member struct {
	ucd.Span
	class byte
}

func single(r rune) member { return member{Span: ucd.Span{First: r, Last: r}} }

// charSet is what one code point of the text may be.
type charSet struct {
	ascii     [2]uint64 // a bit for each answer below 128
	spans     ucd.Set
	classes   []byte
	asciiOnly bool // whether the classes know only ASCII
	negated   bool
}

var (
	anyChar       = newSet(nil, true, 0)
	anyButNewline = newSet([]member{single('\n')}, true, 0)
)

func newSet(members []member, negated bool, flags Flag) *charSet {
	set := &charSet{negated: negated, asciiOnly: flags&ASCII != 0}
	var spans []ucd.Span
	for _, m := range members {
		switch {
		case m.class != 0 && !slices.Contains(set.classes, m.class):
			set.classes = append(set.classes, m.class)
		case m.class == 0 && flags&IgnoreCase != 0:
			spans = appendOtherCases(append(spans, m.Span), m.Span, set.asciiOnly)
		case m.class == 0:
			spans = append(spans, m.Span)
		}
	}
	set.spans = merged(spans)
	set.fillASCII()
	return set
}

func (s *charSet) fillASCII() {
	for _, span := range s.spans {
		for r := span.First; r <= span.Last && r < utf8.RuneSelf; r++ {
			s.ascii[r/64] |= 1 << (r % 64)
		}
	}
	for _, class := range s.classes {
		for r := range rune(utf8.RuneSelf) {
			if inClass(class, r, s.asciiOnly) {
				s.ascii[r/64] |= 1 << (r % 64)
			}
		}
	}
	if s.negated {
		s.ascii = [2]uint64{^s.ascii[0], ^s.ascii[1]}
	}
}

func merged(spans []ucd.Span) ucd.Set {
	slices.SortFunc(spans, func(a, b ucd.Span) int { return cmp.Compare(a.First, b.First) })
	set := spans[:0]
	for _, span := range spans {
		if last := len(set) - 1; last >= 0 && span.First <= set[last].Last+1 {
			set[last].Last = max(set[last].Last, span.Last)
		} else {
			set = append(set, span)
		}
	}
	return set
}

// width is the length in bytes of the code point that text starts with, or 0 if that is not in the set.
func (s *charSet) width(text string) int {
	if text == "" {
		return 0
	}
	if c := text[0]; c < utf8.RuneSelf {
		return int(s.ascii[c/64] >> (c % 64) & 1)
	}
	r, size := py.DecodeRune(text)
	found := s.spans.Has(r)
	for _, class := range s.classes {
		found = found || inClass(class, r, s.asciiOnly)
	}
	if found == s.negated {
		return 0
	}
	return size
}

func inClass(class byte, r rune, asciiOnly bool) bool {
	const smallLetterBit = 0x20
	var found bool
	switch small := class | smallLetterBit; {
	case asciiOnly && r >= utf8.RuneSelf:
	case small == 'd':
		found = py.IsDecimal(r)
	case small == 'w':
		found = py.IsWord(r)
	case asciiOnly:
		found = r == ' ' || '\t' <= r && r <= '\r'
	default:
		found = py.IsSpace(r)
	}
	return found == (class&smallLetterBit != 0)
}
