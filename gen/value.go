package gen

import (
	"slices"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// valueSpec gives any JSON value, with the strings and floats of two specs.
type valueSpec struct {
	strings, floats spec
	arrays, objects spec
}

var (
	plainValues = newValueSpec(plainText, finiteFloats)
	anyValues   = newValueSpec(anyText, allFloats)
)

func newValueSpec(kind textKind, floats floatSpec) *valueSpec {
	values := &valueSpec{strings: textSpec{kind, unbounded}, floats: floats}
	values.arrays = listSpec{values, unbounded}
	values.objects = dictSpec{values.strings, values, unbounded}
	return values
}

func (values *valueSpec) draw(s *source) wire.Value {
	// The kinds from 14 up are containers, and there are fewer of those at each level.
	switch kind := s.below(16 + 12/(1+2*s.depth)); {
	case kind == 0:
		return pick(s, wire.Array{nil, nil, true, false})
	case kind == 1 && s.depth > 0:
		return pick(s, wire.Array{nil, true, false, wire.Array{}, wire.Object{}})
	case kind < 5:
		return intSpec{}.draw(s)
	case kind < 8:
		return values.floats.draw(s)
	case kind < 14:
		return values.strings.draw(s)
	case s.oneIn(60):
		return s.nestDeeply(values.strings.draw(s))
	case kind%2 == 0:
		return values.arrays.draw(s)
	}
	return values.objects.draw(s)
}

func (values *valueSpec) allows(v wire.Value) bool {
	switch v.(type) {
	case float64:
		return values.floats.allows(v)
	case string:
		return values.strings.allows(v)
	case wire.Array:
		return values.arrays.allows(v)
	case wire.Object:
		return values.objects.allows(v)
	}
	return true
}

// nestDeeply puts a value into many containers, though far fewer than Python's default recursion limit.
func (s *source) nestDeeply(v wire.Value) wire.Value {
	for range s.between(5, 40) {
		if s.oneIn(2) {
			v = wire.Object{{Key: pick(s, vocabulary), Value: v}}
		} else {
			v = wire.Array{v}
		}
	}
	return v
}

// isKey reports whether a string can be the key of an object that is encoded without a tag.
func isKey(key string) bool {
	return key != "$py" && (utf8.ValidString(key) || wire.Encode(key)[0] == '"')
}

// sliceSpec gives Python slices, which mostly fit the first argument.
type sliceSpec struct{}

func (sliceSpec) draw(s *source) wire.Value {
	size := 12
	if len(s.args) > 0 {
		size = sizeOf(s.args[0])
	}
	var start, stop, step wire.Value
	if !s.oneIn(4) {
		start = s.indexInto(size)
	}
	if !s.oneIn(4) {
		stop = s.indexInto(size)
	}
	if s.oneIn(3) {
		step = pick(s, wire.Array{wire.Int("-1"), wire.Int("2"), wire.IntOf(s.between(-4, 4)), s.indexInto(size)})
	}
	return wire.Tagged("slice", wire.Array{start, stop, step})
}

func (sliceSpec) allows(v wire.Value) bool {
	tag, content := wire.Tag(v)
	parts, _ := content.(wire.Array)
	refused := func(part wire.Value) bool { return part != nil && !intSpec{}.allows(part) }
	return tag == "slice" && len(parts) == 3 && !slices.ContainsFunc(parts, refused)
}
