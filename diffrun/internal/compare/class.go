package compare

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Classes is a set of kinds of character. It says in what way two texts differ without holding either.
type Classes uint64

const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

const (
	lower Classes = 1 << (len(punctuation) + iota)
	upper
	digit
	space
	lineEnd
	control
	nonASCII
	combining
	astral
	surrogate
	replacement
)

// classNames is in the order of the bits. Each ASCII punctuation mark is a class of its own.
var classNames = append(strings.Split(punctuation, ""), "lower", "upper", "digit", "space", "line-end", "control",
	"non-ascii", "combining", "astral", "surrogate", "replacement")

// ClassesOf returns the classes of r. A special character is in the wider class too, so that a set that
// describes a simpler text is a subset.
func ClassesOf(r rune) Classes {
	var c Classes
	switch {
	case r >= 'a' && r <= 'z':
		return lower
	case r >= 'A' && r <= 'Z':
		return upper
	case r >= '0' && r <= '9':
		return digit
	case r > ' ' && r < 0x7F:
		return 1 << strings.IndexRune(punctuation, r)
	case r == '\n' || r == '\r':
		c = space | lineEnd
	case unicode.IsSpace(r):
		c = space
	case unicode.IsControl(r):
		c = control
	case utf16.IsSurrogate(r):
		c = surrogate
	case r == utf8.RuneError:
		c = replacement
	case r > 0xFFFF:
		c = astral
	case unicode.IsMark(r):
		c = combining
	}
	if r >= utf8.RuneSelf {
		c |= nonASCII
	}
	return c
}

// Within reports whether every class of c is in other.
func (c Classes) Within(other Classes) bool { return c&^other == 0 }

// Names returns the classes as words, and punctuation as itself.
func (c Classes) Names() []string {
	names := []string{}
	for i, name := range classNames {
		if c&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// AnyClass is the name of all the classes together.
const AnyClass = "any"

// ClassesNamed undoes Names, and knows AnyClass. It ignores any other word.
func ClassesNamed(names []string) Classes {
	var c Classes
	for _, name := range names {
		if name == AnyClass {
			return ^Classes(0)
		}
		if i := slices.Index(classNames, name); i >= 0 {
			c |= 1 << i
		}
	}
	return c
}
