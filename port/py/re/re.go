// Package re is Python's re module, for str patterns.
//
// It has Python's syntax and meaning where package regexp has another or none: look-around, back-references,
// conditional and atomic groups, possessive repeats, \w, \d, \s and \b in all scripts, "$" before a last newline, empty
// matches next to others, and positions in code points. A bad pattern gives Python's error, as a *[py.Error].
//
// The matcher backtracks, as Python's does. Where Python would run for minutes, a call returns [ErrLimit].
//
// There are no bytes patterns, and \N{name} is refused. Two faults of CPython are not followed. Its search passes over
// a match of a leading (?a:\W), (?a:\D) or (?a:\S) outside ASCII. And before 3.12.8 and 3.13.1, a capital above
// U+FFFF in a set matches nothing when case is ignored.
//
// # Example
//
//	mention := re.MustCompile(`(?<=@)(?P<name>\w+)`, re.IgnoreCase)
//	match, err := mention.Search("¡hola @zoë!")
//	fmt.Println(match.Named("name"), match.Start(0), err)
//	fmt.Println(mention.FindAll("@ann, @bo"))
//	fmt.Println(mention.Sub(`<\g<name>>`, "@ann, @bo", 0))
//	// Output:
//	// zoë 7 <nil>
//	// [ann bo] <nil>
//	// @<ann>, @<bo> <nil>
package re

import (
	"errors"
	"iter"
	"strings"

	"taidiff/port/py"
)

// Flag is a set of Python's flags, with the same values.
type Flag int

// The flags re.I, re.M, re.S, re.X and re.A.
const (
	IgnoreCase Flag = 2
	Multiline  Flag = 8
	DotAll     Flag = 16
	Verbose    Flag = 64
	ASCII      Flag = 256

	localeFlag  Flag = 4
	unicodeFlag Flag = 32
)

// ErrLimit ends a call that has taken 100 million steps, which is about a second, and 1,000 more for each byte of the
// text. It also ends one that holds 4 million places to go back to, and 16 more for each byte.
var ErrLimit = errors.New("re: the pattern backtracks too much on this text")

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	program
	groups int
	names  []string // by group number, "" for a group with none
}

// Compile is re.compile(pattern, flags). The result follows the Python that [py.SetVersion] has chosen by then.
func Compile(pattern string, flags Flag) (*Pattern, error) {
	tree, names, err := parse(pattern, flags)
	if err != nil {
		return nil, err
	}
	compiled, err := compile(tree, len(names))
	if err != nil {
		return nil, err
	}
	return &Pattern{program: compiled, groups: len(names) - 1, names: names}, nil
}

// MustCompile is [Compile] for a pattern in the source, and panics on an error. It may set a package's variable:
// only the syntax and the pairs of capital and small letters are then those of the default Python.
func MustCompile(pattern string, flags Flag) *Pattern {
	p, err := Compile(pattern, flags)
	if err != nil {
		panic("re: " + py.Repr(pattern) + ": " + err.Error())
	}
	return p
}

// Escape is re.escape(s).
func Escape(s string) string {
	var out strings.Builder
	for i := range len(s) {
		if strings.IndexByte(`()[]{}?*+-|^$\.&~#`+verboseSpace, s[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

// Groups is p.groups, the number of capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// Search is p.search(s, pos, endpos). It returns nil if there is no match. The bounds are optional, as in Python, and
// finding them takes time in proportion to their value.
func (p *Pattern) Search(s string, bounds ...int) (*Match, error) {
	m := newMatcher(p, s, bounds)
	return m.result(m.search())
}

// Match is p.match(s, pos, endpos), on the terms of [Pattern.Search].
func (p *Pattern) Match(s string, bounds ...int) (*Match, error) {
	m := newMatcher(p, s, bounds)
	return m.result(m.matchAt(m.from))
}

// FullMatch is p.fullmatch(s, pos, endpos), on the terms of [Pattern.Search].
func (p *Pattern) FullMatch(s string, bounds ...int) (*Match, error) {
	m := newMatcher(p, s, bounds)
	m.mustReachEnd = true
	return m.result(m.matchAt(m.from))
}

// FindIter is p.finditer(s, pos, endpos). An error comes last, with a nil match.
func (p *Pattern) FindIter(s string, bounds ...int) iter.Seq2[*Match, error] {
	return func(yield func(*Match, error) bool) {
		m := newMatcher(p, s, bounds)
		for {
			match, err := m.result(m.search())
			if match == nil && err == nil || !yield(match, err) || err != nil {
				return
			}
		}
	}
}

// FindAll is p.findall(s, pos, endpos) where that gives strings: the matches, or those of the only group. With more
// groups it is an error; use [Pattern.FindAllGroups].
func (p *Pattern) FindAll(s string, bounds ...int) ([]string, error) {
	if p.groups > 1 {
		return nil, errors.New("re: FindAll takes a pattern with at most one group: use FindAllGroups")
	}
	var found []string
	for match, err := range p.FindIter(s, bounds...) {
		if err != nil {
			return nil, err
		}
		found = append(found, match.Group(p.groups))
	}
	return found, nil
}

// FindAllGroups is p.findall(s, pos, endpos) where that gives tuples: the groups of each match.
func (p *Pattern) FindAllGroups(s string, bounds ...int) ([][]string, error) {
	var found [][]string
	for match, err := range p.FindIter(s, bounds...) {
		if err != nil {
			return nil, err
		}
		groups := make([]string, p.groups)
		for i := range groups {
			groups[i] = match.Group(i + 1)
		}
		found = append(found, groups)
	}
	return found, nil
}

// Split is p.split(s, maxSplit), with "" for a group that took no part. As in Python, a maxSplit of 0 sets no limit.
func (p *Pattern) Split(s string, maxSplit int) ([]string, error) {
	values, err := p.SplitValues(s, maxSplit)
	if err != nil {
		return nil, err
	}
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i], _ = value.(string)
	}
	return parts, nil
}

// SplitValues is [Pattern.Split], with Python's None for a group that took no part.
func (p *Pattern) SplitValues(s string, maxSplit int) ([]any, error) {
	var parts []any
	rest, err := p.cut(s, maxSplit, func(before string, match *Match) {
		parts = append(append(parts, before), match.Groups()...)
	})
	if err != nil {
		return nil, err
	}
	return append(parts, rest), nil
}

// Sub is p.sub(template, s, count). The template names groups as \1, \g<1> or \g<name>, and "$" is plain text.
// A count of 0 sets no limit.
func (p *Pattern) Sub(template, s string, count int) (string, error) {
	parsed, err := parseTemplate(template, p.names)
	if err != nil {
		return "", err
	}
	return p.SubFunc(parsed.expand, s, count)
}

// SubFunc is p.sub(replace, s, count) for a function.
func (p *Pattern) SubFunc(replace func(*Match) string, s string, count int) (string, error) {
	var out strings.Builder
	rest, err := p.cut(s, count, func(before string, match *Match) {
		out.WriteString(before)
		out.WriteString(replace(match))
	})
	if err != nil {
		return "", err
	}
	return out.String() + rest, nil
}

// cut visits up to count matches, each with the text since the one before, and returns what follows the last.
func (p *Pattern) cut(s string, count int, visit func(before string, match *Match)) (rest string, err error) {
	m := newMatcher(p, s, nil)
	done := 0
	for visited := 0; count == 0 || visited < count; visited++ {
		match, err := m.result(m.search())
		if err != nil {
			return "", err
		}
		if match == nil {
			break
		}
		visit(s[done:match.offsets[0]], match)
		done = match.offsets[1]
	}
	return s[done:], nil
}
