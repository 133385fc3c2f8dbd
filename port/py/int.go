package py

import (
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	"taidiff/port/py/internal/cpython"
)

// asciiSpace is what int() and float() strip. Unlike str.strip, they keep U+001C to U+001F.
const asciiSpace = " \t\n\v\f\r"

// quotedLimit is how much of a bad literal int() quotes.
const quotedLimit = 200

// Int is int(v).
func Int(v any) (*big.Int, error) {
	switch v := canonical(v).(type) {
	case bool:
		if v {
			return big.NewInt(1), nil
		}
		return big.NewInt(0), nil
	case *big.Int:
		return v, nil
	case float64:
		if math.IsNaN(v) {
			return nil, Errorf("ValueError", "cannot convert float NaN to integer")
		}
		if math.IsInf(v, 0) {
			return nil, Errorf("OverflowError", "cannot convert float infinity to integer")
		}
		n, _ := big.NewFloat(v).Int(nil)
		return n, nil
	case string, []byte:
		return IntBase(v, 10)
	}
	return nil, Errorf("TypeError", "int() argument must be a string, a bytes-like object or a real number, not '%s'", TypeName(v))
}

// IntBase is int(v, base).
func IntBase(v any, base int) (*big.Int, error) {
	if base != 0 && base < 2 || base > 36 {
		return nil, Errorf("ValueError", "int() base must be >= 2 and <= 36, or 0")
	}
	var text string
	switch literal := v.(type) {
	case string:
		text = asciiNumber(literal)
	case []byte:
		text, v = string(literal), literal[:min(len(literal), quotedLimit)]
	default:
		return nil, Errorf("TypeError", "int() can't convert non-string with explicit base")
	}
	n, err := parseInt(text, base)
	if n == nil && err == nil {
		err = Errorf("ValueError", "invalid literal for int() with base %d: %s", base, Slice(Repr(v), 0, quotedLimit))
	}
	return n, err
}

// asciiNumber turns the digits and spaces of all scripts into ASCII, and other such text into "?".
func asciiNumber(s string) string {
	if isASCII(s) {
		return s
	}
	out := make([]byte, 0, len(s))
	for _, r := range Runes(s) {
		switch digit, isDigit := decimalValue(r); {
		case r < utf8.RuneSelf:
			out = append(out, byte(r))
		case isDigit:
			out = append(out, '0'+digit)
		case IsSpace(r):
			out = append(out, ' ')
		default:
			out = append(out, '?')
		}
	}
	return string(out)
}

var basePrefixes = map[string]int{"0b": 2, "0B": 2, "0o": 8, "0O": 8, "0x": 16, "0X": 16}

// parseInt gives neither a number nor an error for bad syntax.
func parseInt(text string, base int) (*big.Int, error) {
	sign, text := cutSign(strings.TrimLeft(text, asciiSpace))
	onlyZero := false
	if named := basePrefixes[text[:min(len(text), 2)]]; named != 0 && (base == 0 || base == named) {
		base, text = named, strings.TrimPrefix(text[2:], "_")
	} else if base == 0 {
		base, onlyZero = 10, strings.HasPrefix(text, "0")
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || digitValue(r) < base })
	body := text[:len(text)-len(rest)]
	if body == "" || body[0] == '_' || body[len(body)-1] == '_' || strings.Contains(body, "__") {
		return nil, nil
	}
	digits := strings.ReplaceAll(body, "_", "")
	rest = strings.TrimLeft(rest, asciiSpace)
	if isPowerOfTwo := base&(base-1) == 0; !isPowerOfTwo && len(digits) > maxDigits {
		// At this point Python takes a NUL for the end of the text.
		if rest != "" && rest[0] != 0 && cpython.IntChecksSyntaxFirst.Made() {
			return nil, nil
		}
		return nil, tooManyDigits(len(digits))
	}
	n, _ := new(big.Int).SetString(sign+digits, base)
	if rest != "" || onlyZero && n.Sign() != 0 {
		return nil, nil
	}
	return n, nil
}

func cutSign(text string) (sign, rest string) {
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		return text[:1], text[1:]
	}
	return "", text
}

// digitValue is above every base for what is no digit.
func digitValue(r rune) int {
	switch {
	case '0' <= r && r <= '9':
		return int(r - '0')
	case r < utf8.RuneSelf && IsAlpha(r):
		return int(r|0x20-'a') + 10
	}
	return math.MaxInt
}
