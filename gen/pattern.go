package gen

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"taidiff/cases/wire"
	"taidiff/port/py/re"
)

// unicodeEvery is the share of strings, one in so many, in which \w, \d and \s give more than ASCII.
const unicodeEvery = 4

// posixClass is in Go's syntax only. Python would read "[[:alpha:]]" as a set and a bracket.
var posixClass = regexp.MustCompile(`\[:\^?[a-z]+:\]`)

// patternSpec gives strings that a regular expression matches. Drawing ignores assertions such as \b, so it needs a
// filter. The generator rapid.StringMatching is several times slower, and draws from Go's Unicode tables.
type patternSpec struct {
	tree    *syntax.Regexp
	ascii   *syntax.Regexp // the tree with only ASCII in \w, \d and \s, if that is another
	outline *regexp.Regexp // matches all that the pattern does, in linear time
	// confirm is Python's matcher, if the outline matches more than the pattern.
	confirm func(text string, bounds ...int) (*re.Match, error)
	length  bounds
}

// pattern compiles the key "pattern". It must match the whole string, or else a part of it, as in JSON Schema.
// The syntax is Python's. What only Go can read, such as \pL, keeps Go's meaning.
func (t table) pattern(whole bool, b bounds) (spec, error) {
	expr, err := t.text("pattern")
	if err != nil {
		return nil, err
	}
	p := patternSpec{length: b}
	outline, exact, pythonErr := re.Outline(expr, 0)
	isGo := pythonErr != nil || posixClass.MatchString(expr)
	if isGo {
		outline = expr
	}
	p.tree, err = syntax.Parse(outline, syntax.Perl)
	switch {
	case err != nil && pythonErr != nil:
		return nil, t.errorf("pattern", "%w", pythonErr)
	case err != nil:
		return nil, t.errorf("pattern", "%w", err)
	case !isGo:
		if err := p.readAsPython(expr, outline, exact, whole); err != nil {
			return nil, t.errorf("pattern", "%w", err)
		}
	}
	if whole {
		outline = `\A(?:` + outline + `)\z`
	}
	if p.outline, err = regexp.Compile(outline); err != nil {
		return nil, t.errorf("pattern", "%w", err)
	}
	return t.filtered(p)
}

// readAsPython fills in ascii and confirm.
func (p *patternSpec) readAsPython(expr, outline string, exact, whole bool) error {
	if ascii, _, err := re.Outline(expr, re.ASCII); err == nil && ascii != outline { // (?u) refuses the flag.
		if p.ascii, err = syntax.Parse(ascii, syntax.Perl); err != nil {
			return err
		}
	}
	if exact {
		return nil
	}
	compiled, err := re.Compile(expr, 0)
	if err != nil {
		return err
	}
	p.confirm = compiled.Search
	if whole {
		p.confirm = compiled.FullMatch
	}
	return nil
}

func (p patternSpec) draw(s *source) wire.Value {
	repeats := max(6, min(p.length.max, 2*p.length.min))
	text := s.text(func(s *source) string {
		m, tree := matchWriter{source: s, groups: map[string]string{}}, p.tree
		if p.ascii != nil {
			m.mixed = s.oneIn(unicodeEvery)
			if !m.mixed {
				tree = p.ascii
			}
		}
		return string(m.match(nil, tree, repeats))
	})
	if mixed, ok := s.mix(text); ok && p.allows(mixed) {
		return mixed
	}
	return text
}

func (p patternSpec) allows(v wire.Value) bool {
	text, ok := v.(string)
	if !ok || !utf8.ValidString(text) || !p.length.has(length(text)) || !p.outline.MatchString(text) {
		return false
	}
	if p.confirm == nil {
		return true
	}
	match, _ := p.confirm(text) // A text on which the matcher gives up is not allowed.
	return match != nil
}

// matchWriter draws one string for a pattern.
type matchWriter struct {
	*source
	mixed  bool              // half of the characters are ASCII, where their class has some
	groups map[string]string // by number
}

// match appends text that node matches. An open repetition such as * mostly adds at most so many repeats.
func (m *matchWriter) match(b []byte, node *syntax.Regexp, repeats int) []byte {
	s := m.source
	lo, hi := node.Min, node.Max
	switch node.Op {
	case syntax.OpLiteral:
		text := string(node.Rune)
		if node.Flags&syntax.FoldCase != 0 && s.oneIn(2) {
			text = swapCase(text)
		}
		return append(b, text...)
	case syntax.OpCharClass:
		if m.mixed && len(node.Rune) > 0 && node.Rune[0] < utf8.RuneSelf && s.oneIn(2) {
			return s.inClass(b, asciiPart(node.Rune))
		}
		return s.inClass(b, node.Rune)
	case syntax.OpCapture:
		return m.group(b, node, repeats)
	case syntax.OpAnyChar:
		return append(b, drawChar(s)...)
	case syntax.OpAnyCharNotNL:
		return s.inClass(b, []rune{0, '\n' - 1, '\n' + 1, utf8.MaxRune})
	case syntax.OpAlternate:
		return m.match(b, pick(s, node.Sub), repeats)
	case syntax.OpStar:
		lo, hi = 0, -1
	case syntax.OpPlus:
		lo, hi = 1, -1
	case syntax.OpQuest:
		lo, hi = 0, 1
	case syntax.OpRepeat:
	default:
		lo, hi = 1, 1
	}
	if hi < 0 {
		hi = lo + repeats
		if s.oneIn(16) {
			hi += 40
		}
		repeats = max(2, repeats/2)
	}
	for range s.between(lo, hi) {
		for _, sub := range node.Sub {
			b = m.match(b, sub, repeats)
		}
	}
	return b
}

// group appends the text of a group, or repeats it for a reference. [re.Outline] names both.
func (m *matchWriter) group(b []byte, node *syntax.Regexp, repeats int) []byte {
	if number, isReference := strings.CutPrefix(node.Name, "r"); isReference {
		if text, isKnown := m.groups[number]; isKnown {
			return append(b, text...)
		}
	}
	start := len(b)
	b = m.match(b, node.Sub[0], repeats)
	if number, isGroup := strings.CutPrefix(node.Name, "g"); isGroup {
		m.groups[number] = string(b[start:])
	}
	return b
}

func asciiPart(ends []rune) (part []rune) {
	for i := 0; i < len(ends) && ends[i] < utf8.RuneSelf; i += 2 {
		part = append(part, ends[i], min(ends[i+1], utf8.RuneSelf-1))
	}
	return part
}

// inClass appends a character of a class, given as the two ends of each range.
func (s *source) inClass(b []byte, ends []rune) []byte {
	total := 0
	for i := 0; i < len(ends); i += 2 {
		total += int(ends[i+1]-ends[i]) + 1
	}
	if total == 0 {
		return b
	}
	// An even choice from a huge class would nearly always be an unassigned code point.
	for try := 0; total > 0x1000 && try < 4; try++ {
		r, _ := utf8.DecodeRuneInString(textPiece(s))
		for i := 0; i < len(ends); i += 2 {
			if r >= ends[i] && r <= ends[i+1] {
				return utf8.AppendRune(b, r)
			}
		}
	}
	n := rune(s.below(total))
	for n > ends[1]-ends[0] {
		n -= ends[1] - ends[0] + 1
		ends = ends[2:]
	}
	return utf8.AppendRune(b, ends[0]+n)
}
