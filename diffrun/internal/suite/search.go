package suite

import (
	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/search"
	"taidiff/gen"
)

// Searcher is a Suite whose generated cases can be grown by a search.
type Searcher interface {
	Suite
	// Problem returns what to search for a seed, and whether there is anything to trace. It needs Prepare.
	Problem(seed uint64) (search.Problem, bool)
}

// Searched returns an input of a search as a suite's generated case.
func Searched(s Suite, seed uint64, index int, input wire.Object) cases.Case {
	c, _ := cases.FromInput(s.Plan().Name, input) // The suite's Space allows only what this reads.
	c.Origin = generatedCase(c.Suite, seed, index).Origin
	return c
}

// callSpace is the search.Space of a function's arguments.
type callSpace struct {
	calls *gen.Calls
	edits func(from, to gen.Call) bool
}

func (s callSpace) Draw(seed uint64, i int) wire.Object {
	var c cases.Case
	c.Args, c.Kwargs = s.calls.Case(seed, i)
	return c.Input()
}

func (s callSpace) Allows(input wire.Object) bool {
	call, ok := callOf(input)
	return ok && s.calls.Allows(call.Args, call.Kwargs)
}

func (s callSpace) AllowsEdit(from, to wire.Object) bool {
	before, _ := callOf(from)
	after, ok := callOf(to)
	return ok && s.edits(before, after)
}

func callOf(input wire.Object) (gen.Call, bool) {
	args, hasArgs := input.Get("args").(wire.Array)
	kwargs, hasKwargs := input.Get("kwargs").(wire.Object)
	return gen.Call{Args: args, Kwargs: kwargs}, hasArgs && hasKwargs
}

// Problem starts from the entry's own examples. Saved cases and those of accept rules come and go, and a seed's cases
// must not change with them.
func (f *function) Problem(seed uint64) (search.Problem, bool) {
	p := search.Problem{
		Space:  callSpace{f.calls, f.generator.Edits(f.mayAct)},
		Target: search.Target{Name: f.entry.Reference, Files: f.entry.Files},
		Seed:   seed,
		Count:  f.plan.Generated,
		Tokens: f.generator.Fragments,
	}
	for _, c := range f.entry.Fixed {
		p.Starts = append(p.Starts, c.Input())
	}
	return p, f.traceable && f.plan.Unfit == "" && p.Count+len(p.Starts) > 0
}

// sequenceSpace is the search.Space of an object's cases.
type sequenceSpace struct {
	*object
	edits func(from, to cases.Case) bool
}

func (s sequenceSpace) Draw(seed uint64, i int) wire.Object { return s.Generate(seed, i).Input() }

func (s sequenceSpace) Allows(input wire.Object) bool {
	c, err := cases.FromInput(s.plan.Name, input)
	return err == nil && s.Holds(c) && s.object.Allows(c)
}

func (s sequenceSpace) AllowsEdit(from, to wire.Object) bool {
	before, _ := cases.FromInput(s.plan.Name, from)
	after, err := cases.FromInput(s.plan.Name, to)
	return err == nil && s.Holds(after) && s.edits(before, after)
}

func (o *object) Problem(seed uint64) (search.Problem, bool) {
	p := search.Problem{
		Space:  sequenceSpace{o, o.generator.Edits(o.constructor.mayAct)},
		Target: search.Target{Name: o.constructor.entry.Reference, Files: o.entry.Files},
		Seed:   seed,
		Count:  o.plan.Generated,
		Tokens: o.generator.Constructor.Fragments,
	}
	for _, m := range o.entry.Methods {
		p.Target.Methods = append(p.Target.Methods, m.Name)
	}
	return p, o.plan.Code.Bound && o.plan.Code.Own && p.Count > 0
}
