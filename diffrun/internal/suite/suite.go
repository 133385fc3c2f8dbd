// Package suite holds what differs between kinds of case: how they are made, run, compared and made smaller.
//
// There are suites of function calls and suites of conversations. Callers need not know which they hold.
package suite

import (
	"context"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/shrink"
	"taidiff/diffrun/internal/side"
)

// Suite is one named set of cases.
type Suite interface {
	// Plan returns the suite's name, its cases and its limits.
	Plan() *Plan
	// Holds reports whether a case from a file is of the suite's kind.
	Holds(c cases.Case) bool
	// Binding returns the name that the suite calls on a side, or "" if it calls none.
	Binding(role compare.Role) string
	// Misfit says why the suite's calls cannot fit what a side has under its Binding, or returns "".
	Misfit(d side.Description) string

	// Prepare readies Generate, Sample and Shrink with what the reference tells of itself.
	// d describes the reference's Binding, and is empty if nothing is known.
	Prepare(ctx context.Context, ref side.Side, d side.Description) error
	// Generate returns the case with this index. It is safe for concurrent use.
	Generate(seed uint64, index int) cases.Case
	// Sample returns one case, with which to ask a side whether it can run the suite at all.
	Sample() cases.Case
	// Obstacle says why this machine cannot run a case, or returns "".
	Obstacle(c cases.Case) string

	// Run returns a side's answers to some cases.
	Run(ctx context.Context, on side.Side, role compare.Role, batch []Encoded) side.Stream
	// Compare returns every difference between two answers. Masks count their hits only if countHits is set.
	Compare(c Encoded, answers compare.Answers, countHits bool) []compare.Diff
	// Allows reports whether a case is one that the suite's specs could give.
	Allows(c cases.Case) bool
	// Shrink offers ever smaller cases to test, and goes on from each one that test takes.
	// It stops when no step is left, or when *tries is spent. Both it and test may lower *tries.
	Shrink(c cases.Case, tries *int, test ShrinkTest)

	// ShowInput returns a case's input in a line for a person.
	ShowInput(c cases.Case) string
	// Pin returns an answer as an accept rule holds it, or "" if the answer may change while the port stays the same.
	Pin(a compare.Answer) string
	// Tools returns the names of the tools that the suite's cases could call on the reference.
	Tools(ctx context.Context, ref side.Side) ([]string, error)
}

// ShrinkTest reports whether a smaller case still shows the difference.
type ShrinkTest func(c cases.Case, step shrink.Step) bool

// Plan is what a run knows of a suite before it starts.
type Plan struct {
	Name string
	// Kind names the kind of suite in reports.
	Kind string
	// MaskScope is the `suite` key for a mask that is suggested here, or "" if the mask should have none.
	MaskScope string
	Policy    Policy

	Saved, Fixed []cases.Case
	Generated    int // for each seed

	// Prepare may set the rest.

	// Unfit says why no case can run, if that is known beforehand.
	Unfit string
	// Library is set if the reference is part of Python's library.
	Library bool
	// Code describes the reference's function or class.
	Code  side.Description
	Notes []string
}

// Policy says how a suite's cases are scheduled, and how much work one of its mismatches is worth.
type Policy struct {
	Work    side.Work
	Timeout time.Duration // of one case
	// MinBatch and MaxBatch bound the number of cases that a job takes at once.
	MinBatch, MaxBatch int
	// Waits is set if a case spends much of its time idle, so that more jobs than cores are useful.
	Waits bool
	// LeavesFiles is set if --keep has something to keep.
	LeavesFiles bool
	// After HurryAfter hangs, cases get a twentieth of the Timeout. After MaxHangs, the rest are not run.
	HurryAfter, MaxHangs int

	// Repeats is how often a side is compared with itself.
	// OrderRepeats applies to a difference in order, because a small Go map keeps its order most of the time.
	Repeats, OrderRepeats int
	// Tries is the number of cases that shrinking one mismatch may run.
	Tries int
	// HangCost and CrashCost are the tries that are charged for a smaller case that still hangs or crashes.
	HangCost, CrashCost int
	// HangLimit is the time after which a case counts as hung while it is being shrunk.
	HangLimit time.Duration
	// Costly is set if a case is too slow to run again for each of its differences.
	Costly bool

	// ReturnSearch is the number of generated cases that must all raise before the suite counts as proving nothing.
	ReturnSearch int
}

