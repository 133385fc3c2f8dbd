package suite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
	"taidiff/gen"
)

// maxShownCalls is the number of calls that ShowInput spells out.
const maxShownCalls = 12

// object is a suite in which each case constructs an object and calls its methods.
//
// A whole case is one $object call, so a side keeps no state between calls, and any process can repeat any case.
// The result of that call is a list of replies: the constructor's, and then one for each call of a method.
type object struct {
	plan    Plan
	project *project.Project
	entry   *project.Object
	// The constructor and the methods are checked and compared as functions are.
	constructor *function
	methods     map[string]*function

	// Prepare sets these.
	generator gen.Object
	sequences *gen.Sequences
}

func newObject(p *project.Project, entry *project.Object) *object {
	o := &object{project: p, entry: entry, constructor: newFunction(p, entry.Constructor()), methods: map[string]*function{}}
	o.plan = Plan{Name: entry.Name, Kind: "object", MaskScope: entry.Name, Policy: o.constructor.plan.Policy}
	o.plan.Notes = o.constructor.plan.Notes
	o.plan.Policy.MinBatch, o.plan.Policy.MaxBatch = 128, 1024
	for _, m := range entry.Methods {
		o.methods[m.Name] = o.newMethod(m)
	}
	return o
}

// newMethod returns a method with the masks of the suite, and those whose suite is "Class.method".
func (o *object) newMethod(m project.Method) *function {
	f := newFunction(o.project, o.entry.Function(m))
	f.masks = slices.Clone(o.constructor.masks)
	for _, mask := range masksOf(o.project, o.entry.Name+"."+m.Name) {
		if !slices.Contains(f.masks, mask) {
			f.masks = append(f.masks, mask)
		}
	}
	return f
}

func objectSuites(p *project.Project, selection Selection) []Suite {
	var suites []Suite
	for _, entry := range p.Objects {
		o := newObject(p, entry)
		o.plan.Generated = *cmp.Or(selection.Cases, entry.Cases, &p.Cases)
		suites = append(suites, o)
	}
	return suites
}

func (o *object) Plan() *Plan                                        { return &o.plan }
func (o *object) Holds(c cases.Case) bool                            { return c.Calls != nil }
func (o *object) Binding(role compare.Role) string                   { return o.constructor.Binding(role) }
func (o *object) Obstacle(cases.Case) string                         { return "" }
func (o *object) Tools(context.Context, side.Side) ([]string, error) { return nil, nil }

func (o *object) Misfit(d side.Description) string {
	if misfit := o.constructor.Misfit(d); misfit != "" {
		return misfit
	}
	for _, described := range d.Methods {
		if m := o.methods[described.Name]; m != nil && m.Misfit(described) != "" {
			return "its method " + described.Name + ": " + m.Misfit(described)
		}
	}
	return ""
}

func (o *object) Prepare(_ context.Context, _ side.Side, d side.Description) error {
	o.plan.Library = !d.Own
	o.plan.Code = d
	generator := o.entry.Generator()
	generator.Constructor.Fragments = slices.Concat(o.entry.Fragments, d.Strings)
	generator.Constructor.Numbers = d.Numbers
	generator.Constructor.Params = positionalNames(d)
	for i, m := range generator.Methods {
		if at := slices.IndexFunc(d.Methods, func(other side.Description) bool { return other.Name == m.Name }); at >= 0 {
			generator.Methods[i].Params = positionalNames(d.Methods[at])
		}
	}
	o.generator = generator
	var err error
	o.sequences, err = generator.Compile()
	if err != nil {
		return fmt.Errorf("%s: object %q: %w", o.entry.Location, o.entry.Name, err)
	}
	return nil
}

func positionalNames(d side.Description) []string {
	var names []string
	for _, param := range d.Params {
		if param.Kind != "keyword" && param.Kind != "varkw" {
			names = append(names, param.Name)
		}
	}
	return names
}

func (o *object) Generate(seed uint64, index int) cases.Case {
	c := generatedCase(o.plan.Name, seed, index)
	constructor, calls := o.sequences.Case(seed, index)
	c.Args, c.Kwargs, c.Calls = constructor.Args, constructor.Kwargs, calls
	return c
}

func (o *object) Sample() cases.Case { return o.Generate(1, 0) }

func (o *object) Run(ctx context.Context, on side.Side, role compare.Role, batch []Encoded) side.Stream {
	class := wire.Encode(o.Binding(role))
	inputs := make([][]byte, len(batch))
	for i := range batch {
		inputs[i] = fmt.Appendf(nil, `{"args":[%s,%s],"kwargs":{}}`, class, batch[i].Bytes)
	}
	return &checkedSequences{Stream: on.Call(ctx, "$object", inputs), left: batch, entry: o.entry}
}

// checkedSequences turns a result that lacks a reply for some call into a Fault, so that two such never match.
type checkedSequences struct {
	side.Stream
	left  []Encoded
	entry *project.Object
}

