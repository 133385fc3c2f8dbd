package re

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

type parser struct {
	scanner
	flags      Flag     // those in force here
	names      []string // by group number
	numbers    map[string]int
	groups     []*node // by number, nil while a group is open
	depth      int     // of parentheses
	behindFrom int     // inside a look-behind, the number of its first group; else 0
	conditions []condition
}

// condition is the use of a group's number in (?(1)...). The group may come later in the pattern.
type condition struct{ group, offset int }

// parse returns the pattern's tree, and the name of each group from 0 on.
func parse(pattern string, flags Flag) (tree *node, names []string, err error) {
	defer catch(&err)
	p := parser{
		scanner: scanner{source: pattern}, flags: flags,
		names: []string{""}, numbers: map[string]int{}, groups: []*node{nil},
	}
	p.seek(0)
	tree = p.alternatives()
	switch {
	case p.flags&localeFlag != 0:
		return nil, nil, py.Errorf("ValueError", "cannot use LOCALE flag with a str pattern")
	case p.flags&ASCII != 0 && p.flags&unicodeFlag != 0:
		return nil, nil, py.Errorf("ValueError", "ASCII and UNICODE flags are incompatible")
	case p.peek() != "":
		p.fail(p.at, "unbalanced parenthesis")
	}
	for _, used := range p.conditions {
		if used.group >= len(p.groups) {
			p.fail(used.offset, "invalid group reference %d", used.group)
		}
	}
	return tree, p.names, nil
}

