// Package py gives Go the behaviour of CPython's strings, numbers and JSON, byte for byte.
//
// A Python str is a Go string in generalised UTF-8: a surrogate code point takes its own three
// bytes and two of them are never merged, so +, ==, < and the searches of package strings mean
// what they do in Python. Range loops and []rune do not know surrogates; use [Runes]. Bytes from
// outside become a str through [Decode], [DecodeReplace] or [FSDecode].
//
// A Python value is an any that holds nil, bool, *big.Int, float64, string, []byte, []any or
// *[Dict]. What prints a value also takes int, int64 and []string.
//
// Where Python raises, the error is an *[Error]. [SetVersion] chooses the CPython to follow.
//
// # Example
//
//	fmt.Println(py.Len("naïve"), py.Slice("naïve", -3, math.MaxInt), py.Upper("maß"))
//	fmt.Println(py.Dumps(py.NewDict("z", 1.0, "a", "<é>")))
//	fmt.Println(py.FloorDiv(-7, 2), py.Mod(-7, 3), py.Round(2.675, 2))
//	fmt.Println(py.Format(1234567.891, ",.2f"))
//	fmt.Println(py.Percent("%-4s|%r", "é", nil))
//	// Output:
//	// 5 ïve MASS
//	// {"z": 1.0, "a": "<\u00e9>"}
//	// -4 2 2.67
//	// 1,234,567.89 <nil>
//	// é   |None <nil>
package py

import "fmt"

// Error is a Python exception.
type Error struct {
	Type    string // the bare class name
	Message string // str(exception)
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an exception of the named class.
func Errorf(class, format string, args ...any) *Error {
	return &Error{Type: class, Message: fmt.Sprintf(format, args...)}
}
