package gen

import (
	"regexp"
	"regexp/syntax"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// patternSpec gives strings that a regular expression matches. Drawing ignores assertions such as \b, so it needs a
// filter. The generator rapid.StringMatching is several times slower, and draws from Go's Unicode tables.
type patternSpec struct {
	tree   *syntax.Regexp
	re     *regexp.Regexp
	length bounds
}

// pattern compiles the key "pattern". It must match the whole string, or else a part of it, as in JSON Schema.
func (t table) pattern(whole bool, b bounds) (spec, error) {
	expr, err := t.text("pattern")
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, t.errorf("pattern", "%w", err)
	}
	if whole {
		expr = `\A(?:` + expr + `)\z`
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, t.errorf("pattern", "%w", err)
	}
	return t.filtered(patternSpec{tree, re, b})
}

func (p patternSpec) draw(s *source) wire.Value {
	repeats := max(6, min(p.length.max, 2*p.length.min))
	text := s.text(func(s *source) string { return string(s.match(nil, p.tree, repeats)) })
	if mixed, ok := s.mix(text); ok && p.allows(mixed) {
		return mixed
	}
	return text
}

func (p patternSpec) allows(v wire.Value) bool {
	text, ok := v.(string)
	return ok && utf8.ValidString(text) && p.length.has(length(text)) && p.re.MatchString(text)
}

// match appends text that re matches. An open repetition such as * mostly adds at most so many repeats.
func (s *source) match(b []byte, re *syntax.Regexp, repeats int) []byte {
	lo, hi := re.Min, re.Max
	switch re.Op {
	case syntax.OpLiteral:
		text := string(re.Rune)
		if re.Flags&syntax.FoldCase != 0 && s.oneIn(2) {
			text = swapCase(text)
		}
		return append(b, text...)
	case syntax.OpCharClass:
		return s.inClass(b, re.Rune)
	case syntax.OpAnyChar:
		return append(b, drawChar(s)...)
	case syntax.OpAnyCharNotNL:
		return s.inClass(b, []rune{0, '\n' - 1, '\n' + 1, utf8.MaxRune})
	case syntax.OpAlternate:
		return s.match(b, pick(s, re.Sub), repeats)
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
		for _, sub := range re.Sub {
			b = s.match(b, sub, repeats)
		}
	}
	return b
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
