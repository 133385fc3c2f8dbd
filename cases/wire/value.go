// Package wire is the value model of the worker protocol: JSON as Python writes it.
//
// Unlike encoding/json it keeps key order, integers of any size, the difference between 1 and 1.0, NaN and lone
// surrogates, because each of them can be the difference that a run is looking for.
package wire

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Value is nil, a bool, an Int, a float64, a string, an Array or an Object.
//
// A string is UTF-8, except that a surrogate stands as its own three bytes. Arbitrary bytes, such as a
// file's content, become a string through Text.
type Value = any

// Int is an integer of any size, in canonical decimal.
type Int string

// Array is a JSON array.
type Array []Value

// Object is a JSON object in its written order.
type Object []Member

// Member is one key of an Object.
type Member struct {
	Key   string
	Value Value
}

// IntOf returns n as an Int.
func IntOf[N int | int64](n N) Int { return Int(strconv.FormatInt(int64(n), 10)) }

// Lookup returns the value of the first member named key.
func (o Object) Lookup(key string) (Value, bool) {
	for _, m := range o {
		if m.Key == key {
			return m.Value, true
		}
	}
	return nil, false
}

// Get is Lookup with nil for a missing key.
func (o Object) Get(key string) Value {
	v, _ := o.Lookup(key)
	return v
}

// With returns a copy of o in which key has the value v. A new key goes last.
func (o Object) With(key string, v Value) Object {
	out := slices.Clone(o)
	for i := range out {
		if out[i].Key == key {
			out[i].Value = v
			return out
		}
	}
	return append(out, Member{key, v})
}

// Without returns a copy of o that lacks key.
func (o Object) Without(key string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return m.Key == key })
}

// Tagged returns the protocol's spelling of a value that JSON has no type for, such as bytes or a set.
func Tagged(kind string, v Value) Object { return Object{{"$py", kind}, {"v", v}} }

// Tag undoes Tagged. The kind is empty if v is not tagged.
func Tag(v Value) (kind string, inner Value) {
	if o, ok := v.(Object); ok && len(o) == 2 {
		kind, _ = o.Get("$py").(string)
		if inner, ok = o.Lookup("v"); ok {
			return kind, inner
		}
	}
	return "", nil
}

// Equal reports whether a and b are the same value. Key order counts, and floats compare by their bits, except that
// the protocol has only one NaN.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case Array:
		b, ok := b.(Array)
		return ok && slices.EqualFunc(a, b, Equal)
	case Object:
		b, ok := b.(Object)
		return ok && slices.EqualFunc(a, b, func(x, y Member) bool {
			return x.Key == y.Key && Equal(x.Value, y.Value)
		})
	case float64:
		b, ok := b.(float64)
		return ok && (math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b))
	}
	return a == b
}

// From converts what a TOML or JSON library decoded into an any. Maps have lost their order, so keys are sorted.
func From(v any) (Value, error) {
	switch v := v.(type) {
	case nil, bool, string, float64, Int, Array, Object:
		return v, nil
	case int:
		return IntOf(v), nil
	case int64:
		return IntOf(v), nil
	case interface{ Float64() (float64, error) }: // json.Number
		return Parse(fmt.Append(nil, v))
	case []any:
		out := make(Array, len(v))
		for i, item := range v {
			var err error
			if out[i], err = From(item); err != nil {
				return nil, err
			}
		}
		return out, nil
	case map[string]any:
		out := make(Object, 0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			item, err := From(v[key])
			if err != nil {
				return nil, err
			}
			out = append(out, Member{key, item})
		}
		return out, nil
	}
	return nil, fmt.Errorf("%v is not a JSON value; put it in quotes", v)
}
