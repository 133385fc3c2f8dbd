// Package fnmatch is Python's fnmatch.fnmatchcase, over the strings of package py.
//
// # Example
//
//	fmt.Println(fnmatch.MatchCase("src/a.py", "*.py"), fnmatch.MatchCase("b", "[!a]"))
//	// Output:
//	// true true
package fnmatch

import (
	"slices"

	"taidiff/port/py"
)

// MatchCase is fnmatch.fnmatchcase(name, pattern). Wildcards also match "/" and a leading dot, a
// backslash escapes nothing, and no pattern is malformed.
func MatchCase(name, pattern string) bool {
	text, pieces := codePoints(name), compile(codePoints(pattern))
	head, tail := pieces[0], pieces[len(pieces)-1]
	if len(pieces) == 1 {
		return len(text) == len(head) && head.starts(text)
	}
	if len(text) < len(head)+len(tail) || !head.starts(text) || !tail.starts(text[len(text)-len(tail):]) {
		return false
	}
	// Between stars the earliest place is always the best, so there is no need to go back.
	text = text[len(head) : len(text)-len(tail)]
	for _, middle := range pieces[1 : len(pieces)-1] {
		for !middle.starts(text) {
			if len(text) == 0 {
				return false
			}
			text = text[1:]
		}
		text = text[len(middle):]
	}
	return true
}

func codePoints(s string) []rune {
	points := make([]rune, 0, len(s))
	for _, r := range py.Runes(s) {
		points = append(points, r)
	}
	return points
}

// A piece is a stretch of a pattern with no star. Each of its classes matches one code point.
type piece []class

type class struct {
	negated bool
	members []member
}

type member struct {
	first, last rune
	isRange     bool
}

func only(r rune) member { return member{first: r, last: r} }

func (p piece) starts(text []rune) bool {
	if len(text) < len(p) {
		return false
	}
	for i, c := range p {
		if slices.ContainsFunc(c.members, func(m member) bool { return m.first <= text[i] && text[i] <= m.last }) == c.negated {
			return false
		}
	}
	return true
}

// compile cuts a pattern at its stars.
func compile(pattern []rune) []piece {
	var pieces []piece
	var current piece
	for len(pattern) > 0 {
		size := max(1, bracketSize(pattern))
		switch {
		case size > 1:
			current = append(current, parseClass(pattern[1:size-1]))
		case pattern[0] == '*':
			pieces, current = append(pieces, current), nil
		case pattern[0] == '?':
			current = append(current, class{negated: true})
		default:
			current = append(current, class{members: []member{only(pattern[0])}})
		}
		pattern = pattern[size:]
	}
	return append(pieces, current)
}

// bracketSize is the length of the bracket expression that starts pattern, or 0 if none does.
func bracketSize(pattern []rune) int {
	if pattern[0] != '[' || len(pattern) < len("[a]") {
		return 0
	}
	skip := len("[a") // the first member may be "]"
	if pattern[1] == '!' {
		skip++
	}
	end := slices.Index(pattern[skip:], ']')
	if end < 0 {
		return 0
	}
	return skip + end + 1
}

func parseClass(body []rune) class {
	c := class{negated: body[0] == '!'}
	if c.negated {
		body = body[1:]
	}
	for len(body) > 0 {
		m, size := only(body[0]), 1
		if len(body) >= len("a-z") && body[1] == '-' {
			m, size = member{first: body[0], last: body[2], isRange: true}, len("a-z")
		}
		if m.first <= m.last {
			c.members = append(c.members, m)
		}
		body = body[size:]
	}
	// Python drops backward ranges from the text before it looks for "!", so "[z-a!x]" is "[!x]".
	if !c.negated && len(c.members) > 0 && c.members[0].first == '!' {
		mark := c.members[0]
		c = class{negated: true, members: c.members[1:]}
		if mark.isRange {
			c.members = append(c.members, only('-'), only(mark.last))
		}
	}
	return c
}
