package suite

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/shrink"
	"taidiff/diffrun/internal/side"
	"taidiff/gen"
)

// maxPinnedBytes is the size past which an accept rule holds an answer's hash in place of the answer.
const maxPinnedBytes = 200

var functionPolicy = Policy{
	Work: side.Calls,
	// A large batch wakes the processes less often. A small one spreads a short suite over the jobs.
	MinBatch: 512, MaxBatch: 4096,
	HurryAfter: 2, MaxHangs: 40,
	Repeats: 8, OrderRepeats: 64,
	Tries:    3000,
	HangCost: 300, CrashCost: 20, HangLimit: 500 * time.Millisecond,
	ReturnSearch: 200,
}

// function is a suite of calls to one function.
type function struct {
	plan    Plan
	entry   *project.Function
	masks   []*compare.Mask
	foreign bool // the reference is a user's file in the place of a stand-in
	mayAct  bool // the reference may reach outside its folder

	// Prepare sets these.
	generator gen.Function
	calls     *gen.Calls
	traceable bool // the reference is a function in the user's own files
}

func newFunction(p *project.Project, entry *project.Function) *function {
	plan := Plan{Name: entry.Name, Kind: "function", MaskScope: entry.Name, Policy: functionPolicy}
	plan.Policy.Timeout = p.Timeout.Duration()
	for _, channel := range entry.Off {
		plan.Notes = append(plan.Notes, fmt.Sprintf("not compared in %s: %s", entry.Name, channel))
	}
	mayAct := len(p.Reference.Allow) > 0
	return &function{plan: plan, entry: entry, masks: masksOf(p, entry.Name), foreign: p.Foreign, mayAct: mayAct}
}

func (f *function) Plan() *Plan                                        { return &f.plan }
func (f *function) Holds(c cases.Case) bool                            { return c.Script == nil && c.Calls == nil }
func (f *function) Obstacle(cases.Case) string                         { return "" }
func (f *function) Tools(context.Context, side.Side) ([]string, error) { return nil, nil }

func (f *function) Binding(role compare.Role) string {
	if role == compare.Ref {
		return f.entry.Reference
	}
	return f.entry.Name
}

func (f *function) Misfit(d side.Description) string {
	positional := len(f.entry.Args)
	keywords := slices.Sorted(maps.Keys(f.entry.Kwargs))
	if d.Constant && positional+len(keywords) > 0 {
		return "it is a constant, not a function"
	}
	if d.Signature == "" || fits(d.Params, positional, keywords) {
		return ""
	}
	passed := fmt.Sprintf("%d by position", positional)
	if len(keywords) > 0 {
		passed += " and " + strings.Join(keywords, ", ") + " by name"
	}
	return fmt.Sprintf("it takes %s, and the suite passes %s", d.Signature, passed)
}

// fits reports whether Python would bind so many positional arguments and these keywords to the parameters.
func fits(params []side.Param, positional int, keywords []string) bool {
	keywords = slices.Clone(keywords)
	for _, p := range params {
		switch {
		case p.Kind == "varargs":
			positional = 0
		case p.Kind == "varkw":
			keywords = nil
		case p.Kind != "keyword" && positional > 0:
			positional--
		case p.Kind != "positional" && slices.Contains(keywords, p.Name):
			keywords = slices.DeleteFunc(keywords, func(name string) bool { return name == p.Name })
		case p.Required:
			return false
		}
	}
	return positional == 0 && len(keywords) == 0
}

func (f *function) Prepare(_ context.Context, _ side.Side, d side.Description) error {
	if misfit := f.Misfit(d); misfit != "" && f.foreign {
		if !d.Constant {
			misfit = "another signature: " + misfit
		}
		f.plan.Unfit = "in the reference, " + misfit
	}
	f.plan.Library = !d.Own
	f.plan.Code = d
	f.traceable = d.Bound && d.Own && !d.Constant
	f.generator = f.entry.Generator()
	f.generator.Fragments = slices.Concat(f.generator.Fragments, d.Strings)
	f.generator.Numbers = d.Numbers
	var err error
	f.calls, err = f.generator.Compile()
	if err != nil {
		return fmt.Errorf("%s: function %q: %w", f.entry.Location, f.entry.Name, err)
	}
	return nil
}

