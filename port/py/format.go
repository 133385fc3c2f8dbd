package py

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// Format is format(v, spec), and so f"{v:spec}". The type "n" follows the C locale, which does not group digits.
// A width or a number's precision above 2**28 gives a MemoryError.
func Format(v any, spec string) (string, error) {
	v = canonical(v)
	text, isText := v.(string)
	switch {
	case spec == "":
		return TryStr(v)
	case !isText && !isNumber(v):
		return "", Errorf("TypeError", "unsupported format string passed to %s.__format__", TypeName(v))
	}
	parsed, err := parseFormatSpec(spec, v)
	if err != nil {
		return "", err
	}
	n, isInt := asInt(v)
	switch {
	case isText && parsed.kind == 's':
		return parsed.text(text)
	case isInt && strings.ContainsRune("bcdoxXn", parsed.kind):
		return parsed.integer(n)
	case !isText && strings.ContainsRune("eEfFgGn%", parsed.kind), !isText && !isInt && parsed.kind == 0:
		x, err := Float(v)
		if err != nil {
			return "", err
		}
		return parsed.float(x)
	}
	return "", Errorf("ValueError", "Unknown format code '%s' for object of type '%s'", codeName(parsed.kind), TypeName(v))
}

func (spec formatSpec) text(s string) (string, error) {
	refused := ""
	switch {
	case spec.sign == ' ':
		refused = "Space"
	case spec.sign != 0:
		refused = "Sign"
	case spec.noNegativeZero:
		refused = "Negative zero coercion (z)"
	case spec.alternate:
		refused = "Alternate form (#)"
	case spec.align == '=':
		refused = "'=' alignment"
	}
	if refused != "" {
		return "", Errorf("ValueError", "%s not allowed in string format specifier", refused)
	}
	if spec.precision >= 0 {
		s = Slice(s, 0, spec.precision)
		spec.precision = -1
	}
	if err := spec.checkSize(); err != nil {
		return "", err
	}
	return spec.pad("", s, '<'), nil
}

func (spec formatSpec) integer(n *big.Int) (string, error) {
	switch {
	case spec.precision >= 0:
		return "", Errorf("ValueError", "Precision not allowed in integer format specifier")
	case spec.noNegativeZero:
		return "", Errorf("ValueError", "Negative zero coercion (z) not allowed in integer format specifier")
	case spec.kind == 'c':
		return spec.character(n)
	}
	prefix, digits, err := spec.intDigits(n)
	if err != nil {
		return "", err
	}
	return spec.number(prefix, digits, ""), nil
}

func (spec formatSpec) character(n *big.Int) (string, error) {
	switch {
	case spec.sign != 0:
		return "", Errorf("ValueError", "Sign not allowed with integer format specifier 'c'")
	case spec.alternate:
		return "", Errorf("ValueError", "Alternate form (#) not allowed with integer format specifier 'c'")
	case !n.IsInt64():
		return "", Errorf("OverflowError", "Python int too large to convert to C long")
	case !isCodePoint(n):
		return "", Errorf("OverflowError", "%%c arg not in range(0x110000)")
	}
	if err := spec.checkSize(); err != nil {
		return "", err
	}
	return spec.pad("", repeat(rune(n.Int64()), 1), '>'), nil
}

func isCodePoint(n *big.Int) bool { return n.IsUint64() && n.Uint64() <= unicode.MaxRune }

// intDigits returns the sign with any "0x", and the digits.
func (spec formatSpec) intDigits(n *big.Int) (prefix, digits string, err error) {
	if err := spec.checkSize(); err != nil {
		return "", "", err
	}
	prefix = spec.signOf(n.Sign() < 0)
	size := new(big.Int).Abs(n)
	base := basePrefixes["0"+string(spec.kind)]
	if base == 0 {
		digits, err = TryStr(size)
		return prefix, digits, err
	}
	if spec.alternate {
		prefix += "0" + string(spec.kind)
	}
	if spec.kind == 'X' {
		return prefix, strings.ToUpper(size.Text(base)), nil
	}
	return prefix, size.Text(base), nil
}

func (spec formatSpec) signOf(negative bool) string {
	switch {
	case negative:
		return "-"
	case spec.sign == '+' || spec.sign == ' ':
		return string(spec.sign)
	}
	return ""
}

func (spec formatSpec) float(x float64) (string, error) {
	if spec.precision > math.MaxInt32 {
		return "", Errorf("ValueError", "precision too big")
	}
	if err := spec.checkSize(); err != nil {
		return "", err
	}
	suffix := ""
	if spec.kind == '%' {
		x, suffix = x*100, "%"
	}
	text := spec.floatDigits(math.Abs(x))
	if strings.ContainsRune("EFG", spec.kind) {
		text = strings.ToUpper(text)
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	dropsSign := math.IsNaN(x) || spec.noNegativeZero && strings.Trim(mantissa, "0.") == ""
	whole, rest := cutDigits(text)
	if afterPoint, ok := strings.CutPrefix(rest, "."); ok && spec.fractionGrouping != 0 {
		fraction, exponent := cutDigits(afterPoint)
		rest = "." + group(fraction, 3, 3, spec.fractionGrouping) + exponent
	}
	return spec.number(spec.signOf(math.Signbit(x) && !dropsSign), whole, rest+suffix), nil
}

// floatDigits writes an x that is not negative, in lower case.
func (spec formatSpec) floatDigits(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return formatFloat(x)
	}
	precision := spec.precision
	if precision < 0 {
		precision = 6
	}
	var text string
	switch {
	case spec.kind == 'e' || spec.kind == 'E':
		text = strconv.FormatFloat(x, 'e', precision, 64)
	case spec.kind == 'f' || spec.kind == 'F' || spec.kind == '%':
		text = strconv.FormatFloat(x, 'f', precision, 64)
	case spec.kind == 0 && spec.precision < 0:
		text = formatFloat(x)
	default:
		text = spec.generalDigits(x, max(precision, 1))
	}
	if spec.alternate && !strings.Contains(text, ".") {
		whole, exponent := cutDigits(text)
		return whole + "." + exponent
	}
	return text
}

// generalDigits is the type "g". With no type, fixed notation needs room for a digit after the point.
func (spec formatSpec) generalDigits(x float64, significant int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', significant-1, 64), "e")
	power, _ := strconv.Atoi(exponent) // strconv wrote it
	exponent = "e" + exponent
	places := significant - 1 - power
	if power >= -4 && (places > 0 || places == 0 && spec.kind != 0) {
		mantissa, exponent = strconv.FormatFloat(x, 'f', places, 64), ""
	}
	if !spec.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if spec.kind == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}

// number groups the whole digits and pads the result. Zeros that pad are grouped too.
func (spec formatSpec) number(prefix, whole, rest string) string {
	if spec.grouping != 0 && whole != "" {
		size := 3
		if strings.ContainsRune("boxX", spec.kind) {
			size = 4
		}
		if spec.fill == '0' && spec.align == '=' {
			room := spec.width - len(prefix) - len(rest)
			whole = RJust(whole, room-(room-1)/(size+1), '0')
		}
		whole = group(whole, (len(whole)-1)%size+1, size, spec.grouping)
	}
	return spec.pad(prefix, whole+rest, '>')
}

// group puts a separator after the first digits, and then after each size of them.
func group(digits string, first, size int, separator rune) string {
	var out strings.Builder
	for i := range len(digits) {
		if i >= first && (i-first)%size == 0 {
			out.WriteRune(separator)
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}

func cutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}