// Encoded is a case with its input as both sides get it.
type Encoded struct {
	cases.Case
	Bytes []byte
}

// Encode encodes a case's input.
func Encode(c cases.Case) Encoded { return Encoded{c, wire.Encode(c.Input())} }

// Decode undoes Encode, for a case of the named suite.
func Decode(name string, input []byte) (cases.Case, error) {
	value, err := wire.Parse(input)
	if err != nil {
		return cases.Case{Suite: name}, err
	}
	members, _ := value.(wire.Object)
	return cases.FromInput(name, members)
}

// RunFunc runs one case on one instance of a side. A limit of 0 stands for the suite's Timeout.
// Packages that need single cases run again take a RunFunc, so their tests start no process.
type RunFunc func(c Encoded, role compare.Role, instance int, limit time.Duration) (compare.Answer, error)

// On returns the function that runs a suite's cases on a pair of sides.
func On(ctx context.Context, s Suite, pair *side.Pair) RunFunc {
	return func(c Encoded, role compare.Role, instance int, limit time.Duration) (compare.Answer, error) {
		return RunOne(ctx, s, pair.Instance(role, instance), role, c, limit)
	}
}

// A BatchFunc is a RunFunc for several cases, of any suite. It stops after the first fault or error, since each
// hang takes long. It returns the answers up to that one.
type BatchFunc func(s Suite, batch []Encoded, role compare.Role, instance int, limit time.Duration) ([]compare.Answer, error)

// BatchesOn returns the function that runs batches on a pair of sides.
func BatchesOn(ctx context.Context, pair *side.Pair) BatchFunc {
	return func(s Suite, batch []Encoded, role compare.Role, instance int, limit time.Duration) ([]compare.Answer, error) {
		return runBatch(ctx, s, pair.Instance(role, instance), role, batch, limit)
	}
}

// RunOne runs one case on a side. A limit of 0 stands for the suite's Timeout.
func RunOne(
	ctx context.Context, s Suite, on side.Side, role compare.Role, c Encoded, limit time.Duration,
) (compare.Answer, error) {
	answers, err := runBatch(ctx, s, on, role, []Encoded{c}, limit)
	return answers[0], err
}

func runBatch(
	ctx context.Context, s Suite, on side.Side, role compare.Role, batch []Encoded, limit time.Duration,
) ([]compare.Answer, error) {
	how := side.Attempt{Limit: s.Plan().Policy.Timeout}
	if limit > 0 {
		how.Limit = min(how.Limit, limit)
	}
	stream := s.Run(ctx, on, role, batch)
	defer stream.Close()
	var answers []compare.Answer
	for range batch {
		a, err := stream.Next(how)
		answers = append(answers, a)
		if err != nil || a.Fault != nil {
			return answers, err
		}
	}
	return answers, nil
}

// Both runs a case on the reference and then on the port.
func (run RunFunc) Both(c Encoded, limit time.Duration) (compare.Answers, error) {
	var answers compare.Answers
	for _, role := range compare.Roles {
		a, err := run(c, role, 0, limit)
		if err != nil {
			return answers, err
		}
		*answers.Of(role) = a
	}
	return answers, nil
}

// Prepare prepares some suites. It asks the reference about all their names at once.
func Prepare(ctx context.Context, suites []Suite, ref side.Side) error {
	described, err := Describe(ctx, suites, ref, compare.Ref)
	if err != nil {
		return err
	}
	for _, s := range suites {
		if err := s.Prepare(ctx, ref, described[s.Binding(compare.Ref)]); err != nil {
			return err
		}
	}
	return nil
}

// Describe asks a side about the names that some suites call on it.
func Describe(ctx context.Context, suites []Suite, on side.Side, role compare.Role) (map[string]side.Description, error) {
	var names []string
	for _, s := range suites {
		if name := s.Binding(role); name != "" {
			names = append(names, name)
		}
	}
	return on.Describe(ctx, names)
}

// shownInputBytes is about the most that ShowInput returns for a script, or for two arguments.
const shownInputBytes = 600

func generatedCase(suite string, seed uint64, index int) cases.Case {
	return cases.Case{Suite: suite, Origin: cases.Origin{Source: cases.Generated, Seed: seed, Index: index}}
}
