// Package gen turns a seed into cases: arguments for a function, or a whole conversation for an agent.
//
// A project file describes values by specs, which docs/generators.md lists. Each is compiled into a way to draw a
// value from rapid and a test of whether a value is one of its own. Case i depends only on the seed, the suite and i.
package gen

import (
	"fmt"
	"maps"
	"slices"

	"taidiff/cases/wire"
)

// Function describes the calls of one function suite.
type Function struct {
	Name      string
	Args      []any          // a spec for each positional argument, as the TOML library decoded it
	Kwargs    map[string]any // a spec for each keyword
	Fragments []string       // pieces to mix into text
	Numbers   []wire.Value   // numbers to try, with their neighbours, as values and as lengths
}

// Calls generates the calls of a Function. It is safe for concurrent use.
type Calls struct {
	name     string
	args     []spec
	required int
	kwargs   []field
	hints    *hints
}

// Compile checks the specs. An error begins with its place, such as "args[1].list".
func (f Function) Compile() (*Calls, error) {
	calls := &Calls{name: f.Name, required: len(f.Args), hints: newHints(f.Fragments, f.Numbers)}
	for i, raw := range f.Args {
		place := fmt.Sprintf("args[%d]", i)
		raw, optional, err := takeFlag(place, raw, "optional")
		if err != nil {
			return nil, err
		}
		if optional {
			calls.required = min(calls.required, i)
		}
		arg, err := compiler{earlier: calls.args}.decoded(place, raw)
		if err != nil {
			return nil, err
		}
		calls.args = append(calls.args, arg)
	}
	for _, key := range slices.Sorted(maps.Keys(f.Kwargs)) {
		raw, required, err := takeFlag("kwargs."+key, f.Kwargs[key], "required")
		if err != nil {
			return nil, err
		}
		arg, err := compiler{earlier: calls.args[:calls.required]}.decoded("kwargs."+key, raw)
		if err != nil {
			return nil, err
		}
		calls.kwargs = append(calls.kwargs, field{spec: arg, key: key, optional: !required})
	}
	return calls, nil
}

// takeFlag returns a spec without a key that is about the argument and not about its value, and whether that was true.
func takeFlag(place string, raw any, key string) (rest any, set bool, err error) {
	table, _ := raw.(map[string]any)
	if table[key] == nil {
		return raw, false, nil
	}
	set, ok := table[key].(bool)
	if !ok {
		return nil, false, fmt.Errorf("%s.%s: want true or false", place, key)
	}
	table = maps.Clone(table)
	delete(table, key)
	return table, set, nil
}

type call struct {
	args   wire.Array
	kwargs wire.Object
}

// Case returns call i of a seed. Values may share memory with other cases, so callers must not change them in place.
func (c *Calls) Case(seed uint64, i int) (args wire.Array, kwargs wire.Object) {
	drawn := example(c.name, seed, i, c.hints, c.draw)
	return drawn.args, drawn.kwargs
}

func (c *Calls) draw(s *source) call {
	s.args = make(wire.Array, 0, len(c.args))
	for _, arg := range c.args[:s.between(c.required, len(c.args))] {
		s.room = caseRoom
		s.args = append(s.args, arg.draw(s))
	}
	kwargs := wire.Object{}
	some := len(c.kwargs) > 0 && !s.oneIn(4)
	for _, f := range c.kwargs {
		if s.room = caseRoom; !f.optional || some && s.oneIn(2) {
			kwargs = append(kwargs, wire.Member{Key: f.key, Value: f.draw(s)})
		}
	}
	return call{s.args, kwargs}
}

// Allows reports whether a call is within the specs, as every generated one is.
func (c *Calls) Allows(args wire.Array, kwargs wire.Object) bool {
	if len(args) < c.required || len(args) > len(c.args) {
		return false
	}
	for i, v := range args {
		if !c.args[i].allows(v) {
			return false
		}
	}
	return allowsMembers(c.kwargs, nil, kwargs)
}
