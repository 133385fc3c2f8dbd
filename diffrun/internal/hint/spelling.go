package hint

// The tests in this file read the two answers, and need no input. So they also serve conversations.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/port/py"
)

var (
	numberToken  = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]\d+)?`)
	groupedToken = regexp.MustCompile(`\d+(,\d{3})*`)
	wordToken    = regexp.MustCompile(`<nil>|[A-Za-z]+`)
	timeToken    = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)`)
)

// worded holds if the reference's answer has one of Python's messages, and the port's does not.
func worded(pattern string) test {
	message := regexp.MustCompile(pattern)
	return func(e *evidence) bool { return message.MatchString(e.ref) && !message.MatchString(e.port) }
}

var errno = regexp.MustCompile(`\[Errno \d+\] ([A-Za-z ]+)`)

func goWordedErrno(e *evidence) bool {
	found := errno.FindStringSubmatch(e.ref)
	return found != nil && !errno.MatchString(e.port) && strings.Contains(e.port, strings.ToLower(found[1]))
}

func spelledJSON(e *evidence) bool {
	switch e.Diff.Way.Kind {
	case compare.JSONNumberSpelling, compare.JSONWhiteSpace, compare.JSONEscapes:
		return true
	case compare.KeyOrder:
		return strings.Contains(e.Diff.Path, "@fromstr") && sortedKeys(e)
	}
	return false
}

// spelledJSONInText finds the same within other text.
func spelledJSONInText(e *evidence) bool {
	before, ref, port := e.ref[:e.at], e.ref[e.at:], e.port[e.at:]
	if strings.HasSuffix(before, `":`) || strings.HasSuffix(before, `",`) {
		return ref != "" && port != "" && strings.HasPrefix(ref, " "+port[:1])
	}
	escapes := func(escaped, plain string) bool {
		r, size := utf8.DecodeRuneInString(plain)
		return size > 0 && strings.HasPrefix(escaped, fmt.Sprintf(`\u%04x`, utf16.Encode([]rune{r})[0]))
	}
	return escapes(ref, port) || escapes(port, ref)
}

func sortedKeys(e *evidence) bool {
	keys, _ := e.Diff.Port.(wire.Array)
	return e.Diff.Way.Kind == compare.KeyOrder &&
		slices.IsSortedFunc(keys, func(a, b wire.Value) int { return strings.Compare(asText(a), asText(b)) })
}

func spelledFloat(e *evidence) bool {
	ref, port := e.tokens(numberToken)
	x, err := strconv.ParseFloat(ref, 64)
	_, isText := e.Diff.Ref.(string)
	return isText && err == nil && ref == py.Repr(x) && (port == fmt.Sprint(x) || port == strconv.FormatFloat(x, 'f', -1, 64))
}

func lostGrouping(e *evidence) bool {
	ref, port := e.tokens(groupedToken)
	return ref != "" && strings.ReplaceAll(ref, ",", "") == port
}

func spelledConstant(e *evidence) bool {
	ref, port := e.tokens(wordToken)
	return slices.Contains([]string{"True true", "False false", "None <nil>"}, ref+" "+port)
}

// spelledQuotes finds Go's %q, or its %v of a []string.
func spelledQuotes(e *evidence) bool {
	ref, port := e.ref[e.at:], e.port[e.at:]
	if quoted, err := strconv.QuotedPrefix(port); err == nil && port[0] == '"' {
		text, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		return strings.HasPrefix(ref, py.Repr(text))
	}
	return strings.HasSuffix(e.ref[:e.at], "[") && strings.HasPrefix(ref, "'")
}

func spelledTime(e *evidence) bool {
	ref, port := e.tokens(timeToken)
	a, refErr := time.Parse(time.RFC3339, ref)
	b, portErr := time.Parse(time.RFC3339, port)
	_, refOffset := a.Zone()
	_, portOffset := b.Zone()
	return refErr == nil && portErr == nil && a.Equal(b) && refOffset == portOffset && !strings.HasSuffix(ref, "Z")
}

// cutCharacter holds if the port's text has the first bytes of a character that the reference's has whole. The worker
// sends each such byte as a surrogate.
func cutCharacter(e *evidence) bool {
	whole, size := utf8.DecodeRuneInString(e.ref[e.at:])
	first, _ := py.DecodeRune(e.port[e.at:])
	return size > 1 && whole != utf8.RuneError && first == 0xdc00+rune(e.ref[e.at])
}

func (e *evidence) numberTokens() (ref, port float64, ok bool) {
	refText, portText := e.tokens(numberToken)
	ref, refErr := strconv.ParseFloat(refText, 64)
	port, portErr := strconv.ParseFloat(portText, 64)
	return ref, port, refErr == nil && portErr == nil
}

func roundedTowardsZero(e *evidence) bool {
	ref, port, ok := e.numberTokens()
	return ok && ref < 0 && port == ref+1
}

// signedRemainder holds if the numbers lie on both sides of zero, and a divisor apart.
func signedRemainder(e *evidence) bool {
	ref, port, ok := e.numberTokens()
	return ok && ref*port < 0 && slices.Contains(e.numbers, ref-port)
}

// roundedAwayFromZero holds if a number of the input shows it, or if the port has the odd whole number after an even one.
func roundedAwayFromZero(e *evidence) bool {
	ref, port, ok := e.numberTokens()
	for places := range 7 {
		scale := math.Pow10(places)
		for _, x := range e.numbers {
			if ok && ref == py.Round(x, places) && port == math.Round(x*scale)/scale {
				return true
			}
		}
	}
	return ok && math.Mod(ref, 2) == 0 && math.Abs(port) == math.Abs(ref)+1 && ref*port >= 0
}

// goSortsStablyUpTo is the length up to which Go's unstable sorts happen to be stable.
const goSortsStablyUpTo = 12

func unstableSort(e *evidence) bool {
	items, _ := e.Diff.Ref.(wire.Array)
	return e.Diff.Way.Kind == compare.ItemOrder && len(items) > goSortsStablyUpTo
}

func otherHunks(e *evidence) bool {
	return strings.Contains(e.ref[:min(e.at+len("@@ -"), len(e.ref))], "@@ -") && strings.Contains(e.port, "@@ -")
}
