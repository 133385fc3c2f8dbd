package re

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"taidiff/port/py/internal/ucd"
)

// lastClassMember ends the planes of Unicode that hold letters, digits or spaces.
const lastClassMember = 0x3FFFF

// Outline spells a pattern for package regexp, with \w, \d and \s written out. The result matches every text that the
// pattern does. If exact is false it matches more, as it leaves out what regexp lacks, such as look-around.
// Group n is named "gn", and a reference to it becomes a group "rn" that matches anything.
func Outline(pattern string, flags Flag) (outline string, exact bool, err error) {
	tree, _, err := parse(pattern, flags)
	if err != nil {
		return "", false, err
	}
	var o outliner
	o.write(tree)
	return o.String(), !o.loose, nil
}

type outliner struct {
	strings.Builder
	loose bool
}

func (o *outliner) write(n *node) {
	switch n.kind {
	case charNode:
		o.writeSet(n.set)
	case sequenceNode:
		for _, part := range n.parts {
			o.write(part)
		}
	case choiceNode:
		o.writeGroup("(?:", n.parts)
	case captureNode:
		o.writeGroup(fmt.Sprintf("(?P<g%d>", n.group), n.parts)
	case repeatNode:
		o.writeGroup("(?:", n.parts)
		if n.max == unbounded {
			fmt.Fprintf(o, "{%d,}", n.min)
		} else {
			fmt.Fprintf(o, "{%d,%d}", n.min, n.max)
		}
	case atomicNode, conditionalNode:
		o.loose = true
		o.writeGroup("(?:", n.parts)
	case referenceNode:
		o.loose = true
		fmt.Fprintf(o, "(?P<r%d>(?s:.*))", n.group)
	case anchorNode, lookNode:
		o.loose = true
	}
}

func (o *outliner) writeGroup(opening string, choices []*node) {
	o.WriteString(opening)
	for i, choice := range choices {
		if i > 0 {
			o.WriteByte('|')
		}
		o.write(choice)
	}
	o.WriteByte(')')
}

func (o *outliner) writeSet(set *charSet) {
	spans := append([]ucd.Span(nil), set.spans...)
	for _, class := range set.classes {
		spans = append(spans, classSpans(class, set.asciiOnly)...)
	}
	spans = merged(spans)
	if set.negated {
		spans = complement(spans)
	}
	if len(spans) == 0 {
		o.WriteString(`[^\x00-\x{10FFFF}]`)
		return
	}
	o.WriteByte('[')
	for _, span := range spans {
		fmt.Fprintf(o, `\x{%X}-\x{%X}`, span.First, span.Last)
	}
	o.WriteByte(']')
}

// unicodeClasses holds the members of \d, \s and \w, in the Python that is chosen when each is first needed.
var unicodeClasses = map[byte]func() ucd.Set{
	'd': sync.OnceValue(func() ucd.Set { return members('d', false, lastClassMember) }),
	's': sync.OnceValue(func() ucd.Set { return members('s', false, lastClassMember) }),
	'w': sync.OnceValue(func() ucd.Set { return members('w', false, lastClassMember) }),
}

func classSpans(class byte, asciiOnly bool) ucd.Set {
	switch {
	case class < 'a':
		return complement(classSpans(class+'a'-'A', asciiOnly))
	case asciiOnly:
		return members(class, true, utf8.RuneSelf)
	}
	return unicodeClasses[class]()
}

func members(class byte, asciiOnly bool, last rune) ucd.Set {
	var spans []ucd.Span
	for r := range last + 1 {
		switch end := len(spans) - 1; {
		case !inClass(class, r, asciiOnly):
		case end >= 0 && spans[end].Last == r-1:
			spans[end].Last = r
		default:
			spans = append(spans, ucd.Span{First: r, Last: r})
		}
	}
	return spans
}

func complement(set ucd.Set) (rest ucd.Set) {
	var next rune
	for _, span := range set {
		if span.First > next {
			rest = append(rest, ucd.Span{First: next, Last: span.First - 1})
		}
		next = span.Last + 1
	}
	if next <= utf8.MaxRune {
		rest = append(rest, ucd.Span{First: next, Last: utf8.MaxRune})
	}
	return rest
}
