// Package shlex is Python's shlex.split and shlex.quote, over the strings of package py.
//
// # Example
//
//	words, err := shlex.Split(`echo "a b"c ''`)
//	fmt.Printf("%q %v\n", words, err)
//	fmt.Println(shlex.Quote("it's"))
//	// Output:
//	// ["echo" "a bc" ""] <nil>
//	// 'it'"'"'s'
package shlex

import (
	"strings"

	"taidiff/port/py"
)

const blanks = " \t\r\n"

// Quote is shlex.quote(s).
func Quote(s string) string {
	if py.Every(s, isSafe) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'"'"'`) + "'"
}

func isSafe(r rune) bool { return r <= 'z' && py.IsWord(r) || strings.ContainsRune("@%+=:,./-", r) }

// Splitter holds the options of shlex.split. The zero value has Python's defaults.
type Splitter struct {
	Comments bool
	NotPOSIX bool // posix=False: quotes stay, count only at the start of a word, and nothing escapes
}

// Split is shlex.split(s).
func Split(s string) ([]string, error) { return Splitter{}.Split(s) }

// Split is shlex.split(s) with these options.
func (o Splitter) Split(s string) ([]string, error) {
	l := lexer{Splitter: o, rest: s}
	var words []string
	for l.skipGap(); l.rest != ""; l.skipGap() {
		if err := l.readWord(); err != nil {
			return nil, err
		}
		words, l.word = append(words, string(l.word)), l.word[:0]
	}
	return words, nil
}

type lexer struct {
	Splitter
	rest string
	word []byte
}

func (l *lexer) next() byte {
	c := l.rest[0]
	l.rest = l.rest[1:]
	return c
}

func (l *lexer) skipComment() bool {
	found := l.Comments && strings.HasPrefix(l.rest, "#")
	if found {
		_, l.rest, _ = strings.Cut(l.rest, "\n")
	}
	return found
}

func (l *lexer) skipGap() {
	for more := true; more; more = l.skipComment() {
		l.rest = strings.TrimLeft(l.rest, blanks)
	}
}

func (l *lexer) readWord() (err error) {
	if quote := l.rest[0]; l.NotPOSIX && isQuote(quote) {
		l.word = append(l.word, l.next())
		err = l.readQuoted(quote)
		l.word = append(l.word, quote)
		return err
	}
	for err == nil && l.rest != "" && strings.IndexByte(blanks, l.rest[0]) < 0 {
		if l.skipComment() {
			if l.NotPOSIX {
				continue // Python joins the word to the start of the next line
			}
			break
		}
		switch c := l.next(); {
		case isQuote(c) && !l.NotPOSIX:
			err = l.readQuoted(c)
		case c == '\\' && !l.NotPOSIX:
			err = l.readEscaped()
		default:
			l.word = append(l.word, c)
		}
	}
	return err
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func (l *lexer) readQuoted(quote byte) error {
	for l.rest != "" {
		switch c := l.next(); {
		case c == quote:
			return nil
		case c == '\\' && quote == '"' && !l.NotPOSIX && (l.rest == "" || l.rest[0] == '"' || l.rest[0] == '\\'):
			if err := l.readEscaped(); err != nil {
				return err
			}
		default:
			l.word = append(l.word, c)
		}
	}
	return py.Errorf("ValueError", "No closing quotation")
}

func (l *lexer) readEscaped() error {
	if l.rest == "" {
		return py.Errorf("ValueError", "No escaped character")
	}
	l.word = append(l.word, l.next())
	return nil
}
