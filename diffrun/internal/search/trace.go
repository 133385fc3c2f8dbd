package search

import (
	"context"

	"taidiff/cases/wire"
)

// Tracer runs the reference with probes in it. oracle/taidiff_worker/tracing is the other end.
type Tracer interface {
	// Begin starts on a function, with the reference as it was after its import.
	Begin(ctx context.Context, target Target, seed uint64) error
	// Trace calls the function with each encoded input. It stops after a call that is Slow or Waiting.
	Trace(ctx context.Context, inputs [][]byte) ([]Trace, error)
	// Hints returns the advice on some inputs of the last Trace.
	Hints(ctx context.Context, indexes []int) ([]Advice, error)
	// Statements returns those of the function and of what it calls in the user's files, the nearest first.
	Statements(ctx context.Context) ([]Statement, error)
}

// Target is what a Tracer calls.
type Target struct {
	// Name is that of a function or a class.
	Name string
	// Methods is empty for a function. Otherwise each input also has "calls", which name these.
	Methods []string
	// Files is what each call finds in its folder, by path.
	Files map[string]string
}

// Feature is one thing that can happen at one place in the reference: a statement begins, a comparison is only just
// false, a match takes one alternative of its pattern.
type Feature uint64

// IsStatement reports whether the feature is the start of a statement.
func (f Feature) IsStatement() bool { return f&0xFF == 0 }

// IsAmount reports whether the feature only tells how many things there were, or how near two numbers came.
func (f Feature) IsAmount() bool { return f&0xFF > 2 && f&0xFF < 16 }

// IsMember reports whether the feature tells which entry of a table was found.
func (f Feature) IsMember() bool { return f&0xFF >= 16 }

// IsOutcome reports whether the feature is about how the call ended, and so lies at no one place.
func (f Feature) IsOutcome() bool { return f < 1<<26 }

// inLibrary reports whether the feature is in code that the reference only imports.
func (f Feature) inLibrary() bool { return f&(1<<50) != 0 }

// Outcome is how a traced call ended.
type Outcome string

// The outcomes.
const (
	Returned Outcome = "returned"
	Empty    Outcome = "empty" // It returned None, False or an empty value, which is how many parsers refuse.
	Raised   Outcome = "raised"
	Unusable Outcome = "unusable" // It ran out of steps, stack or memory, or its result cannot be compared.
	Slow     Outcome = "slow"     // It ran out of processor time.
	Waiting  Outcome = "waiting"  // It ran out of time by the clock.
	Refused  Outcome = "refused"  // The guard stopped it.
)

func (o Outcome) isOrdinary() bool { return o == Returned || o == Empty || o == Raised }

// Trace is what one call did.
type Trace struct {
	Outcome Outcome
	Hits    []Hit
}

// Hit says how often a call had a feature.
type Hit struct {
	Feature Feature
	Count   uint32
}

// Flipped is a reply that the reference gives with any one of some flips in it.
// A flip makes a test come out the other way, or a call give back the value that it was to work on.
type Flipped struct {
	Reply wire.Object
	Flips []Feature
}

// Advice is what the reference's work on one input suggests.
type Advice struct {
	Hints []Hint
	// ReadsJSON is set once the reference has parsed some text as JSON.
	ReadsJSON bool
}

// Hint says that if Wanted stood where Seen does in the input, the call would probably have the feature Goal.
// The reference may have cut, converted or counted the input to get Seen, so it is not always there to be found.
type Hint struct {
	Goal         Feature
	Seen, Wanted wire.Value
	// Token is the part of Wanted that matters, if that is text.
	Token string
}

// Line is a line of the user's source.
type Line struct {
	Path   string
	Number int
}

// Statement is a statement of the user's source, and the feature of its start.
type Statement struct {
	Feature Feature
	Line    Line
}
