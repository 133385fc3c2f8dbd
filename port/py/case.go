package py

import (
	"strings"

	"taidiff/port/py/internal/ucd"
)

// Lower is str.lower.
func Lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	out := make([]byte, 0, len(s))
	for i, r := range Runes(s) {
		out = appendLower(out, s, i, r)
	}
	return string(out)
}

// Upper is str.upper.
func Upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return mapped(s, ucd.ToUpper.Get())
}

// CaseFold is str.casefold.
func CaseFold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return mapped(s, ucd.ToFolded.Get())
}

// Title is str.title. A word starts after anything that has no case, so "it's 2nd" becomes "It'S 2Nd".
func Title(s string) string {
	out := make([]byte, 0, len(s))
	inWord := false
	for i, r := range Runes(s) {
		if inWord {
			out = appendLower(out, s, i, r)
		} else {
			out = appendMapped(out, r, ucd.ToTitle.Get())
		}
		inWord = isLowercase(r) || isCapital(r)
	}
	return string(out)
}

// Capitalize is str.capitalize, which also lowers all but the first code point.
func Capitalize(s string) string {
	out := make([]byte, 0, len(s))
	for i, r := range Runes(s) {
		if i == 0 {
			out = appendMapped(out, r, ucd.ToTitle.Get())
		} else {
			out = appendLower(out, s, i, r)
		}
	}
	return string(out)
}

// SwapCase is str.swapcase.
func SwapCase(s string) string {
	out := make([]byte, 0, len(s))
	for i, r := range Runes(s) {
		switch {
		case ucd.Uppercase.Get().Has(r):
			out = appendLower(out, s, i, r)
		case isLowercase(r):
			out = appendMapped(out, r, ucd.ToUpper.Get())
		default:
			out = AppendRune(out, r)
		}
	}
	return string(out)
}

// IsLower is s.islower(): s has a letter with case, and all such letters are lower case.
func IsLower(s string) bool { return holdsAny(s, isLowercase) && !holdsAny(s, isCapital) }

// IsUpper is s.isupper(): s has a letter with case, and all such letters are upper case.
func IsUpper(s string) bool {
	return holdsAny(s, ucd.Uppercase.Get().Has) && !holdsAny(s, isLowercase) && !holdsAny(s, ucd.Titlecase.Get().Has)
}

// IsTitle is s.istitle().
func IsTitle(s string) bool {
	inWord := false
	for _, r := range Runes(s) {
		capital, lower := isCapital(r), isLowercase(r)
		if capital && inWord || lower && !inWord {
			return false
		}
		inWord = capital || lower
	}
	return holdsAny(s, isCapital)
}

func isLowercase(r rune) bool { return ucd.Lowercase.Get().Has(r) }

func isCapital(r rune) bool { return ucd.Uppercase.Get().Has(r) || ucd.Titlecase.Get().Has(r) }

func holdsAny(s string, test func(rune) bool) bool {
	return trimLeft(s, func(r rune) bool { return !test(r) }) != ""
}

func mapped(s string, mapping map[rune]string) string {
	out := make([]byte, 0, len(s))
	for _, r := range Runes(s) {
		out = appendMapped(out, r, mapping)
	}
	return string(out)
}

func appendMapped(out []byte, r rune, mapping map[rune]string) []byte {
	if text, ok := mapping[r]; ok {
		return append(out, text...)
	}
	return AppendRune(out, r)
}

// appendLower lowers r, which stands in s at that byte offset.
func appendLower(out []byte, s string, offset int, r rune) []byte {
	if r == 'Σ' && endsWord(s[:offset], s[offset+len("Σ"):]) {
		return append(out, "ς"...)
	}
	return appendMapped(out, r, ucd.ToLower.Get())
}

// endsWord is Unicode's Final_Sigma condition.
func endsWord(before, after string) bool {
	ignorable, cased := ucd.CaseIgnorable.Get().Has, ucd.Cased.Get().Has
	last, _ := decodeLastRune(trimRight(before, ignorable))
	next, _ := DecodeRune(trimLeft(after, ignorable))
	return cased(last) && !cased(next)
}
