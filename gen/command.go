package gen

import (
	"fmt"
	"strings"
)

// drawCommand returns a POSIX shell command that touches only the workspace and always prints the same. No pipe has a
// reader that leaves early, since what a writer then says depends on how its parent set SIGPIPE.
func drawCommand(s *source) string {
	s.state.touch(touchesNothing)
	if s.state.aim != aimNothing {
		return aimedCommand(s)
	}
	command := simpleCommand(s)
	for range max(0, s.between(-2, 2)) {
		command += s.of("; ", " && ", " || ", "\n") + simpleCommand(s)
	}
	if s.oneIn(6) {
		command += "; exit " + s.of("0", "1", "2", "3", "127", "255")
	}
	return command
}

func aimedCommand(s *source) string {
	echo := "echo " + pick(s, vocabulary) + " " + pick(s, foreignWords)
	switch s.state.aim {
	case aimSuccess:
		return echo
	case aimFailure:
		return echo + "; echo failed >&2; exit " + s.of("1", "2", "3")
	case aimSlow:
		return "sleep 0.2; " + echo
	case aimLong:
		return printWide(s.of("é", "日", "😀"), s.state.beyondLimits())
	case aimLimit:
		return printWide(s.of("é", "日", "x"), s.state.nearLimit(s))
	}
	return "cat " + shellQuote(workspaceFile(s))
}

// printWide returns a command that prints a unit n times. With wide characters, a cut by bytes falls inside one.
func printWide(unit string, n int) string { return fmt.Sprintf("printf '%s%%.0s' $(seq %d)", unit, n) }

func simpleCommand(s *source) string {
	file := func() string { return shellQuote(s.state.touchPath(pick(s, s.state.names))) }
	switch s.below(15) {
	case 14:
		return "echo " + ownLiteral(s, plainWords, pick(s, vocabulary))
	case 0, 1:
		return "echo " + pick(s, vocabulary) + " " + pick(s, foreignWords)
	case 2:
		return "printf %s " + shellQuote(strings.ReplaceAll(s.fill(s.below(80), textPiece), "\x00", ""))
	case 3:
		return "printf '" + octal(s.fill(s.between(1, 24), nearlyUTF8Piece)) + "'" + s.maybe(4, " >&2")
	case 4:
		return s.of(`printf 'a\r\nb\rc\n'`, `printf '  padded \n\n'`, `printf 'no end'`, "true", "false", "pwd")
	case 5, 6:
		if s.oneIn(4) {
			return "cat " + s.state.touchPath("missing.txt")
		}
		return "cat " + file()
	case 7:
		return s.of("wc -c < ", "wc -l < ", "head -n 2 ", "head -c 7 ", "tail -n 1 ") + file()
	case 8:
		return fmt.Sprintf("seq %d", s.between(1, 30)) + s.maybe(3, " | tail -n 3", " | wc -l")
	case 9:
		return "echo " + pick(s, vocabulary) + " >&2"
	case 10:
		return fmt.Sprintf("seq %d", s.between(500, pick(s, []int{1500, 4000, 30000}))) + s.maybe(4, " >&2")
	case 11:
		return printWide(s.of("é", "日本", "😀", "aé日😀", `\377`), s.between(300, 6000))
	case 12:
		return "echo " + pick(s, vocabulary) + " >> " + file()
	}
	return "echo " + pick(s, vocabulary) + " > " + shellQuote(s.state.touchPath(newPath(s, "")))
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
