package gen

import (
	"slices"
	"unicode/utf8"

	"taidiff/cases/wire"
)

var (
	boolSpec = choice(wire.Array{false, true})
	nullSpec = choice(wire.Array{nil})
)

// valueSpec gives any JSON value. With wild that includes lone surrogates, NaN and the infinities.
func valueSpec(wild bool) spec {
	text, floats := plainText.spec(unbounded), finiteFloats
	if floats.special = wild; wild {
		text = anyText.spec(unbounded)
	}
	var self, array, object spec
	self.draw = func(s *source) wire.Value {
		kind := s.below(16 + 12/(1+2*s.depth))
		switch {
		case kind == 0:
			return pick(s, wire.Array{nil, nil, true, false})
		case kind == 1 && s.depth > 0:
			return pick(s, wire.Array{nil, true, false, wire.Array{}, wire.Object{}})
		case kind < 5:
			return intRange{}.draw(s)
		case kind < 8:
			return floats.draw(s)
		case kind < 14:
			return text.draw(s)
		case s.oneIn(60):
			return s.bury(text.draw(s))
		case kind%2 == 0:
			return array.draw(s)
		}
		return object.draw(s)
	}
	self.allows = func(v wire.Value) bool {
		switch v.(type) {
		case float64:
			return floats.allows(v)
		case string:
			return text.allows(v)
		case wire.Array:
			return array.allows(v)
		case wire.Object:
			return object.allows(v)
		}
		return true
	}
	array, object = list(self, unbounded), dict(text, self, unbounded)
	return self
}

// bury nests a value deeply, though well within the default recursion limit of Python.
func (s *source) bury(v wire.Value) wire.Value {
	for range s.between(5, 40) {
		if s.oneIn(2) {
			v = wire.Array{v}
		} else {
			v = wire.Object{{Key: pick(s, vocabulary), Value: v}}
		}
	}
	return v
}

// isKey reports whether a string can be the key of an object that travels without a tag.
func isKey(key string) bool {
	return key != "$py" && (utf8.ValidString(key) || wire.Encode(key)[0] == '"')
}

func sliceSpec() spec {
	return spec{
		draw: func(s *source) wire.Value {
			size := 12
			if len(s.args) > 0 {
				size = sizeOf(s.args[0])
			}
			ends := wire.Array{nil, nil, nil}
			for i := range 2 {
				if !s.oneIn(4) {
					ends[i] = s.indexInto(size)
				}
			}
			if s.oneIn(3) {
				ends[2] = pick(s, wire.Array{wire.Int("-1"), wire.Int("2"), wire.IntOf(s.between(-4, 4)), s.indexInto(size)})
			}
			return wire.Tagged("slice", ends)
		},
		allows: func(v wire.Value) bool {
			kind, inner := wire.Tag(v)
			ends, _ := inner.(wire.Array)
			return kind == "slice" && len(ends) == 3 &&
				!slices.ContainsFunc(ends, func(end wire.Value) bool { return end != nil && !intRange{}.allows(end) })
		},
	}
}
