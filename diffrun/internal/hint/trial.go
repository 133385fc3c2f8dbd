package hint

import (
	"slices"
	"strings"

	"taidiff/cases/wire"
	"taidiff/port/py"
)

// shows reports whether the two answers differ as these two results do: Python's, and that of the obvious Go.
func (e *evidence) shows(python, obvious any) bool {
	p, g := asValue(python), asValue(obvious)
	if wire.Equal(p, g) {
		return false
	}
	if gap, ok := sizeGap(p, g); ok {
		if seen, ok := sizeGap(e.Diff.Ref, e.Diff.Port); ok && gap != 0 && seen == gap {
			return true
		}
	}
	if _, isFlag := p.(bool); isFlag {
		return false
	}
	if wire.Equal(p, result(e.Ref)) && wire.Equal(g, result(e.Port)) {
		return true
	}
	want := changed(asText(p), asText(g))
	if want[0] == "" || want[1] == "" { // So little, such as a lost space, has many other causes.
		return changed(e.ref, e.port) == want && strings.Contains(e.ref, asText(p)) && strings.Contains(e.port, asText(g))
	}
	return changed(e.ref, e.port) == want
}

// showsOnlyRef reports whether the reference's answer holds Python's result, and the port's does not.
func (e *evidence) showsOnlyRef(python any, operand string) bool {
	p := asValue(python)
	if text, isText := p.(string); isText {
		return text != "" && text != operand && strings.Contains(e.ref, text) && !strings.Contains(e.port, text)
	}
	return wire.Equal(p, result(e.Ref)) || wire.Equal(p, e.Diff.Ref)
}

// sizeGap is a - b for numbers, and the same of their lengths for lists.
func sizeGap(a, b wire.Value) (gap float64, ok bool) {
	size := func(v wire.Value) (float64, bool) {
		if list, isList := v.(wire.Array); isList {
			return float64(len(list)), true
		}
		return asNumber(v)
	}
	m, aHasSize := size(a)
	n, bHasSize := size(b)
	return m - n, aHasSize && bHasSize
}

// result is what a function returned, or else its whole answer.
func result(answer wire.Value) wire.Value {
	o, _ := answer.(wire.Object)
	if value, returned := o.Lookup("ok"); returned {
		return value
	}
	return answer
}

func asValue(v any) wire.Value {
	switch v := v.(type) {
	case int:
		return wire.IntOf(v)
	case []string:
		list := wire.Array{}
		for _, item := range v {
			list = append(list, item)
		}
		return list
	}
	return v
}

// tried proves a trap by running Python's function and the obvious Go on each string of the input.
func tried[T any](python, obvious func(string) T) test {
	return func(e *evidence) bool {
		return slices.ContainsFunc(e.texts, func(s string) bool { return e.shows(python(s), obvious(s)) })
	}
}

// triedWithSizes is tried for functions that also take a width or a length.
func triedWithSizes(python, obvious func(s string, size int) string) test {
	return func(e *evidence) bool {
		return slices.ContainsFunc(e.sizes(), func(size int) bool {
			return slices.ContainsFunc(e.texts, func(s string) bool { return e.shows(python(s, size), obvious(s, size)) })
		})
	}
}

// triedInPairs is tried for functions of two strings, which may also be literals of the code, or empty.
func triedInPairs(python, obvious func(a, b string) string) test {
	return func(e *evidence) bool {
		operands := slices.Concat(e.texts, e.Code.Strings[:min(len(e.Code.Strings), maxOperands)], []string{""})
		return slices.ContainsFunc(operands, func(a string) bool {
			return slices.ContainsFunc(operands, func(b string) bool {
				p, g := python(a, b), obvious(a, b)
				return strings.Contains(e.ref, p) && strings.Contains(e.port, g) && e.shows(p, g)
			})
		})
	}
}

// triedAlone is tried for a function that Go has nothing like, so that ports write their own.
func triedAlone[T any](python func(string) (T, error)) test {
	return func(e *evidence) bool {
		return slices.ContainsFunc(e.texts, func(s string) bool {
			value, err := python(s)
			return err == nil && e.showsOnlyRef(value, s)
		})
	}
}

// disagree is a sign: Python's function and the obvious Go give other results for a string of the input.
func disagree[T comparable](python, obvious func(string) T) test {
	return func(e *evidence) bool {
		return slices.ContainsFunc(e.texts, func(s string) bool { return python(s) != obvious(s) })
	}
}

// hasRune is a sign: the input has such a code point.
func hasRune(matches func(rune) bool) test {
	return func(e *evidence) bool {
		for _, r := range py.Runes(strings.Join(e.texts, "")) {
			if matches(r) {
				return true
			}
		}
		return false
	}
}

func anyOf(tests ...test) test {
	return func(e *evidence) bool {
		return slices.ContainsFunc(tests, func(t test) bool { return t(e) })
	}
}

// lenient gives a function's result whether or not it fails.
func lenient[T any](f func(string) (T, error)) func(string) T {
	return func(s string) T {
		value, _ := f(s) // the zero value stands for the error
		return value
	}
}
