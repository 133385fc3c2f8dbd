package py

import (
	"fmt"
	"math/big"

	"taidiff/port/py/internal/cpython"
)

// canonical turns the Go types that are taken for convenience into those of a Python value.
func canonical(v any) any {
	switch v := v.(type) {
	case int:
		return big.NewInt(int64(v))
	case int64:
		return big.NewInt(v)
	case []string:
		list := make([]any, len(v))
		for i, s := range v {
			list[i] = s
		}
		return list
	}
	return v
}

// TypeName is type(v).__name__. It panics if v is no Python value.
func TypeName(v any) string {
	switch v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case *big.Int, int, int64:
		return "int"
	case float64:
		return "float"
	case string:
		return "str"
	case []byte:
		return "bytes"
	case []any, []string:
		return "list"
	case *Dict:
		return "dict"
	}
	panic(notValue(v))
}

func notValue(v any) string { return fmt.Sprintf("py: a Go %T is no Python value", v) }

// limits are the interpreter's bounds on nesting and on the digits of an integer, as they apply
// during one walk over a value or a text.
type limits struct {
	off   bool
	depth int
}

// maxDigits is the default of sys.get_int_max_str_digits.
const maxDigits = 4300

// enter steps into a container; during completes the error's sentence.
func (l *limits) enter(during string) error {
	l.depth++
	if !l.off && l.depth > cpython.MaxDepth() {
		return Errorf("RecursionError", "maximum recursion depth exceeded%s", during)
	}
	return nil
}

func (l *limits) leave() { l.depth-- }

func (l *limits) appendInt(out []byte, n *big.Int) ([]byte, error) {
	digits := n.Text(10)
	if !l.off && len(digits)+min(n.Sign(), 0) > maxDigits {
		return nil, Errorf("ValueError", "Exceeds the limit (%s) for integer string conversion; "+
			"use sys.set_int_max_str_digits() to increase the limit", digitLimit())
	}
	return append(out, digits...), nil
}

func tooManyDigits(count int) error {
	return Errorf("ValueError", "Exceeds the limit (%s) for integer string conversion: value has %d digits; "+
		"use sys.set_int_max_str_digits() to increase the limit", digitLimit(), count)
}

func digitLimit() string {
	if cpython.DigitLimitHasUnit.Made() {
		return fmt.Sprint(maxDigits, " digits")
	}
	return fmt.Sprint(maxDigits)
}
