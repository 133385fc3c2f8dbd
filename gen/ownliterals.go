package gen

import (
	"regexp"
	"slices"

	"taidiff/cases/wire"
)

// ToolLiterals are the strings and numbers in the reference's code for one tool.
type ToolLiterals struct {
	Strings []string
	Numbers []wire.Value
}

// minLimit is the least number that is taken for a limit on a text's length.
const minLimit = 50

// An agent's code often lists the commands, paths and hosts that it refuses. A port that lacks the check would act on
// them, and so would a tool that runs a file that another has written. So such a literal is never used.
var riskyLiteral = regexp.MustCompile(`(?i)` +
	`\b(rm|rmdir|mv|dd|mkfs|fdisk|shred|wipefs|truncate|shutdown|reboot|halt|poweroff|init|systemctl|crontab|p?kill\w*` +
	`|sudo|su|doas|chmod|chown|u?mount|curl|wget|nc|ssh|scp|git|docker|pip3?|npm|apt|eval|exec|localhost)\b` +
	`|(^|\W)[/~]|\.\.|\$[({A-Z]|[:>]\s*[(/]|\d\.\d+\.\d|\w\.(com|org|net|io|internal|local)\b|\w\s+-|` + "`\\w")

var (
	plainWords = regexp.MustCompile(`^\w[\w .:=-]*$`) // These mean nothing to a shell as the arguments of echo.
	oneWord    = regexp.MustCompile(`^\w[\w-]*$`)
)

// learn gives a tool its own literals. limits are those of the whole agent.
func (t *tool) learn(own ToolLiterals, fragments []string, limits []int) {
	t.words = slices.DeleteFunc(slices.Clone(own.Strings), riskyLiteral.MatchString)
	t.literals = newLiterals(slices.Concat(t.words, fragments), own.Numbers)
	for _, number := range own.Numbers {
		if n, ok := smallInt(number); ok {
			t.limits = append(t.limits, n)
		}
	}
	t.limits = usableLimits(slices.Concat(t.limits, limits))
}

func usableLimits(limits []int) []int {
	return slices.DeleteFunc(slices.Clone(limits), func(n int) bool { return n < minLimit || n >= maxTargetLength })
}

// useLiterals makes the tool's literals those of the source, until the returned function is called. A call is one of
// many in its case, so a drawn index says which literal is its target.
func (t *tool) useLiterals(s *source) (restore func()) {
	outer, index := s.literals, s.index
	s.state.words = t.words
	s.state.limits = t.limits
	if count := max(len(t.words), len(t.literals.numbers)); count > 0 && s.state.aim == aimNothing {
		s.literals = t.literals
		s.index = s.below(targetEvery * certainRounds * count)
	}
	return func() { s.literals, s.index = outer, index }
}

// ownLiteral returns a literal of the tool being called that has a shape, or else the fallback.
func ownLiteral(s *source, shape *regexp.Regexp, fallback string) string {
	fitting := slices.DeleteFunc(slices.Clone(s.state.words), func(word string) bool { return !shape.MatchString(word) })
	if len(fitting) == 0 || s.state.aim == aimFailure || s.state.aim == aimNothing && s.oneIn(8) {
		return fallback
	}
	return pick(s, fitting)
}

func toolWord(s *source) string { return ownLiteral(s, oneWord, "no such thing") }
