package re

import (
	"taidiff/port/py"
)

// maxNesting is about where Python's parser runs out of frames.
const maxNesting = 495

// group reads from just after "(". It returns nil for a comment or global flags, which may stand only first.
func (p *parser) group(first bool) *node {
	start := p.at - 1
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxNesting {
		panic(py.Errorf("RecursionError", "maximum recursion depth exceeded"))
	}
	if !p.accept("?") {
		return p.capture(start, "")
	}
	extension := p.required()
	if extension == "P" || extension == "<" {
		extension += p.required()
	}
	switch extension {
	case ":":
		return p.body(start)
	case ">":
		return newEither(atomicNode, p.body(start))
	case "=", "!":
		return &node{kind: lookNode, parts: []*node{p.body(start)}, negated: extension == "!"}
	case "<=", "<!":
		return p.lookBehind(start, extension == "<!")
	case "P<":
		return p.capture(start, p.newName())
	case "P=":
		name, offset := p.name(")", "group name")
		p.requireIdentifier(name, offset)
		return p.reference(p.knownGroup(name, offset), offset)
	case "(":
		return p.conditional(start)
	case "#":
		p.comment(start)
		return nil
	}
	if extension != "-" && flagLetters[extension] == 0 {
		p.fail(start+1, "unknown extension ?%s", extension)
	}
	return p.flagGroup(start, first)
}

func (p *parser) required() string {
	if p.peek() == "" {
		p.fail(p.at, "unexpected end of pattern")
	}
	return p.next()
}

// body reads the rest of the group that opened at start.
func (p *parser) body(start int) *node {
	body := p.alternatives()
	p.closeGroup(start)
	return body
}

func (p *parser) closeGroup(start int) {
	if !p.accept(")") {
		p.fail(start, "missing ), unterminated subpattern")
	}
}

func (p *parser) comment(start int) {
	for !p.accept(")") {
		if p.next() == "" {
			p.fail(start, "missing ), unterminated comment")
		}
	}
}

func (p *parser) newName() string {
	name, offset := p.name(">", "group name")
	p.requireIdentifier(name, offset)
	if was, taken := p.numbers[name]; taken {
		p.fail(offset, "redefinition of group name %s as group %d; was group %d", py.Repr(name), len(p.groups), was)
	}
	p.numbers[name] = len(p.groups)
	return name
}

func (p *parser) knownGroup(name string, offset int) int {
	group, known := p.numbers[name]
	if !known {
		p.fail(offset, "unknown group name %s", py.Repr(name))
	}
	return group
}

func (p *parser) capture(start int, name string) *node {
	group := len(p.groups)
	p.groups, p.names = append(p.groups, nil), append(p.names, name)
	n := newEither(captureNode, p.body(start))
	n.group = group
	p.groups[group] = n
	return n
}

func (p *parser) lookBehind(start int, negated bool) *node {
	if p.behindFrom == 0 {
		p.behindFrom = len(p.groups)
		defer func() { p.behindFrom = 0 }()
	}
	return &node{kind: lookNode, parts: []*node{p.body(start)}, behind: true, negated: negated}
}

func (p *parser) conditional(start int) *node {
	name, offset := p.name(")", "group name")
	group := p.groupNumber(name, offset)
	if group == 0 {
		p.fail(offset, "bad group number")
	}
	if group < 0 {
		group = p.knownGroup(name, offset)
	}
	p.conditions = append(p.conditions, condition{group, offset})
	p.checkBehind(group)
	yes, no := p.sequence(false), newSequence(nil)
	if p.accept("|") {
		no = p.sequence(false)
	}
	if p.peek() == "|" {
		p.fail(p.at, "conditional backref with more than two branches")
	}
	p.closeGroup(start)
	n := newEither(conditionalNode, yes, no)
	n.group = group
	return n
}

var flagLetters = map[string]Flag{
	"i": IgnoreCase, "m": Multiline, "s": DotAll, "x": Verbose, "a": ASCII, "u": unicodeFlag, "L": localeFlag,
}

// alphabetFlags say what a letter is. They exclude each other.
const alphabetFlags = ASCII | unicodeFlag | localeFlag

// flagGroup reads (?i) or (?i-s:...).
func (p *parser) flagGroup(start int, first bool) *node {
	p.seek(start + len("(?"))
	on, end := p.flagRun(")-:", "missing -, : or )", true)
	if end == ")" {
		if !first {
			p.fail(start, "global flags not at the start of the expression")
		}
		p.flags |= on
		return nil
	}
	var off Flag
	if end == "-" {
		if flagLetters[p.peek()] == 0 {
			p.flagRun("", "missing flag", false)
		}
		off, _ = p.flagRun(":", "missing :", false)
	}
	if on&off != 0 {
		p.fail(p.at-1, "bad inline flags: flag turned on and off")
	}
	outer := p.flags
	if on&alphabetFlags != 0 {
		p.flags &^= alphabetFlags
	}
	p.flags = (p.flags | on) &^ off
	defer func() { p.flags = outer }()
	return p.body(start)
}

// flagRun reads letters and then one of ends. If something else follows, the error is missing.
func (p *parser) flagRun(ends, missing string, turnOn bool) (flags Flag, end string) {
	for {
		start := p.at
		token := p.next()
		flag := flagLetters[token]
		switch {
		case isOneOf(token, ends):
			return flags, token
		case flag == 0 && py.Every(token, py.IsAlpha):
			p.fail(start, "unknown flag")
		case flag == 0:
			p.fail(start, "%s", missing)
		case flag&alphabetFlags == 0:
		case !turnOn:
			p.fail(p.at, "bad inline flags: cannot turn off flags 'a', 'u' and 'L'")
		case flag == localeFlag:
			p.fail(p.at, "bad inline flags: cannot use 'L' flag with a str pattern")
		case flags&alphabetFlags&^flag != 0:
			p.fail(p.at, "bad inline flags: flags 'a', 'u' and 'L' are incompatible")
		}
		flags |= flag
	}
}
