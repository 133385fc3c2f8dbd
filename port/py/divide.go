package py

import (
	"math"
	"math/big"

	"taidiff/port/py/internal/cpython"
)

// FloorDiv is a // b, which rounds down where Go's / rounds towards zero. Like /, it panics if b is 0.
func FloorDiv[T ~int | ~int32 | ~int64](a, b T) T {
	if a%b != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

// Mod is a % b, which has the sign of b where Go's has the sign of a. Like %, it panics if b is 0.
func Mod[T ~int | ~int32 | ~int64](a, b T) T { return a - b*FloorDiv(a, b) }

// FloorDivValue is a // b for any two numbers, and fails where Python does.
func FloorDivValue(a, b any) (any, error) {
	quotient, _, err := divide(a, b, "//")
	return quotient, err
}

// ModValue is a % b for any two numbers, and fails where Python does. For a str on the left, see [Percent].
func ModValue(a, b any) (any, error) {
	_, remainder, err := divide(a, b, "%")
	return remainder, err
}

func divide(a, b any, operator string) (quotient, remainder any, err error) {
	if !isNumber(a) || !isNumber(b) {
		return nil, nil, Errorf("TypeError", "unsupported operand type(s) for %s: '%s' and '%s'",
			operator, TypeName(a), TypeName(b))
	}
	m, aIsInt := asInt(a)
	n, bIsInt := asInt(b)
	if aIsInt && bIsInt {
		if n.Sign() == 0 {
			return nil, nil, zeroDivision("int " + operator)
		}
		quotient, remainder = divideInts(m, n)
		return quotient, remainder, nil
	}
	x, err := Float(a)
	if err != nil {
		return nil, nil, err
	}
	y, err := Float(b)
	if err != nil {
		return nil, nil, err
	}
	if y == 0 {
		return nil, nil, zeroDivision("float " + operator)
	}
	quotient, remainder = divideFloats(x, y)
	return quotient, remainder, nil
}

func divideInts(a, b *big.Int) (quotient, remainder *big.Int) {
	quotient, remainder = new(big.Int).QuoRem(a, b, new(big.Int))
	if remainder.Sign() == -b.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, b)
	}
	return quotient, remainder
}

// divideFloats starts from the exact remainder. Flooring a/b would be wrong where that rounds up: 1 // 0.1 is 9.
func divideFloats(a, b float64) (quotient, remainder float64) {
	remainder = math.Mod(a, b)
	nearlyWhole := (a - remainder) / b
	if remainder != 0 && (remainder < 0) != (b < 0) {
		remainder += b
		nearlyWhole--
	}
	quotient = math.Floor(nearlyWhole)
	if nearlyWhole-quotient > 0.5 {
		quotient++
	}
	if quotient == 0 {
		quotient = math.Copysign(0, a/b)
	}
	return quotient, math.Copysign(remainder, b)
}

func zeroDivision(operation string) error {
	message := "float modulo"
	switch {
	case cpython.OneZeroDivisionMessage.Made():
		message = "division by zero"
	case operation == "int //":
		message = "integer division or modulo by zero"
	case operation == "int %":
		message = "integer modulo by zero"
	case operation == "float //":
		message = "float floor division by zero"
	case cpython.FloatModuloNamesZero.Made():
		message = "float modulo by zero"
	}
	return &Error{Type: "ZeroDivisionError", Message: message}
}

// asInt returns the value of an int or a bool.
func asInt(v any) (*big.Int, bool) {
	switch v.(type) {
	case bool, int, int64, *big.Int:
		n, _ := Int(v)
		return n, true
	}
	return nil, false
}

func isNumber(v any) bool {
	switch v.(type) {
	case bool, int, int64, *big.Int, float64:
		return true
	}
	return false
}