func (p *parser) alternatives() *node {
	parts := []*node{p.sequence(p.depth == 0)}
	for p.accept("|") {
		parts = append(parts, p.sequence(false))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return newEither(choiceNode, parts...)
}

// sequence reads up to "|", ")" or the end. Global flags may stand only at the start of the one that leads.
func (p *parser) sequence(leads bool) *node {
	var parts []*node
	repeated := false // whether the last part has a quantifier
	for p.peek() != "" && !isOneOf(p.peek(), "|)") {
		start := p.at
		token := p.next()
		if p.flags&Verbose != 0 && p.skipLayout(token) {
			continue
		}
		if least, most, ok := p.quantifier(token); ok {
			last := len(parts) - 1
			if last < 0 || parts[last].kind == anchorNode {
				p.fail(start, "nothing to repeat")
			}
			if repeated {
				p.fail(start, "multiple repeat")
			}
			parts[last], repeated = p.repeat(parts[last], least, most), true
		} else if part := p.atom(token, leads && len(parts) == 0); part != nil {
			parts, repeated = append(parts, part), false
		}
	}
	return newSequence(parts)
}

// skipLayout passes over white space or a comment that starts with token.
func (p *parser) skipLayout(token string) bool {
	if token != "#" {
		return isOneOf(token, verboseSpace)
	}
	for token != "" && token != "\n" {
		token = p.next()
	}
	return true
}

// quantifier reads one that starts with token. A "{" that starts none is a plain character.
func (p *parser) quantifier(token string) (least, most int, ok bool) {
	switch token {
	case "?":
		return 0, 1, true
	case "*":
		return 0, unbounded, true
	case "+":
		return 1, unbounded, true
	}
	if token != "{" || p.peek() == "}" {
		return 0, 0, false
	}
	start := p.at
	low := p.run(digits, unbounded)
	high := low
	if p.accept(",") {
		high = p.run(digits, unbounded)
	}
	if !p.accept("}") {
		p.seek(start)
		return 0, 0, false
	}
	least, most = repeatCount(low, 0), repeatCount(high, unbounded)
	if most < least {
		p.fail(start, "min repeat greater than max repeat")
	}
	return least, most, true
}

func repeatCount(text string, omitted int) int {
	if text == "" {
		return omitted
	}
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil || n == math.MaxUint32 {
		panic(py.Errorf("OverflowError", "the repetition number is too large"))
	}
	return int(n)
}

// repeat reads what may follow a quantifier. In Python, a possessive repeat does not go back into an earlier round
// even to reach its minimum.
func (p *parser) repeat(body *node, least, most int) *node {
	if p.accept("+") {
		if body.unwrapped().kind != charNode {
			body = newEither(atomicNode, body)
		}
		return newEither(atomicNode, newRepeat(body, least, most, false))
	}
	return newRepeat(body, least, most, p.accept("?"))
}

// atom reads the part that starts with token. It returns nil for a comment or global flags.
func (p *parser) atom(token string, first bool) *node {
	switch {
	case token == "(":
		return p.group(first)
	case token == "[":
		return newChar(p.set())
	case token == "." && p.flags&DotAll != 0:
		return newChar(anyChar)
	case token == ".":
		return newChar(anyButNewline)
	case token == "^" && p.flags&Multiline != 0:
		return p.newAnchor(lineStart)
	case token == "$" && p.flags&Multiline != 0:
		return p.newAnchor(lineEnd)
	case token == "^", token == `\A`:
		return p.newAnchor(textStart)
	case token == "$":
		return p.newAnchor(lastLineEnd)
	case token == `\Z`, token == `\z` && cpython.RegexKnowsSmallZ.Made():
		return p.newAnchor(textEnd)
	case token == `\b`:
		return p.newAnchor(wordEdge)
	case token == `\B`:
		return p.newAnchor(noWordEdge)
	case token[0] == '\\' && isOneOf(token[1:], digits):
		return p.numberedEscape(token)
	}
	return p.newMember(p.member(token))
}

func (p *parser) newAnchor(a anchor) *node { return &node{kind: anchorNode, anchor: a, flags: p.flags} }

func (p *parser) newMember(m member) *node { return newChar(newSet([]member{m}, false, p.flags)) }

func (p *parser) numberedEscape(token string) *node {
	start := p.at - len(token)
	char, group := p.numericEscape(token)
	if group == 0 {
		return p.newMember(single(char))
	}
	if group >= len(p.groups) {
		p.fail(start+1, "invalid group reference %d", group)
	}
	return p.reference(group, start)
}

func (p *parser) reference(group, offset int) *node {
	if p.groups[group] == nil {
		p.fail(offset, "cannot refer to an open group")
	}
	p.checkBehind(group)
	return &node{kind: referenceNode, group: group, flags: p.flags, width: p.groups[group].width}
}

// checkBehind refuses a look-behind's use of a group that does not end before it.
func (p *parser) checkBehind(group int) {
	switch {
	case p.behindFrom == 0:
	case group >= len(p.groups) || p.groups[group] == nil:
		p.fail(p.at, "cannot refer to an open group")
	case group >= p.behindFrom:
		p.fail(p.at, "cannot refer to group defined in the same lookbehind subpattern")
	}
}

// set reads from just after "[".
func (p *parser) set() *charSet {
	start := p.at - 1
	negated := p.accept("^")
	var members []member
	next := func() string {
		if p.peek() == "" {
			p.fail(start, "unterminated character set")
		}
		return p.next()
	}
	for {
		token := next()
		if token == "]" && len(members) > 0 {
			return newSet(members, negated, p.flags)
		}
		low := p.member(token)
		if !p.accept("-") {
			members = append(members, low)
			continue
		}
		highToken := next()
		if highToken == "]" {
			return newSet(append(members, low, single('-')), negated, p.flags)
		}
		high := p.member(highToken)
		if low.class != 0 || high.class != 0 || high.First < low.First {
			p.failRange(token + "-" + highToken)
		}
		low.Last = high.Last
		members = append(members, low)
	}
}

// failRange blames the place that Python does, which shows only the first token of each end and counts back by those.
func (p *parser) failRange(shown string) {
	read := p.source[:p.at]
	p.fail(len(py.Slice(read, 0, -py.Len(shown))), "bad character range %s", shown)
}

var hexLengths = map[string]int{`\x`: 2, `\u`: 4, `\U`: 8}

// member reads a character or a class that starts with token, as it stands in a set.
func (p *parser) member(token string) member {
	escaped, isEscape := strings.CutPrefix(token, `\`)
	start := p.at - len(token)
	switch {
	case !isEscape:
	case isOneOf(escaped, "dDsSwW"):
		return member{class: escaped[0]}
	case controlEscapes[token] != 0:
		return single(controlEscapes[token])
	case isOneOf(escaped, octalDigits):
		return single(p.octal(start))
	case hexLengths[token] != 0:
		hex := p.run(hexDigits, hexLengths[token])
		if len(hex) < hexLengths[token] {
			p.fail(start, "incomplete escape %s", token+hex)
		}
		value, _ := strconv.ParseUint(hex, 16, 32) // at most eight digits
		if value > unicode.MaxRune {
			p.fail(start, "bad escape %s", token+hex)
		}
		return single(rune(value))
	case token == `\N`:
		if !p.accept("{") {
			p.fail(p.at, "missing {")
		}
		name, _ := p.name("}", "character name")
		panic(py.Errorf("NotImplementedError", `re: \N{%s} is not supported: write the character, or its \u escape`, name))
	default:
		p.refuseLetter(token)
	}
	char, _ := py.DecodeRune(escaped)
	return single(char)
}
