package toolreg

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"unicode/utf8"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxNumber = 1 << 53

// loadDocument parses JSON that can be written back as UTF-8.
func loadDocument(source string) (any, error) {
	document, err := text.LoadJSON(source)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if !utf8.ValidString(spell(document)) {
		return nil, errors.New("a string holds a lone surrogate")
	}
	return document, nil
}

func spell(document any) string {
	spelled, _ := py.Encoder{Indent: new("  "), Unicode: true, NoLimits: true}.Dumps(document) // no limit is left to meet
	return spelled + "\n"
}

// place is a JSON value and its name in messages. All the places of a document share err, which keeps the first
// fault; after one, reads give zero values.
type place struct {
	value any
	where string
	err   *error
}

func (p place) fail(wanted string) {
	if *p.err == nil {
		*p.err = fmt.Errorf("%s must be %s", p.where, wanted)
	}
}

func (p place) member(key string) place {
	where := key
	if p.where != "" {
		where = p.where + "." + key
	}
	return place{text.Member[any](p.value, key), where, p.err}
}

// required reads a T.
func required[T any](p place) T {
	value, ok := p.value.(T)
	if !ok {
		switch any(value).(type) {
		case string:
			p.fail("a string")
		case bool:
			p.fail("true or false")
		case *big.Int:
			p.fail("an integer")
		case []any:
			p.fail("a list")
		default:
			p.fail("an object")
		}
	}
	return value
}

// optional reads a T or null.
func optional[T any](p place) (value T) {
	if p.value == nil {
		return value
	}
	return required[T](p)
}

// items reads a list of T, or null.
func items[T any](p place) []place {
	var places []place
	for i, item := range optional[[]any](p) {
		places = append(places, place{item, fmt.Sprintf("%s[%d]", p.where, i), p.err})
		required[T](places[i])
	}
	return places
}

func (p place) number() float64 {
	switch n := p.value.(type) {
	case nil:
		return 0
	case float64:
		if math.Abs(n) <= maxNumber {
			return n
		}
	case *big.Int:
		if n.CmpAbs(big.NewInt(maxNumber)) <= 0 {
			return float64(n.Int64())
		}
	}
	p.fail("a number within 2^53 of zero")
	return 0
}
