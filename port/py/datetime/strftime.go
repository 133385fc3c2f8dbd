package datetime

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

// Strftime is t.strftime(format). It has the GNU C library's additions, such as %-d and %e. What is no directive
// stays as it is. It fails only for a surrogate in the format, and only where Python does.
func Strftime(t time.Time, format string) (string, error) {
	if !cpython.StrftimeTakesAnyText.Made() {
		if _, err := py.Encode(format); err != nil {
			return "", err
		}
		format, _, _ = strings.Cut(format, "\x00")
		return libraryFormat(t, fillOwnDirectives(t, format)), nil
	}
	// The C library gets each run of ASCII by itself. Python copies what lies between that and the next "%".
	var out strings.Builder
	for rest := fillOwnDirectives(t, format); rest != ""; {
		var run, copied string
		run, rest = cutBefore(rest, func(r rune) bool { return r == 0 || r >= utf8.RuneSelf })
		copied, rest = cutBefore(rest, func(r rune) bool { return r == '%' })
		out.WriteString(libraryFormat(t, run) + copied)
	}
	return out.String(), nil
}

func cutBefore(text string, isEnd func(rune) bool) (before, rest string) {
	if i := strings.IndexFunc(text, isEnd); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// fillOwnDirectives replaces those that Python does not leave to the C library. They take no flags.
func fillOwnDirectives(t time.Time, format string) string {
	pairs := []string{
		"%%", "%%",
		"%f", fmt.Sprintf("%06d", microsecondOf(t)),
		"%z", offsetOf(t, ""),
		"%Z", strings.ReplaceAll(zoneNameOf(t), "%", "%%"),
	}
	if cpython.StrftimeKnowsColonZ.Made() {
		pairs = append(pairs, "%:z", offsetOf(t, ":"))
	}
	if cpython.StrftimePadsYear.Made() && t.Year() <= 1000 {
		for directive, padded := range map[string]string{"%Y": "%4Y", "%G": "%4G", "%C": "%2C", "%F": "%4Y-%m-%d"} {
			pairs = append(pairs, directive, libraryFormat(t, padded))
		}
	}
	return strings.NewReplacer(pairs...).Replace(format)
}

// directive is %[flags][width][E or O]letter.
type directive struct {
	source   string
	pad      byte // the last of the flags "_", "-" and "0", or 0
	upper    bool // the flag "^"
	swapCase bool // the flag "#"
	width    int
	modifier byte
	letter   rune // 0 if the format ends first
}

// cutDirective reads the directive that format starts with.
func cutDirective(format string) (dir directive, rest string) {
	rest = strings.TrimLeft(format[1:], "_-0^#")
	flags := format[1 : len(format)-len(rest)]
	if last := strings.LastIndexAny(flags, "_-0"); last >= 0 {
		dir.pad = flags[last]
	}
	dir.upper, dir.swapCase = strings.Contains(flags, "^"), strings.Contains(flags, "#")
	n := countDigits(rest)
	dir.width, _ = strconv.Atoi(rest[:n]) // 0 for no digits, and the largest int for too many
	rest = rest[n:]
	if strings.HasPrefix(rest, "E") || strings.HasPrefix(rest, "O") {
		dir.modifier, rest = rest[0], rest[1:]
	}
	letter, size := py.DecodeRune(rest)
	if size > 0 {
		dir.letter, rest = letter, rest[size:]
	}
	dir.source = format[:len(format)-len(rest)]
	return dir, rest
}

// libraryFormat is the C library's strftime. Python gives it a buffer of 256 times the format's length, rounded up,
// and returns "" if that is too small.
func libraryFormat(t time.Time, format string) string {
	room := 1024
	for room < 256*py.Len(format) {
		room *= 2
	}
	var out strings.Builder
	for {
		at := strings.IndexByte(format, '%')
		if at < 0 {
			return out.String() + format
		}
		out.WriteString(format[:at])
		var dir directive
		dir, format = cutDirective(format[at:])
		if dir.letter == 'z' {
			continue // The C library knows no zone, and does not even pad.
		}
		if dir.width >= room-out.Len() {
			return ""
		}
		fill := ' '
		if dir.pad == '0' {
			fill = '0'
		}
		out.WriteString(py.RJust(render(t, dir), dir.width, fill))
	}
}

// modified lists the letters that may follow each modifier, which changes nothing in the C locale.
var modified = map[byte]string{'E': "cCnpPrRstTuxXyYzZ%", 'O': "bBCdegGhHIjklmMnpPrRsStTuUVwWyzZ%"}

// shorthands stand for several directives.
var shorthands = map[rune]string{
	'c': "%a %b %e %H:%M:%S %Y", 'D': "%m/%d/%y", 'F': "%Y-%m-%d", 'r': "%I:%M:%S %p", 'R': "%H:%M",
	'T': "%H:%M:%S", 'x': "%m/%d/%y", 'X': "%H:%M:%S",
}

var wordLayouts = map[rune]string{'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'p': "PM", 'P': "pm"}

var constants = map[rune]string{'n': "\n", 't': "\t", '%': "%", 'Z': ""}

func render(t time.Time, dir directive) string {
	text := dir.source
	constant, isConstant := constants[dir.letter]
	number, length := numberOf(t, dir.letter)
	switch {
	case dir.modifier != 0 && !strings.ContainsRune(modified[dir.modifier], dir.letter):
		dir.upper = dir.upper || dir.swapCase && (dir.letter == 'b' || dir.letter == 'h')
	case isConstant:
		return constant
	case length > 0:
		return dir.padNumber(number, length)
	case dir.letter == 's':
		return strconv.FormatInt(withZone(t, time.Local).Unix(), 10)
	case dir.letter == 'P' || dir.letter == 'p' && dir.swapCase:
		return t.Format("pm")
	case wordLayouts[dir.letter] != "":
		text, dir.upper = t.Format(wordLayouts[dir.letter]), dir.upper || dir.swapCase
	case shorthands[dir.letter] != "":
		text = libraryFormat(t, shorthands[dir.letter])
	}
	if dir.upper {
		return strings.ToUpper(text) // The C library maps one letter to one, so ß stays, unlike in str.upper.
	}
	return text
}

func (dir directive) padNumber(number, length int) string {
	text := strconv.Itoa(number)
	switch {
	case dir.pad == '-':
		return text
	case dir.pad == '_' || dir.pad == 0 && strings.ContainsRune("ekl", dir.letter):
		return py.RJust(text, length, ' ')
	}
	return py.RJust(text, max(length, dir.width), '0')
}

// numberOf returns the value of a numeric directive and its usual length. For any other, the length is 0.
func numberOf(t time.Time, letter rune) (value, length int) {
	isoYear, isoWeek := t.ISOWeek()
	switch letter {
	case 'Y':
		return t.Year(), 1
	case 'y':
		return t.Year() % 100, 2
	case 'C':
		return t.Year() / 100, 1
	case 'G':
		return isoYear, 1
	case 'g':
		return isoYear % 100, 2
	case 'm':
		return int(t.Month()), 2
	case 'd', 'e':
		return t.Day(), 2
	case 'j':
		return t.YearDay(), 3
	case 'u':
		return daysSinceMonday(t) + 1, 1
	case 'w':
		return int(t.Weekday()), 1
	case 'U':
		return (t.YearDay() + 6 - int(t.Weekday())) / 7, 2
	case 'W':
		return (t.YearDay() + 6 - daysSinceMonday(t)) / 7, 2
	case 'V':
		return isoWeek, 2
	case 'H', 'k':
		return t.Hour(), 2
	case 'I', 'l':
		return (t.Hour()+11)%12 + 1, 2
	case 'M':
		return t.Minute(), 2
	case 'S':
		return t.Second(), 2
	}
	return 0, 0
}
