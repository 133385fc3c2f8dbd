package re

import "math"

// unbounded is the max of a repeat with no end, and the width of what has none.
const unbounded = math.MaxInt

type nodeKind uint8

const (
	charNode        nodeKind = iota // one code point of set
	anchorNode                      // anchor holds here
	sequenceNode                    // each of parts in turn
	choiceNode                      // the first of parts that leads to a match
	captureNode                     // parts[0], as group
	repeatNode                      // parts[0], min to max times
	atomicNode                      // parts[0], with no way back into it
	lookNode                        // parts[0] matches here, or does not
	referenceNode                   // the text of group again
	conditionalNode                 // parts[0] if group has matched, else parts[1]
)

type anchor uint8

const (
	textStart anchor = iota
	textEnd
	lastLineEnd // at the end, or before a newline that ends the text
	lineStart
	lineEnd
	wordEdge
	noWordEdge
)

// node is a part of a parsed pattern.
type node struct {
	kind     nodeKind
	parts    []*node
	set      *charSet
	anchor   anchor
	flags    Flag // those in force, for an anchor or a reference
	group    int
	min, max int
	lazy     bool
	behind   bool
	negated  bool
	width    width
}

// width bounds the length of what a node matches, in code points.
type width struct{ min, max int }

func (w width) plus(other width) width {
	return width{addCapped(w.min, other.min), addCapped(w.max, other.max)}
}

func addCapped(a, b int) int { return min(a, unbounded-b) + b }

func multiplyCapped(a, b int) int {
	if a != 0 && b > unbounded/a {
		return unbounded
	}
	return a * b
}

func newChar(set *charSet) *node { return &node{kind: charNode, set: set, width: width{1, 1}} }

func newSequence(parts []*node) *node {
	n := &node{kind: sequenceNode, parts: parts}
	for _, part := range parts {
		n.width = n.width.plus(part.width)
	}
	return n
}

// newEither makes a node that matches one of its parts.
func newEither(kind nodeKind, parts ...*node) *node {
	n := &node{kind: kind, parts: parts, width: parts[0].width}
	for _, part := range parts[1:] {
		n.width = width{min(n.width.min, part.width.min), max(n.width.max, part.width.max)}
	}
	return n
}

func newRepeat(body *node, least, most int, lazy bool) *node {
	return &node{
		kind: repeatNode, parts: []*node{body}, min: least, max: most, lazy: lazy,
		width: width{multiplyCapped(body.width.min, least), multiplyCapped(body.width.max, most)},
	}
}

// unwrapped looks through sequences of one part.
func (n *node) unwrapped() *node {
	for n.kind == sequenceNode && len(n.parts) == 1 {
		n = n.parts[0]
	}
	return n
}
