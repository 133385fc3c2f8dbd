package text

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"taidiff/port/py"
)

const (
	maxPatternSize  = 1000
	maxPatternDepth = 50
	plainEscapes    = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ "
)

var (
	repeatForm = regexp.MustCompile(`^(?:[*+?]|\{([0-9]+)(,([0-9]*))?\})`)
	// Package regexp leaves the vertical tab out of its own \s.
	classEscapes = map[rune]string{
		'd': `\d`, 'D': `\D`, 'w': `\w`, 'W': `\W`, 's': `[:space:]`, 'S': `[:^space:]`,
	}
)

// Matcher matches one of the regular expressions of docs/tai/tools.md, in time linear in the line.
type Matcher struct {
	compiled   *regexp.Regexp
	ignoreCase bool
}

// NewMatcher refuses every other pattern, even one that package regexp would take.
func NewMatcher(pattern string, ignoreCase bool) (*Matcher, error) {
	p := patternParser{rest: pattern, ignoreCase: ignoreCase}
	size := p.choice(0)
	if p.rest != "" {
		p.refuse("a ) has no (")
	}
	if size > maxPatternSize {
		p.refuse(fmt.Sprintf("with its repeats spelled out it has more than %d parts", maxPatternSize))
	}
	if p.err != nil {
		return nil, p.err
	}
	compiled, err := regexp.Compile("(?s)" + p.out.String())
	return &Matcher{compiled, ignoreCase}, err
}

// Search reports whether any part of the line matches.
func (m *Matcher) Search(line string) bool {
	if m.ignoreCase {
		line = foldPatternCase(line)
	}
	return m.compiled.MatchString(line)
}

// foldPatternCase gives each character one lower-case character, whatever stands beside it.
func foldPatternCase(s string) string {
	return strings.ReplaceAll(py.Lower(strings.ReplaceAll(s, "İ", "i")), "ς", "σ")
}

// patternParser spells a pattern anew for package regexp. Its methods give the size of what they read.
type patternParser struct {
	rest       string
	ignoreCase bool
	out        strings.Builder
	err        error
}

// refuse keeps the first fault, and ends the input so that every loop ends.
func (p *patternParser) refuse(reason string) {
	if p.err == nil {
		p.err = errors.New("bad pattern: " + reason)
	}
	p.rest = ""
}

func (p *patternParser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// pass takes what package regexp spells alike.
func (p *patternParser) pass(token string) bool {
	found := p.take(token)
	if found {
		p.out.WriteString(token)
	}
	return found
}

func (p *patternParser) choice(depth int) int {
	size, branch := 0, 0
	for p.rest != "" && p.rest[0] != ')' {
		switch {
		case p.pass("|"):
			size, branch = size+max(branch, 1), 0
		case p.pass("^") || p.pass("$") || p.pass(`\b`) || p.pass(`\B`):
			branch++
		default:
			atom := p.atom(depth)
			branch += atom * p.repeat()
		}
	}
	return min(size+max(branch, 1), maxPatternSize+1)
}

func (p *patternParser) atom(depth int) int {
	switch {
	case repeatForm.MatchString(p.rest):
		p.refuse(`a repeat has nothing to repeat; put \ before a plain *, +, ? or {`)
	case strings.HasPrefix(p.rest, "{,"):
		p.refuse("write {0,n} for {,n}")
	case p.take("("):
		return p.group(depth + 1)
	case p.pass("["):
		p.set()
	case p.pass("."):
	default:
		char, class := p.member()
		p.out.WriteString("[" + p.span(char, char, class) + "]")
	}
	return 1
}

func (p *patternParser) group(depth int) int {
	if depth > maxPatternDepth {
		p.refuse(fmt.Sprintf("groups are nested deeper than %d", maxPatternDepth))
	}
	if !p.take("?:") && strings.HasPrefix(p.rest, "?") {
		p.refuse("of the (? forms only (?: is supported: no flags, names or look-around")
	}
	p.out.WriteString("(?:")
	size := p.choice(depth)
	if !p.pass(")") {
		p.refuse("a ( has no )")
	}
	return size
}

// repeat gives the number of copies that it takes to spell the repeat out.
func (p *patternParser) repeat() int {
	found := repeatForm.FindStringSubmatch(p.rest)
	if found == nil {
		return 1
	}
	p.rest = strings.TrimPrefix(p.rest[len(found[0]):], "?")
	if found[1] == "" {
		p.out.WriteString(found[0])
		return 1
	}
	least, _ := strconv.Atoi(found[1])
	most, _ := strconv.Atoi(found[3])
	switch {
	case max(len(found[1]), len(found[3])) > 4 || found[3] != "" && most < least:
		p.refuse(found[0] + " is not a valid count")
		return 1
	case found[2] == "":
		fmt.Fprintf(&p.out, "{%d}", least)
	case found[3] == "":
		fmt.Fprintf(&p.out, "{%d,}", least)
	default:
		fmt.Fprintf(&p.out, "{%d,%d}", least, most)
	}
	return max(least, most, 1)
}

func (p *patternParser) set() {
	p.pass("^")
	for first := true; first || !p.pass("]"); first = false {
		if p.rest == "" {
			p.refuse("a [ has no ]")
			return
		}
		if strings.HasPrefix(p.rest, "[:") {
			p.refuse("classes such as [:alpha:] are not supported")
		}
		low, class := p.member()
		high := low
		if p.rest != "-" && !strings.HasPrefix(p.rest, "-]") && p.take("-") {
			var highClass string
			high, highClass = p.member()
			if class != "" || highClass != "" || low > high {
				p.refuse("a range must go from one character up to another")
			}
		}
		p.out.WriteString(p.span(low, high, class))
	}
}

// member reads one character, or a class such as \d.
func (p *patternParser) member() (char rune, class string) {
	escaped := p.take(`\`)
	char, size := py.DecodeRune(p.rest)
	p.rest = p.rest[size:]
	switch {
	case size == 0:
		p.refuse(`it ends with \`)
	case !escaped || strings.ContainsRune(plainEscapes, char):
	case char == 't':
		char = '\t'
	case char == 'r':
		char = '\r'
	case classEscapes[char] == "":
		p.refuse(fmt.Sprintf(`\%c is not supported`, char))
	default:
		class = classEscapes[char]
	}
	return char, class
}

// span spells a class, or else a range, for the inside of a set.
func (p *patternParser) span(low, high rune, class string) string {
	if class != "" {
		return class
	}
	spelled := fmt.Sprintf(`\x{%x}-\x{%x}`, low, high)
	if p.ignoreCase && low == high {
		folded, _ := utf8.DecodeRuneInString(foldPatternCase(string(low)))
		spelled += fmt.Sprintf(`\x{%x}`, folded)
	} else if p.ignoreCase && low <= 'Z' && high >= 'A' {
		spelled += fmt.Sprintf("%c-%c", max(low, 'A')+'a'-'A', min(high, 'Z')+'a'-'A')
	}
	return spelled
}
