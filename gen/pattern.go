package gen

import (
	"regexp"
	"regexp/syntax"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// pattern gives strings that a regular expression matches: whole, or else anywhere, as in JSON Schema. Drawing ignores
// assertions such as \b, so the spec needs a filter.
//
// rapid has such a generator, but it draws from Go's Unicode tables and is several times slower.
func pattern(expr string, whole bool, b bounds) (spec, error) {
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return spec{}, err
	}
	if whole {
		expr = `\A(?:` + expr + `)\z`
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		return spec{}, err
	}
	allows := func(v wire.Value) bool {
		text, ok := v.(string)
		return ok && utf8.ValidString(text) && b.has(length(text)) && re.MatchString(text)
	}
	draw := func(s *source) wire.Value {
		text := string(s.match(nil, tree, max(6, min(b.max, 2*b.min))))
		if mixed, ok := s.mix(text); ok && allows(mixed) {
			return mixed
		}
		return text
	}
	return spec{draw: draw, allows: allows}, nil
}

// match appends text that re matches. An open repetition mostly adds no more than reach.
func (s *source) match(b []byte, re *syntax.Regexp, reach int) []byte {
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
		return s.match(b, pick(s, re.Sub), reach)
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
		if hi = lo + reach; s.oneIn(16) {
			hi += 40
		}
		reach = max(2, reach/2)
	}
	for range s.between(lo, hi) {
		for _, sub := range re.Sub {
			b = s.match(b, sub, reach)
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
		n, ends = n-(ends[1]-ends[0]+1), ends[2:]
	}
	return utf8.AppendRune(b, ends[0]+n)
}
