package gen

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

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
	required int // So many positional arguments are always passed.
	kwargs   objectSpec
	literals *literals
}

// Compile checks the specs. An error begins with its place, such as "args[1].list".
func (f Function) Compile() (*Calls, error) { return f.compile(compiler{}) }

func (f Function) compile(c compiler) (*Calls, error) {
	calls := &Calls{name: f.Name, required: len(f.Args), literals: newLiterals(f.Fragments, f.Numbers)}
	for i, raw := range f.Args {
		place := fmt.Sprintf("args[%d]", i)
		raw, optional, err := takeFlag(place, raw, "optional")
		if err != nil {
			return nil, err
		}
		if optional {
			calls.required = min(calls.required, i)
		}
		c.earlier = calls.args
		arg, err := c.decoded(place, raw)
		if err != nil {
			return nil, err
		}
		calls.args = append(calls.args, withEditedCopies(arg, f.Args[:i+1]))
	}
	for _, key := range slices.Sorted(maps.Keys(f.Kwargs)) {
		raw, required, err := takeFlag("kwargs."+key, f.Kwargs[key], "required")
		if err != nil {
			return nil, err
		}
		c.earlier = calls.args[:calls.required]
		arg, err := c.decoded("kwargs."+key, raw)
		if err != nil {
			return nil, err
		}
		calls.kwargs.fields = append(calls.kwargs.fields, field{spec: arg, key: key, optional: !required})
	}
	return calls, nil
}

// takeFlag removes a key such as "optional" from a spec's table, and reports whether it was true.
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

// Call is the arguments of one call. Values may share memory with other calls, so they must not be changed in place.
type Call struct {
	Args   wire.Array
	Kwargs wire.Object
}

// Case returns call i of a seed. Values may share memory with other cases, so callers must not change them in place.
func (c *Calls) Case(seed uint64, i int) (args wire.Array, kwargs wire.Object) {
	call := drawCase(c.name, seed, i, c.literals, c.draw)
	return call.Args, call.Kwargs
}

// Generator returns a generator of calls for rapid.Check.
func (c *Calls) Generator() *rapid.Generator[Call] { return shrinkableGenerator(c.literals, c.draw) }

func (c *Calls) draw(s *source) Call {
	s.args = make(wire.Array, 0, len(c.args))
	for _, arg := range c.args[:s.between(c.required, len(c.args))] {
		s.bytesLeft = valueBytes
		s.args = append(s.args, arg.draw(s))
	}
	kwargs := wire.Object{}
	withOptional := len(c.kwargs.fields) > 0 && !s.oneIn(4)
	for _, f := range c.kwargs.fields {
		s.bytesLeft = valueBytes
		if !f.optional || withOptional && s.oneIn(2) {
			kwargs = append(kwargs, wire.Member{Key: f.key, Value: f.draw(s)})
		}
	}
	return Call{s.args, kwargs}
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
	return c.kwargs.allows(kwargs)
}