func (f *function) Generate(seed uint64, index int) cases.Case {
	c := generatedCase(f.plan.Name, seed, index)
	c.Args, c.Kwargs = f.calls.Case(seed, index)
	return c
}

func (f *function) Sample() cases.Case {
	if len(f.plan.Fixed) > 0 {
		return f.plan.Fixed[0]
	}
	return f.Generate(1, 0)
}

func (f *function) Run(ctx context.Context, on side.Side, role compare.Role, batch []Encoded) side.Stream {
	inputs := make([][]byte, len(batch))
	for i := range batch {
		inputs[i] = batch[i].Bytes
	}
	return &checkedCalls{Stream: on.Call(ctx, f.Binding(role), inputs), left: batch, entry: f.entry}
}

// checkedCalls checks each answer against the result that its case wants, if the case names one.
type checkedCalls struct {
	side.Stream
	left  []Encoded
	entry *project.Function
}

func (s *checkedCalls) Next(how side.Attempt) (compare.Answer, error) {
	want := s.left[0].Want
	how.Case, how.Input = &s.left[0].Case, s.left[0].Bytes
	s.left = s.left[1:]
	how.Files = s.entry.Files
	how.Off = s.entry.Off
	a, err := s.Stream.Next(how)
	if want != nil && a.Fault == nil && a.Refusal == nil && !wire.Equal(want, a.Reply().Without("args").Without("kwargs")) {
		a.Missed = []string{fmt.Sprintf("want %.200s, got %.200s", wire.Indent(want, 0), wire.Indent(a.Value, 0))}
	}
	return a, err
}

func (f *function) Compare(c Encoded, answers compare.Answers, countHits bool) []compare.Diff {
	options := compare.Options{Mode: f.entry.Compare, Masks: f.masks, Input: c.Bytes, CountHits: countHits}
	return options.Calls(answers, f.entry.Errors)
}

func (f *function) Allows(c cases.Case) bool { return f.calls.Allows(c.Args, c.Kwargs) }

// Shrink keeps a generated case within its specs. An example that is outside them keeps its number of arguments.
func (f *function) Shrink(start cases.Case, tries *int, test ShrinkTest) {
	withinSpecs := f.calls.Allows(start.Args, start.Kwargs)
	*tries *= 2 // shrink.Value takes one try for each candidate, beside the one that test takes.
	shrink.Value(start.Input(), tries, func(input wire.Value, step shrink.Step) bool {
		c, err := cases.FromInput(start.Suite, input.(wire.Object))
		switch {
		case err != nil:
			return false
		case withinSpecs:
			return f.calls.Allows(c.Args, c.Kwargs) && test(c, step)
		}
		return len(c.Args) == len(start.Args) && test(c, step)
	})
}

func (f *function) ShowInput(c cases.Case) string {
	var parts []string
	for _, arg := range c.Args {
		parts = append(parts, printable.Value(arg, shownInputBytes/2))
	}
	for _, m := range c.Kwargs {
		parts = append(parts, printable.Line(m.Key)+"="+printable.Value(m.Value, shownInputBytes/2))
	}
	return printable.Line(c.Suite) + "(" + strings.Join(parts, ", ") + ")"
}

func (f *function) Pin(a compare.Answer) string {
	partlyCompared := f.masks != nil || f.entry.Compare != compare.Exact ||
		a.Value.Get("error") != nil && f.entry.Errors != compare.ErrorMessage
	if partlyCompared || a.Value == nil {
		return ""
	}
	if data := wire.Encode(a.Reply()); len(data) > maxPinnedBytes {
		return fmt.Sprintf("sha256 %x", sha256.Sum256(data))
	}
	return string(wire.Indent(a.Reply(), 0))
}
