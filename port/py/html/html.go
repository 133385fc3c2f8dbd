// Package html is Python's html module, over the strings of package py.
//
// # Example
//
//	fmt.Println(html.Escape(`"it's"`, true))
//	fmt.Println(html.Unescape("a&#1;b &lt"))
//	// Output:
//	// &quot;it&#x27;s&quot;
//	// ab < <nil>
package html

import (
	_ "embed" // for entities.txt
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"taidiff/port/py"
)

// The file is written by oracle/export_tables.py, which states its format.
//
//go:embed entities.txt
var entityFile string

const (
	longestName = len("CounterClockwiseContourIntegral;")
	longestBare = len("frac12") // of the names that need no semicolon
)

// plainDigits is a length of number that is well within any limit of Python's on digits.
const plainDigits = 600

// entities gives the text for what follows "&": a name, or "#" and one of the low, irregular numbers.
var entities = sync.OnceValue(func() map[string]string {
	header, lines, _ := strings.Cut(entityFile, "\n")
	if strings.TrimSpace(header) != "format 1" {
		panic("html: entities.txt is not in format 1: run make data")
	}
	table := map[string]string{}
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line)
		text := ""
		for _, hex := range fields[1:] {
			point, err := strconv.ParseInt(hex, 16, 32)
			if err != nil {
				panic("html: entities.txt is damaged: " + err.Error())
			}
			text += string(rune(point))
		}
		table[fields[0]] = text
	}
	return table
})

var (
	markupEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	quoteEscaper  = strings.NewReplacer(`"`, "&quot;", "'", "&#x27;")
)

// Escape is html.escape(s, quote).
func Escape(s string, quote bool) string {
	s = markupEscaper.Replace(s)
	if quote {
		return quoteEscaper.Replace(s)
	}
	return s
}

// Unescape is html.unescape(s). Like Python it fails on a decimal reference of over 4,300 digits.
func Unescape(s string) (string, error) {
	var out strings.Builder
	out.Grow(len(s))
	for {
		before, after, found := strings.Cut(s, "&")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		text, size, err := reference(after)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		s = after[size:]
	}
}

// reference reads what follows an ampersand. Where that is no reference, it gives "&" and no size.
func reference(s string) (text string, size int, err error) {
	if strings.HasPrefix(s, "#") {
		return numeric(s)
	}
	table := entities()
	size = strings.IndexByte(s[:min(len(s), longestName)], ';') + 1
	if text, ok := table[s[:size]]; ok {
		return text, size, nil
	}
	for size = min(len(s), longestBare); size > 0; size-- {
		if text, ok := table[s[:size]]; ok {
			return text, size, nil
		}
	}
	return "&", 0, nil
}

func numeric(s string) (text string, size int, err error) {
	start, base := len("#"), 10
	if strings.HasPrefix(s, "#x") || strings.HasPrefix(s, "#X") {
		start, base = len("#x"), 16
	}
	number := 0
	for size = start; size < len(s) && digit(s[size]) < base; size++ {
		number = min(number*base+digit(s[size]), unicode.MaxRune+1)
	}
	if size == start {
		return "&", 0, nil
	}
	if size-start > plainDigits {
		if _, err := py.IntBase(s[start:size], base); err != nil {
			return "", 0, err
		}
	}
	if strings.HasPrefix(s[size:], ";") {
		size++
	}
	return character(rune(number)), size, nil
}

// digit gives the value of a hexadecimal digit, or 16 for any other byte.
func digit(c byte) int {
	switch lower := c | 0x20; {
	case c >= '0' && c <= '9':
		return int(c - '0')
	case lower >= 'a' && lower <= 'f':
		return int(lower-'a') + 10
	}
	return 16
}

func character(r rune) string {
	switch {
	case r > unicode.MaxRune || utf16.IsSurrogate(r):
		return string(unicode.ReplacementChar)
	case unicode.Is(unicode.Noncharacter_Code_Point, r): // the same in every Unicode version
		return ""
	case r > unicode.MaxLatin1:
		return string(r)
	}
	if text, ok := entities()["#"+strconv.Itoa(int(r))]; ok {
		return text
	}
	return string(r)
}
