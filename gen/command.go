package gen

import (
	"fmt"
	"strings"
)

// drawCommand returns a POSIX shell command that touches only the workspace and always prints the same. No pipe has a
// reader that leaves early, since what a writer then says depends on how its parent set SIGPIPE.
func drawCommand(s *source) string {
	command := simpleCommand(s)
	for range max(0, s.between(-2, 2)) {
		command += s.of("; ", " && ", " || ", "\n") + simpleCommand(s)
	}
	if s.oneIn(6) {
		command += "; exit " + s.of("0", "1", "2", "3", "127", "255")
	}
	return command
}

func simpleCommand(s *source) string {
	file := shellQuote(pick(s, s.state.names))
	switch s.below(14) {
	case 0, 1:
		return "echo " + pick(s, vocabulary) + " " + pick(s, foreignWords)
	case 2:
		return "printf %s " + shellQuote(strings.ReplaceAll(s.fill(s.below(80), textPiece), "\x00", ""))
	case 3:
		return "printf '" + octal(s.fill(s.between(1, 24), nearlyUTF8Piece)) + "'" + s.maybe(4, " >&2")
	case 4:
		return s.of(`printf 'a\r\nb\rc\n'`, `printf '  padded \n\n'`, `printf 'no end'`, "true", "false", "pwd")
	case 5, 6:
		return "cat " + s.of(file, file, file, "missing.txt")
	case 7:
		return s.of("wc -c < ", "wc -l < ", "head -n 2 ", "head -c 7 ", "tail -n 1 ") + file
	case 8:
		return fmt.Sprintf("seq %d", s.between(1, 30)) + s.maybe(3, " | tail -n 3", " | wc -l")
	case 9:
		return "echo " + pick(s, vocabulary) + " >&2"
	case 10:
		return fmt.Sprintf("seq %d", s.between(500, pick(s, []int{1500, 4000, 30000}))) + s.maybe(4, " >&2")
	case 11: // The output is long and has wide characters, so that a cut by bytes falls inside one.
		unit := s.of("é", "日本", "😀", "aé日😀", `\377`)
		return fmt.Sprintf("printf '%s%%.0s' $(seq %d)", unit, s.between(300, 6000))
	case 12:
		return "echo " + pick(s, vocabulary) + " >> " + file
	}
	return "echo " + pick(s, vocabulary) + " > " + shellQuote(newPath(s, ""))
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// octal spells bytes for printf.
func octal(raw string) string {
	var b []byte
	for i := range len(raw) {
		b = fmt.Appendf(b, `\%03o`, raw[i])
	}
	return string(b)
}
