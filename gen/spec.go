package gen

import (
	"errors"
	"slices"

	"taidiff/cases/wire"
)

const (
	filterTries = 50   // A value that must pass a test is drawn at most so often.
	probeCases  = 2000 // A spec is taken to have no value after so many draws.
)

// spec is a set of values. Each kind of spec is a type, and specs.go lists the names that users give them.
// A spec does not change once it is compiled, so several goroutines may use it.
type spec interface {
	// draw returns a value that allows accepts.
	draw(*source) wire.Value
	// allows reports whether a value is in the set. The shrinker keeps a case within its specs by this test.
	allows(wire.Value) bool
}

// recursiveSpec is a spec whose every value may have to follow a recursive $ref.
type recursiveSpec interface {
	// requiredRef returns the nesting level of that $ref, from 1. It returns 0 if some value follows none.
	requiredRef() int
}

func requiredRef(of spec) int {
	if recursive, ok := of.(recursiveSpec); ok {
		return recursive.requiredRef()
	}
	return 0
}

func isString(v wire.Value) bool {
	_, ok := v.(string)
	return ok
}

func among(values wire.Array, v wire.Value) bool {
	return slices.ContainsFunc(values, func(other wire.Value) bool { return wire.Equal(other, v) })
}

// choiceSpec gives one of its values, evenly.
type choiceSpec wire.Array

var (
	boolSpec = choiceSpec{false, true}
	nullSpec = choiceSpec{nil}
)

func (c choiceSpec) draw(s *source) wire.Value { return pick(s, c) }

func (c choiceSpec) allows(v wire.Value) bool { return among(wire.Array(c), v) }

// oneOfSpec gives a value of one of its branches.
type oneOfSpec struct {
	branches    []spec
	weights     []int
	totalWeight int
	exit        spec // This branch recurs least, and is taken when a value has recurred too often.
	exitRef     int  // This is the requiredRef of exit.
}

// oneOf chooses among specs, evenly if weights is nil.
func oneOf(branches []spec, weights []int) oneOfSpec {
	if weights == nil {
		weights = slices.Repeat([]int{1}, len(branches))
	}
	exit := slices.MinFunc(branches, func(a, b spec) int { return requiredRef(a) - requiredRef(b) })
	o := oneOfSpec{branches: branches, weights: weights, exit: exit, exitRef: requiredRef(exit)}
	for _, weight := range weights {
		o.totalWeight += weight
	}
	return o
}

func (o oneOfSpec) draw(s *source) wire.Value {
	i := 0
	for n := s.below(o.totalWeight); n >= o.weights[i]; i++ {
		n -= o.weights[i]
	}
	if s.recursions >= maxRecursions && requiredRef(o.branches[i]) > o.exitRef {
		return o.exit.draw(s)
	}
	return o.branches[i].draw(s)
}

func (o oneOfSpec) allows(v wire.Value) bool {
	return slices.ContainsFunc(o.branches, func(branch spec) bool { return branch.allows(v) })
}

func (o oneOfSpec) allowsPart(text string, budget *int) bool {
	return slices.ContainsFunc(o.branches, func(branch spec) bool { return allowsPart(branch, text, budget) })
}

func (o oneOfSpec) requiredRef() int { return o.exitRef }

// filterSpec gives the values that inner allows and that pass a test. So inner may draw values that it does not
// allow. The method probe must be called before the first draw.
type filterSpec struct {
	inner    spec
	keep     func(wire.Value) bool // If it is nil, all values pass.
	fallback wire.Value            // A case gets this value when none of its own draws passes.
}

func (f *filterSpec) draw(s *source) wire.Value {
	bytesLeft := s.bytesLeft
	for range filterTries {
		if v := f.inner.draw(s); f.allows(v) {
			return v
		}
		s.bytesLeft = bytesLeft
	}
	return f.fallback
}

func (f *filterSpec) allows(v wire.Value) bool {
	return f.inner.allows(v) && (f.keep == nil || f.keep(v))
}

func (f *filterSpec) requiredRef() int { return requiredRef(f.inner) }

// probe finds the fallback, or reports that the spec seems to have no value.
func (f *filterSpec) probe() error {
	draw := func(s *source) wire.Value {
		s.state = newScriptState(s) // The spec may need a workspace.
		return f.inner.draw(s)
	}
	for i := range probeCases {
		if v := drawCase("probe", 0, i, &literals{}, draw); f.allows(v) {
			f.fallback = v
			return nil
		}
	}
	return errors.New("found no value that meets all its constraints; loosen them, or list some values")
}
