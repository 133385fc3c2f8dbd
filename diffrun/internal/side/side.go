// Package side runs cases on the reference and on the port.
//
// A Launcher finds Python and builds both sides. It then gives each job a Pair, which holds that job's Sides.
// A Side is the built-in Python worker, a worker of the user's, a plain command, or a recording.
// Callers need not know which.
package side

import (
	"context"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

// Side is one implementation under test. It starts its processes when they are first needed, and serves one goroutine.
//
// A method returns an error only if the run cannot go on, as when the side cannot start or ctx has ended.
// A crash or a hang in a case is part of that case's Answer.
type Side interface {
	// Call returns the answers to calls of one function. Each input is an encoded {"args", "kwargs"} object.
	Call(ctx context.Context, function string, inputs [][]byte) Stream
	// Converse plays a script to the side.
	Converse(ctx context.Context, script *cases.Script, how Attempt) (compare.Answer, error)

	// Identify starts the side for one kind of work, and returns what is known of it.
	Identify(ctx context.Context, work Work) (Identity, error)
	// Outline returns the side's own names in the order of its source, if it can list them.
	// Each says which of some dotted names stand for it.
	Outline(ctx context.Context, bindings []string) ([]Definition, error)
	// Describe returns what the side can tell of some dotted names. It leaves out those of which it can tell nothing.
	Describe(ctx context.Context, names []string) (map[string]Description, error)
	// Coverage returns the lines that the side's processes have reached, if the Launcher was told to record them.
	Coverage(ctx context.Context) ([]FileCoverage, error)

	// Close ends the side's processes.
	Close()
}

// Stream gives one answer for each input, in order. It may run ahead of its reader.
type Stream interface {
	Next(how Attempt) (compare.Answer, error)
	Close()
}

// Attempt says how to run one case.
type Attempt struct {
	Limit time.Duration
	// Keep is a folder for the files that the side leaves, or "".
	Keep string
	// Files is what a function call finds in its folder, by path. Off lists the effects of a call that are not compared.
	Files map[string]string
	Off   []cases.Channel
	// Case and Input are what a recording finds its answer by. A suite sets them.
	Case  *cases.Case
	Input []byte
}

// Work is what a process of a side is started for. The built-in worker's guard allows more in a conversation.
type Work int

// The kinds of work.
const (
	Calls Work = iota
	Conversations
	tracing // the work of a Tracer
)

// Identity is what a report says of a side.
type Identity struct {
	// Name is the side's module or its command line.
	Name           string
	Python, SQLite string // versions, if the side has them
	Notice         string // something that the side wants the user to know
	// Sources are files that have the same bytes on every machine. Programs may have been built on this one.
	Sources, Programs []string
}

// FileCoverage is what one process has reached of one source file.
type FileCoverage struct {
	Path           string
	Lines, Reached []int
	Functions      []Extent
}

// Extent is the first and last line of a function.
type Extent struct {
	Name  string `json:"name"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}

// opaque supplies the methods of a side that cannot look into its own code.
type opaque struct{}

func (opaque) Outline(context.Context, []string) ([]Definition, error)            { return nil, nil }
func (opaque) Describe(context.Context, []string) (map[string]Description, error) { return nil, nil }
func (opaque) Coverage(context.Context) ([]FileCoverage, error)                   { return nil, nil }
