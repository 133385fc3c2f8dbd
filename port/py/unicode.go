package py

import (
	"unicode/utf8"

	"taidiff/port/py/internal/ucd"
)

// IsSpace is str.isspace for one code point, and \s in a regular expression.
func IsSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return '\t' <= r && r <= '\r' || 0x1c <= r && r <= ' '
	}
	return ucd.Space.Get().Has(r)
}

// IsAlpha is str.isalpha for one code point.
func IsAlpha(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return ucd.Alpha.Get().Has(r)
}

// IsAlnum is str.isalnum for one code point.
func IsAlnum(r rune) bool {
	if r < utf8.RuneSelf {
		return IsAlpha(r) || IsDecimal(r)
	}
	return ucd.Alnum.Get().Has(r)
}

// IsDigit is str.isdigit for one code point. It holds for "²", which int() refuses.
func IsDigit(r rune) bool {
	return IsDecimal(r) || r >= utf8.RuneSelf && ucd.Digit.Get().Has(r)
}

// IsDecimal is str.isdecimal for one code point, and \d in a regular expression.
func IsDecimal(r rune) bool {
	_, ok := decimalValue(r)
	return ok
}

// IsNumeric is str.isnumeric for one code point. It holds for "½" and "四".
func IsNumeric(r rune) bool {
	return IsDecimal(r) || r >= utf8.RuneSelf && ucd.Numeric.Get().Has(r)
}

// IsIdentifier is s.isidentifier().
func IsIdentifier(s string) bool {
	first, _ := DecodeRune(s)
	return Every(s, ucd.IdentifierPart.Get().Has) && ucd.IdentifierStart.Get().Has(first)
}

// IsWord is \w in a regular expression.
func IsWord(r rune) bool { return r == '_' || IsAlnum(r) }

// IsPrintable is str.isprintable for one code point.
func IsPrintable(r rune) bool {
	if r < utf8.RuneSelf {
		return ' ' <= r && r <= '~'
	}
	return ucd.Printable.Get().Has(r)
}

// HidesDelimiter reports whether NFKC changes r into text that holds one of "/?#@:".
func HidesDelimiter(r rune) bool { return r >= utf8.RuneSelf && ucd.HidesDelimiter.Get().Has(r) }

// decimalValue relies on Unicode's promise that decimal digits come in runs from 0 to 9.
func decimalValue(r rune) (byte, bool) {
	if r < utf8.RuneSelf {
		return byte(r - '0'), '0' <= r && r <= '9'
	}
	set := ucd.Decimal.Get()
	i, found := set.Find(r)
	if !found {
		return 0, false
	}
	return byte((r - set[i].First) % 10), true
}
