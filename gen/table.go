package gen

import (
	"fmt"
	"math"
	"math/big"

	"taidiff/cases/wire"
)

// maxLength is the largest minimum length that a spec may ask for.
const maxLength = 1 << 20

// table is a spec's table or a JSON Schema, with its place for errors.
type table struct {
	place string
	wire.Object
}

// at returns the place of a key, or of the table itself for "".
func (t table) at(key string) string {
	if key == "" {
		return t.place
	}
	return t.place + "." + key
}

func (t table) errorf(key, format string, args ...any) error {
	return fmt.Errorf("%s: %w", t.at(key), fmt.Errorf(format, args...))
}

func (t table) has(key string) bool {
	_, ok := t.Lookup(key)
	return ok
}

func (t table) text(key string) (string, error) {
	text, ok := t.Get(key).(string)
	if !ok {
		return "", t.errorf(key, "got %s, want a string", wire.Encode(t.Get(key)))
	}
	return text, nil
}

// parsed returns the value that a key spells as JSON text.
func (t table) parsed(key string) (wire.Value, error) {
	text, err := t.text(key)
	if err != nil {
		return nil, err
	}
	v, err := wire.Parse([]byte(text))
	if err != nil {
		return nil, t.errorf(key, "not JSON: %w", err)
	}
	return v, nil
}

func (t table) items(key string) (wire.Array, error) {
	items, _ := t.Get(key).(wire.Array)
	if len(items) == 0 {
		return nil, t.errorf(key, "got %s, want an array that is not empty", wire.Encode(t.Get(key)))
	}
	return items, nil
}

// bounds reads a range of lengths. Both keys are optional.
func (t table) bounds(minKey, maxKey string) (bounds, error) {
	ends := [2]int{unbounded.min, unbounded.max}
	for i, key := range []string{minKey, maxKey} {
		if !t.has(key) {
			continue
		}
		n, ok := smallInt(t.Get(key))
		if !ok || n < 0 || i == 0 && n > maxLength {
			return unbounded, t.errorf(key, "got %s, want a length from 0 to %d", wire.Encode(t.Get(key)), maxLength)
		}
		ends[i] = min(n, unbounded.max)
	}
	if ends[0] > ends[1] {
		return unbounded, t.errorf("", "%s is above %s", minKey, maxKey)
	}
	return bounds{ends[0], ends[1]}, nil
}

// number returns a key's exact value, or nil if it is absent.
func (t table) number(key string) (*big.Rat, error) {
	switch v := t.Get(key).(type) {
	case nil:
		return nil, nil
	case wire.Int:
		return new(big.Rat).SetInt(bigOf(v)), nil
	case float64:
		if finite(v) {
			return new(big.Rat).SetFloat64(v), nil
		}
	}
	return nil, t.errorf(key, "got %s, want a finite number", wire.Encode(t.Get(key)))
}

// limit is one end of a range of numbers.
type limit struct {
	value            *big.Rat
	upper, exclusive bool
}

// limits reads the keys of a lower and an upper bound, and then those of exclusive ones, if given.
func (t table) limits(keys []string) ([]limit, error) {
	var out []limit
	for i, key := range keys {
		value, err := t.number(key)
		if err != nil {
			return nil, err
		}
		if value != nil {
			out = append(out, limit{value: value, upper: i%2 == 1, exclusive: i >= 2})
		}
	}
	return out, nil
}

// intSpec reads a range of integers. The keys are those of limits.
func (t table) intSpec(keys ...string) (intSpec, error) {
	var r intSpec
	limits, err := t.limits(keys)
	for _, l := range limits {
		n := new(big.Int).Div(l.value.Num(), l.value.Denom()) // Div rounds down.
		switch {
		case l.upper && l.exclusive && l.value.IsInt():
			n.Sub(n, big.NewInt(1))
		case !l.upper && (l.exclusive || !l.value.IsInt()):
			n.Add(n, big.NewInt(1))
		}
		if l.upper && (r.hi == nil || n.Cmp(r.hi) < 0) {
			r.hi = n
		} else if !l.upper && (r.lo == nil || n.Cmp(r.lo) > 0) {
			r.lo = n
		}
	}
	if r.lo != nil && r.hi != nil && r.lo.Cmp(r.hi) > 0 {
		err = t.errorf("", "no integer lies between %s and %s", keys[0], keys[1])
	}
	return r, err
}

// floatSpec reads a range of finite floats. The keys are those of limits.
func (t table) floatSpec(keys ...string) (floatSpec, error) {
	r := finiteFloats
	limits, err := t.limits(keys)
	for _, l := range limits {
		f, _ := l.value.Float64()
		switch {
		case l.upper && l.exclusive:
			r.hi = min(r.hi, math.Nextafter(f, math.Inf(-1)))
		case l.upper:
			r.hi = min(r.hi, f)
		case l.exclusive:
			r.lo = max(r.lo, math.Nextafter(f, math.Inf(1)))
		default:
			r.lo = max(r.lo, f)
		}
	}
	if r.lo > r.hi || math.IsInf(r.lo, 1) || math.IsInf(r.hi, -1) {
		err = t.errorf("", "no float lies between %s and %s", keys[0], keys[1])
	}
	return r, err
}

// filtered puts a filter on a spec whose draws are not always allowed. It fails if none seems to be.
func (t table) filtered(inner spec) (spec, error) {
	filter := &filterSpec{inner: inner}
	if err := filter.probe(); err != nil {
		return nil, t.errorf("", "%w", err)
	}
	return filter, nil
}
