package py

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Float is float(v).
func Float(v any) (float64, error) {
	var text string
	switch v := canonical(v).(type) {
	case float64:
		return v, nil
	case bool, *big.Int:
		n, _ := Int(v)
		f, _ := n.Float64()
		if math.IsInf(f, 0) {
			return 0, Errorf("OverflowError", "int too large to convert to float")
		}
		return f, nil
	case string:
		text = asciiNumber(v)
	case []byte:
		text = string(v)
	default:
		return 0, Errorf("TypeError", "float() argument must be a string or a real number, not '%s'", TypeName(v))
	}
	text = strings.Trim(text, asciiSpace)
	if !isASCII(text) || !floatSyntax().MatchString(text) {
		return 0, Errorf("ValueError", "could not convert string to float: %s", Repr(v))
	}
	if _, unsigned := cutSign(text); strings.EqualFold(unsigned, "nan") {
		return math.NaN(), nil
	}
	return parseDecimal(strings.ReplaceAll(text, "_", "")), nil
}

var floatSyntax = sync.OnceValue(func() *regexp.Regexp {
	const digits = `\d(?:_?\d)*`
	return regexp.MustCompile(`(?i)^[+-]?(?:inf|infinity|nan|(?:` + digits + `\.?|(?:` + digits + `)?\.` + digits + `)(?:e[+-]?` + digits + `)?)$`)
})

// parseDecimal converts well-formed text. What is too large becomes an infinity, as in Python.
func parseDecimal(text string) float64 {
	if len(text) > longDecimal {
		text = leadWithPoint(text)
	}
	f, _ := strconv.ParseFloat(text, 64)
	return f
}

// longDecimal is well below the 800 digits that strconv keeps count of before the point.
const longDecimal = 400

// leadWithPoint moves the point to just before the first significant digit. strconv misplaces it
// when the digits are many and the exponent makes up for them.
func leadWithPoint(text string) string {
	sign, text := cutSign(strings.ToLower(text))
	mantissa, exponent, _ := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	power, ok := new(big.Int).SetString(exponent, 10)
	if !ok {
		power = new(big.Int)
	}
	power.Add(power, big.NewInt(int64(len(digits)-len(fraction))))
	return sign + "0." + digits + "e" + power.String()
}

// Past these places, rounding a float changes nothing or leaves nothing.
const mostPlaces, fewestPlaces = 323, -308

// Round is round(x, places): half to even, on the exact value of x. Where Python raises
// OverflowError, which takes negative places, it gives an infinity.
func Round(x float64, places int) float64 {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0) || places > mostPlaces:
		return x
	case places < fewestPlaces:
		return math.Copysign(0, x)
	case places >= 0:
		return parseDecimal(strconv.FormatFloat(x, 'f', places, 64))
	}
	f, _ := roundToTens(new(big.Rat).SetFloat64(x), -places).Float64()
	return math.Copysign(f, x)
}

// RoundValue is round(number, places) for any value, with nil for None.
func RoundValue(number any, places *int) (any, error) {
	switch x := canonical(number).(type) {
	case bool, *big.Int:
		n, _ := Int(x)
		if places == nil || *places >= 0 {
			return n, nil
		}
		if *places < -n.BitLen() {
			return new(big.Int), nil
		}
		return roundToTens(new(big.Rat).SetInt(n), -*places), nil
	case float64:
		if places == nil {
			return Int(math.RoundToEven(x))
		}
		rounded := Round(x, *places)
		if math.IsInf(rounded, 0) && !math.IsInf(x, 0) {
			return nil, Errorf("OverflowError", "rounded value too large to represent")
		}
		return rounded, nil
	}
	return nil, Errorf("TypeError", "type %s doesn't define __round__ method", TypeName(number))
}

// roundToTens gives the multiple of 10**power nearest to x, and the even one at a tie.
func roundToTens(x *big.Rat, power int) *big.Int {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(power)), nil)
	divisor := new(big.Int).Mul(unit, x.Denom())
	units, rest := new(big.Int).DivMod(x.Num(), divisor, new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(divisor); side > 0 || side == 0 && units.Bit(0) == 1 {
		units.Add(units, big.NewInt(1))
	}
	return units.Mul(units, unit)
}
