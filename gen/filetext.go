package gen

import (
	"regexp"
	"strings"
)

// specialTexts mean something in a replacement, a format, a glob or a regular expression. None starts a command.
var specialTexts = []string{
	`$1`, `${1}`, `$&`, `$$`, `\1`, `\g<0>`, `\n`, `C:\new\table`, `%s`, `100%`, `%d %v`, `%(a)s`, `{0}`, `{}`, `{name}`,
	`{{.A}}`, `*.txt`, `[a-z]`, `a.b?`, `f(x)`, `x+y`, `^a$`, `<b>&amp;`,
}

// currentContent returns the text of the file that the call being drawn names, or else of any file.
func currentContent(s *source) string {
	f, ok := s.state.files[s.state.current]
	if !ok {
		f = s.state.files[pick(s, s.state.names)]
	}
	return strings.ToValidUTF8(f.content, "\ufffd")
}

// fileText mostly returns a piece of the file that the same call names.
func fileText(s *source) string {
	content := currentContent(s)
	if unique := heading(s.state.current); s.state.aim != aimNothing && strings.Contains(content, unique) {
		if s.state.aim == aimCRLF {
			return unique + s.of("", "\n", "\r\n")
		}
		return unique
	}
	lines := strings.SplitAfter(content, "\n")
	at := s.below(max(1, len(lines)-1))
	switch s.below(10) {
	case 0:
		return "not in the file"
	case 1, 2:
		return s.pieceOf(prefix(content, 500))
	case 3, 4:
		both := strings.Join(lines[at:min(at+2, len(lines))], "")
		return s.of(both, strings.ReplaceAll(both, "\r\n", "\n"))
	}
	return strings.TrimRight(lines[at], "\r\n")
}

var letterRun = regexp.MustCompile(`\pL{2,12}`)

// fileRegex returns a regular expression that mostly matches in the file that the same call names. None backtracks
// much, begins with a dash, or is a command to a shell.
func fileRegex(s *source) string {
	words := letterRun.FindAllString(prefix(currentContent(s), 500), -1)
	if len(words) == 0 {
		words = vocabulary[:1]
	}
	word := pick(s, words)
	first := prefix(word, 1)
	rest := word[len(first):]
	if s.state.aim == aimSuccess {
		return s.of("."+rest, "["+first+"_]"+rest, first+"{1,2}"+rest)
	}
	switch way := s.below(12); {
	case way < 2:
		return word
	case way < 7:
		return s.of("."+rest, "["+first+"_]"+rest, "^"+word, word+"$", word+".*", "^.*"+word, word+"s?", swapCase(word),
			"(?i)"+swapCase(word), "("+word+"|"+pick(s, words)+")")
	case way < 10: // Python's classes know all of Unicode, and Go's only ASCII.
		return s.of(`\b`+word+`\b`, first+`\w+`, word+`\s+`, `\d+`, `^\w+`, `^\s*$`, `[^\x00-\x7f]+`, `^.{3}$`)
	case way == 10: // Go's regexp lacks these.
		return s.of(first+"(?="+rest+")", "(?<!x)"+word, `(\w)\1`, word+`\Z`)
	}
	return s.of("("+word, word+"[", "+"+word, word+"{2,1}")
}
