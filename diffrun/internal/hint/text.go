package hint

// The tests in this file try Python's functions and the obvious Go on the strings of the input.

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"taidiff/cases/wire"
	"taidiff/port/py"
	"taidiff/port/py/fnmatch"
	"taidiff/port/py/re"
	"taidiff/port/py/textwrap"
)

// maxRegexText bounds the text on which a pattern is tried, as Python's matcher may backtrack.
const maxRegexText = 200

func onlyPythonsSpace(r rune) bool { return py.IsSpace(r) && !unicode.IsSpace(r) }

func onlyPythonsLineEnd(r rune) bool {
	return r != '\n' && len(py.SplitLines(string(r)+"a", false)) == 2
}

func onlyOnesDigit(r rune) bool { return py.IsDigit(r) != unicode.IsDigit(r) }

func onlyOnesAlnum(r rune) bool { return py.IsAlnum(r) != (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func pythonLines(s string) []string { return py.SplitLines(s, false) }

func goLines(s string) []string { return strings.Split(s, "\n") }

// otherLineEnd is no sign if the port has more items, as Go's way of splitting gives fewer lines.
func otherLineEnd(e *evidence) bool {
	gap, hasSize := sizeGap(e.Diff.Ref, e.Diff.Port)
	_, isList := e.Diff.Ref.(wire.Array)
	return hasRune(onlyPythonsLineEnd)(e) && (!isList || !hasSize || gap >= 0)
}

func isInt(s string) bool {
	_, err := py.Int(s)
	return err == nil
}

func isGoInt(s string) bool {
	_, err := strconv.Atoi(s)
	return err == nil
}

func isFloat(s string) bool {
	_, err := py.Float(s)
	return err == nil
}

func isGoFloat(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

func byteCount(s string) int { return len(s) }

func firstChars(s string, n int) string { return py.Slice(s, 0, n) }

func firstBytes(s string, n int) string { return s[:min(n, len(s))] }

func paddedByChars(s string, n int) string { return py.LJust(s, n, ' ') }

func paddedByBytes(s string, n int) string { return s + strings.Repeat(" ", max(n-len(s), 0)) }

// crossesLength holds if a length that the code knows lies between a string's code points and its bytes. The
// smallest ones are left out, as nearly all code has them.
func crossesLength(e *evidence) bool {
	return slices.ContainsFunc(e.texts, func(s string) bool {
		return py.Len(s) < len(s) &&
			slices.ContainsFunc(e.sizes(), func(n int) bool { return n > 2 && py.Len(s) <= n && n <= len(s) })
	})
}

// literalPatterns yields what Python and Go find in each string of the input, for each literal that looks like a pattern
// and that both can compile.
func (e *evidence) literalPatterns(yield func(python, obvious []string) bool) {
	for _, literal := range e.Code.Strings {
		python, pythonErr := re.Compile(literal, 0)
		obvious, goErr := regexp.Compile(literal)
		if len(literal) < 2 || !strings.ContainsAny(literal, `\$`) || pythonErr != nil || goErr != nil {
			continue
		}
		for _, s := range e.texts {
			if len(s) > maxRegexText {
				continue
			}
			var found []string
			for match, err := range python.FindIter(s) {
				if err != nil {
					return
				}
				found = append(found, match.Group(0))
			}
			if !yield(found, obvious.FindAllString(s, -1)) {
				return
			}
		}
	}
}

func regexShows(e *evidence) bool {
	for python, obvious := range e.literalPatterns {
		if e.shows(python, obvious) {
			return true
		}
	}
	return false
}

func regexDisagrees(e *evidence) bool {
	for python, obvious := range e.literalPatterns {
		if !slices.Equal(python, obvious) {
			return true
		}
	}
	return false
}

func globDisagrees(e *evidence) bool {
	for _, glob := range slices.Concat(e.texts, e.Code.Strings) {
		for _, name := range e.texts {
			matches, _ := path.Match(glob, name) // ports take a bad pattern for no match
			if matches != fnmatch.MatchCase(name, glob) && (name != glob || len(e.texts) == 1) {
				return true
			}
		}
	}
	return false
}

func wrapShows(e *evidence) bool {
	return slices.ContainsFunc(append(e.sizes(), 70), func(width int) bool {
		return anyOf(
			triedAlone(func(s string) ([]string, error) { return textwrap.Wrap(s, width) }),
			triedAlone(func(s string) (string, error) { return textwrap.Fill(s, width) }),
			triedAlone(func(s string) (string, error) { return textwrap.Shorten(s, width) }),
		)(e)
	})
}

func decodeShows(e *evidence) bool {
	return slices.ContainsFunc(e.blobs, func(blob string) bool {
		python := py.DecodeReplace([]byte(blob))
		return e.shows(python, strings.ToValidUTF8(blob, "\ufffd")) || e.shows(python, string([]rune(blob))) ||
			e.shows(python, py.FSDecode(blob))
	})
}

// onlyPortFails holds if the port raised an error where the reference returned.
func onlyPortFails(e *evidence) bool {
	ref, _ := e.Ref.(wire.Object)
	port, _ := e.Port.(wire.Object)
	return ref.Get("error") == nil && port.Get("error") != nil
}
