package gen

import (
	"errors"
	"math"
	"slices"

	"taidiff/cases/wire"
)

const (
	filterTries = 50   // draws for one value that must pass a test
	probeCases  = 2000 // draws before a spec is taken to have no value
)

// spec is a set of values. Whatever draw returns, allows accepts.
type spec struct {
	draw   func(*source) wire.Value
	allows func(wire.Value) bool
	// split, if set, stands in for allowsText, so that nested concats and joins share one budget.
	split func(text string, budget *int) bool
	bytes bool // its values are bytes
	// loop is 0 if a value can be drawn without following a recursive $ref. Otherwise it is the nesting level of the
	// $ref that must be followed.
	loop int
}

// bounds is an inclusive range of lengths.
type bounds struct{ min, max int }

var unbounded = bounds{0, math.MaxInt32}

func (b bounds) has(n int) bool { return n >= b.min && n <= b.max }

func isString(v wire.Value) bool {
	_, ok := v.(string)
	return ok
}

func among(values wire.Array, v wire.Value) bool {
	return slices.ContainsFunc(values, func(other wire.Value) bool { return wire.Equal(other, v) })
}

func choice(values wire.Array) spec {
	return spec{
		draw:   func(s *source) wire.Value { return pick(s, values) },
		allows: func(v wire.Value) bool { return among(values, v) },
	}
}

// oneOf chooses among specs, evenly if weights is nil.
func oneOf(specs []spec, weights []int) spec {
	exit := slices.MinFunc(specs, func(a, b spec) int { return a.loop - b.loop })
	if weights == nil {
		weights = slices.Repeat([]int{1}, len(specs))
	}
	total := 0
	for _, w := range weights {
		total += w
	}
	return spec{
		loop: exit.loop,
		split: func(text string, budget *int) bool {
			return slices.ContainsFunc(specs, func(one spec) bool { return one.allowsPart(text, budget) })
		},
		draw: func(s *source) wire.Value {
			i := 0
			for n := s.below(total); n >= weights[i]; i++ {
				n -= weights[i]
			}
			if s.loops >= maxLoops && specs[i].loop > exit.loop {
				return exit.draw(s)
			}
			return specs[i].draw(s)
		},
		allows: func(v wire.Value) bool {
			return slices.ContainsFunc(specs, func(one spec) bool { return one.allows(v) })
		},
	}
}

// filter narrows a spec by a test. The probe must be run before the spec is used: it finds the value that stands in
// when a case has no luck, or reports that there is none.
func filter(inner spec, keep func(wire.Value) bool) (narrowed spec, probe func() error) {
	var witness wire.Value
	narrowed = inner
	narrowed.split = nil
	narrowed.allows = func(v wire.Value) bool { return inner.allows(v) && keep(v) }
	narrowed.draw = func(s *source) wire.Value {
		for range filterTries {
			room := s.room
			if v := inner.draw(s); narrowed.allows(v) {
				return v
			}
			s.room = room
		}
		return witness
	}
	return narrowed, func() error {
		for i := range probeCases {
			if v := example("probe", 0, i, &hints{}, inner.drawAlone); narrowed.allows(v) {
				witness = v
				return nil
			}
		}
		return errors.New("found no value that meets all its constraints; loosen them, or list some values")
	}
}

// drawAlone draws outside any case: in a workspace of its own, and with empty earlier arguments.
func (p spec) drawAlone(s *source) wire.Value {
	s.world = newWorld(s)
	return p.draw(s)
}
