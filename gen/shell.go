package gen

import (
	"strings"
)

var (
	shellMarks = []string{"'", `"`, `\`, "#", " ", "\n", "\\\n", "$", "`"}
	shellWords = strings.Fields(`echo ls cat git grep -l -rf --name=x a.txt ./a/b *.py ~ $x ${x} $(id) | && ; > ` +
		`2>&1 < & # #x a#b '' "" \\ \' \" \n a=b @%+=:,./-`)
)

// drawShell returns a command line. It is for parsers, and is not safe to run.
func drawShell(s *source) string {
	line := s.fill(s.textSize(), func(s *source) string {
		gap := s.of(" ", " ", " ", " ", "", "", s.of("\t", "\n", "  ", "\r", pick(s, spaces)))
		switch s.below(10) {
		case 0:
			return "'" + strings.ReplaceAll(s.fill(s.below(10), quotedPiece), "'", "") + "'" + gap
		case 1, 2:
			return `"` + s.fill(s.below(10), quotedPiece) + `"` + gap
		case 3:
			return `\` + prefix(quotedPiece(s), 1)
		case 4:
			return oddPiece(s) + gap
		case 5, 6:
			return drawWord(s) + gap
		}
		return pick(s, shellWords) + gap
	})
	if s.oneIn(6) {
		return s.damage(line, shellMarks)
	}
	return line
}

func quotedPiece(s *source) string {
	return s.of(pick(s, vocabulary), " ", oddPiece(s), s.of(`\"`, `\\`, `\$`, `\n`, "\\`", "\\\n", "'", "$x", "#"))
}
