package re

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

const (
	digits       = "0123456789"
	octalDigits  = "01234567"
	hexDigits    = "0123456789abcdefABCDEF"
	verboseSpace = " \t\n\r\v\f"
)

// scanner reads a pattern or a template in tokens. A token is one code point, or a backslash and one code point.
// An error in the source is a panic with a *py.Error, which catch turns into a result.
type scanner struct {
	source string
	at     int // the byte offset of the next token
}

func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case *py.Error:
		*err = caught
	default:
		panic(caught)
	}
}

func patternError(message string) *py.Error {
	if cpython.RegexErrorIsRenamed.Made() {
		return &py.Error{Type: "PatternError", Message: message}
	}
	return &py.Error{Type: "error", Message: message}
}

// fail reports an error at a byte offset.
func (s *scanner) fail(offset int, format string, args ...any) {
	before := s.source[:offset]
	message := fmt.Sprintf(format, args...) + " at position " + strconv.Itoa(py.Len(before))
	if strings.Contains(s.source, "\n") {
		line := before[strings.LastIndexByte(before, '\n')+1:]
		message += fmt.Sprintf(" (line %d, column %d)", strings.Count(before, "\n")+1, py.Len(line)+1)
	}
	panic(patternError(message))
}

// seek moves to a token. Python reports a last, lone backslash as soon as it is next, before any error in the token
// that precedes it.
func (s *scanner) seek(offset int) {
	s.at = offset
	if s.source[offset:] == `\` {
		s.fail(offset, "bad escape (end of pattern)")
	}
}

// peek returns the next token, or "" at the end.
func (s *scanner) peek() string {
	rest := strings.TrimPrefix(s.source[s.at:], `\`)
	_, size := py.DecodeRune(rest)
	return s.source[s.at : len(s.source)-len(rest)+size]
}

func (s *scanner) next() string {
	token := s.peek()
	s.seek(s.at + len(token))
	return token
}

func (s *scanner) accept(token string) bool {
	if s.peek() != token {
		return false
	}
	s.next()
	return true
}

// run consumes at most limit of the ASCII characters in choices.
func (s *scanner) run(choices string, limit int) string {
	start := s.at
	for s.at-start < limit && isOneOf(s.peek(), choices) {
		s.next()
	}
	return s.source[start:s.at]
}

func isOneOf(token, choices string) bool { return len(token) == 1 && strings.Contains(choices, token) }

// name consumes a name and its terminator, and also returns where it starts.
func (s *scanner) name(terminator, what string) (name string, start int) {
	start = s.at
	for {
		end := s.at
		token := s.next()
		switch {
		case token != "" && token != terminator:
			continue
		case end == start:
			s.fail(start, "missing %s", what)
		case token == "":
			s.fail(start, "missing %s, unterminated name", terminator)
		}
		return s.source[start:end], start
	}
}

func (s *scanner) requireIdentifier(name string, start int) {
	if !py.IsIdentifier(name) {
		s.fail(start, "bad character in group name %s", py.Repr(name))
	}
}

// groupNumber reads a name that may be a number. For an identifier it returns -1.
func (s *scanner) groupNumber(name string, start int) int {
	n, err := py.Int(name)
	if err != nil || n.Sign() < 0 || cpython.RegexGroupNumberIsPlain.Made() && strings.Trim(name, digits) != "" {
		s.requireIdentifier(name, start)
		return -1
	}
	if n.Cmp(big.NewInt(math.MaxInt32/2)) >= 0 {
		s.fail(start, "invalid group reference %d", n)
	}
	return int(n.Int64())
}

// numericEscape finishes an escape that starts with a digit. It is octal if it starts with 0 or has three octal
// digits, and then group is 0. Otherwise it names a group with one or two digits.
func (s *scanner) numericEscape(token string) (char rune, group int) {
	start := s.at - len(token)
	if token == `\0` {
		return s.octal(start), 0
	}
	number := token[1:] + s.run(digits, 1)
	if len(number) == 2 && strings.Trim(number, octalDigits) == "" && isOneOf(s.peek(), octalDigits) {
		return s.octal(start), 0
	}
	group, _ = strconv.Atoi(number) // one or two digits
	return 0, group
}

// octal finishes the escape of up to three octal digits that starts at that offset.
func (s *scanner) octal(start int) rune {
	s.run(octalDigits, len(`\000`)-(s.at-start))
	escape := s.source[start:s.at]
	value, err := strconv.ParseUint(escape[1:], 8, 8)
	if err != nil {
		s.fail(start, "octal escape value %s outside of range 0-0o377", escape)
	}
	return rune(value)
}

// controlEscapes are those that mean one character in a set and in a template.
var controlEscapes = map[string]rune{
	`\a`: '\a', `\b`: '\b', `\f`: '\f', `\n`: '\n', `\r`: '\r', `\t`: '\t', `\v`: '\v', `\\`: '\\',
}

// refuseLetter fails on an escaped ASCII letter or digit that has no meaning.
func (s *scanner) refuseLetter(token string) {
	if len(token) == 2 && py.IsAlnum(rune(token[1])) {
		s.fail(s.at-len(token), "bad escape %s", token)
	}
}