func (s *checkedSequences) Next(how side.Attempt) (compare.Answer, error) {
	calls := 1 + len(s.left[0].Calls)
	how.Case, how.Input = &s.left[0].Case, s.left[0].Bytes
	s.left = s.left[1:]
	how.Files = s.entry.Files
	how.Off = s.entry.Off
	a, err := s.Stream.Next(how)
	replies, isList := a.Value.Get("ok").(wire.Array)
	if err == nil && a.Returned() && (!isList || len(replies) != calls || slices.ContainsFunc(replies, isNoReply)) {
		const what = `did not answer $object with one "ok" or "error" for each call`
		a.Fault = &compare.Fault{What: what, Cause: what}
	}
	return a, err
}

func isNoReply(v wire.Value) bool {
	reply, _ := v.(wire.Object)
	_, returned := reply.Lookup("ok")
	_, raised := reply.Get("error").(wire.Object)
	return returned == raised
}

// Compare returns the differences of every call. A difference's place begins with its method, and not with its
// index, so it stays the same while calls are removed.
func (o *object) Compare(c Encoded, answers compare.Answers, countHits bool) []compare.Diff {
	var replies compare.Both[wire.Array]
	replies.Ref, _ = answers.Ref.Value.Get("ok").(wire.Array)
	replies.Port, _ = answers.Port.Value.Get("ok").(wire.Array)
	if len(replies.Ref) != 1+len(c.Calls) || len(replies.Port) != 1+len(c.Calls) {
		return o.constructor.Compare(c, answers, countHits) // On some side the constructor raised, or the call failed.
	}
	answers.Ref.Value = answers.Ref.Value.With("ok", nil)
	answers.Port.Value = answers.Port.Value.With("ok", nil)
	diffs := o.constructor.Compare(c, answers, countHits)
	for i, call := range allCalls(c.Case) {
		if wire.Equal(replies.Ref[i], replies.Port[i]) {
			continue
		}
		name, m := call.Method, o.methods[call.Method]
		if i == 0 {
			name, m = o.plan.Name, o.constructor
		} else if m == nil { // A saved case may call a method that is no longer listed.
			m = o.newMethod(project.Method{Name: name})
		}
		var ofCall compare.Answers
		ofCall.Ref.Unobserved = answers.Ref.Unobserved
		ofCall.Port.Unobserved = answers.Port.Unobserved
		ofCall.Ref.Value, _ = replies.Ref[i].(wire.Object)
		ofCall.Port.Value, _ = replies.Port[i].(wire.Object)
		for _, d := range m.Compare(c, ofCall, countHits) {
			for _, d := range d.WithRepeats() {
				d.Path = strings.TrimSuffix("ok."+strconv.Itoa(i)+"."+d.Path, ".")
				d.Place = strings.TrimSuffix(name+"()."+d.Place, ".")
				diffs = compare.Fold(diffs, d, d)
			}
		}
	}
	return diffs
}

func (o *object) Allows(c cases.Case) bool { return o.sequences.Allows(c) }

// ShowInput spells a case as Python would, as in `o = Stack(); r0 = o.push(1); o.remove(r0.id)`.
func (o *object) ShowInput(c cases.Case) string {
	shown := c.Calls[:min(len(c.Calls), maxShownCalls)]
	limit := shownInputBytes / (2 + len(shown)/2)
	referred := map[int]bool{}
	show := func(v wire.Value) string {
		result, ok := cases.AsEarlierResult(v)
		if !ok {
			return printable.Value(v, limit)
		}
		referred[result.Call] = true
		return strings.TrimSuffix(fmt.Sprintf("r%d.%s", result.Call, printable.Line(result.Key)), ".")
	}
	statements := make([]string, len(shown))
	for i, call := range slices.Backward(shown) {
		statements[i] = "o." + showCall(call, show)
		if referred[i] {
			statements[i] = fmt.Sprintf("r%d = %s", i, statements[i])
		}
	}
	if len(c.Calls) > len(shown) {
		statements = append(statements, fmt.Sprintf("and %d more calls", len(c.Calls)-len(shown)))
	}
	construct := "o = " + showCall(cases.MethodCall{Method: c.Suite, Args: c.Args, Kwargs: c.Kwargs}, show)
	return strings.Join(append([]string{construct}, statements...), "; ")
}

func showCall(call cases.MethodCall, show func(wire.Value) string) string {
	var parts []string
	for _, arg := range call.Args {
		parts = append(parts, show(arg))
	}
	for _, m := range call.Kwargs {
		parts = append(parts, printable.Line(m.Key)+"="+show(m.Value))
	}
	return printable.Line(call.Method) + "(" + strings.Join(parts, ", ") + ")"
}

// Pin pins nothing if the constructor or any method is only partly compared.
func (o *object) Pin(a compare.Answer) string {
	for _, m := range o.methods {
		if m.masks != nil || m.entry.Compare != compare.Exact || m.entry.Errors != compare.ErrorMessage {
			return ""
		}
	}
	return o.constructor.Pin(a)
}
