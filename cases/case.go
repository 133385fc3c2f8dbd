package cases

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

// Case is one input for both sides: a function's arguments, a constructor's arguments and some Calls, or a Script.
type Case struct {
	Suite  string
	Args   wire.Array
	Kwargs wire.Object
	// Calls is not nil in the case of an object, even if no method is called.
	Calls  []MethodCall
	Script *Script
	// Want is the reply that a fixed example demands of each side, or nil.
	Want   wire.Object
	Origin Origin
}

// Source says how a case came into a run. A run takes its cases in the order of their sources.
type Source int

// The sources.
const (
	Saved     Source = iota // a case that an earlier run saved
	Fixed                   // an example or a script that somebody wrote
	Generated               // a case that a generator made from the seed
)

// Origin is where a case came from.
type Origin struct {
	Source Source
	Path   string // the file of a Saved or Fixed case
	Seed   uint64 // the seed of a Generated case
	Index  int    // a Generated case's number, or an example's line
}

// Input returns what both sides are given, as a saved case spells it.
func (c Case) Input() wire.Object {
	if c.Script != nil {
		return wire.Object{{Key: "script", Value: c.Script.Value()}}
	}
	input := wire.Object{{Key: "args", Value: c.Args}, {Key: "kwargs", Value: c.Kwargs}}
	if c.Calls != nil {
		input = append(input, wire.Member{Key: "calls", Value: callsValue(c.Calls)})
	}
	return input
}

// FromInput undoes Input. It ignores other keys.
func FromInput(suite string, input wire.Object) (Case, error) {
	c := Case{Suite: suite}
	var err error
	if script, ok := input.Lookup("script"); ok {
		c.Script, err = ScriptFrom(script)
		return c, err
	}
	c.Args, c.Kwargs, err = argumentsFrom(input, `it needs "args", a list, or "script"`)
	if calls, ok := input.Lookup("calls"); ok && err == nil {
		c.Calls, err = callsFrom(calls)
	}
	return c, err
}

// argumentsFrom reads "args" and "kwargs". Without the first, the error's text is noArgs.
func argumentsFrom(o wire.Object, noArgs string) (wire.Array, wire.Object, error) {
	args, ok := o.Get("args").(wire.Array)
	if !ok {
		return nil, nil, errors.New(noArgs)
	}
	kwargs, ok := o.Get("kwargs").(wire.Object)
	if !ok && o.Get("kwargs") != nil {
		return nil, nil, errors.New(`"kwargs" must be an object`)
	}
	return args, kwargs, nil
}

// ExamplesFormat is the newest version of a file of examples that this build reads.
const ExamplesFormat = 1

var formatLine = regexp.MustCompile(`^\s*\{\s*"format"\s*:\s*(\d+)\s*\}\s*$`)

// LoadExamples reads a file of fixed cases, one JSON object a line. A line {"format": 1} may give its version.
func LoadExamples(path string) ([]Case, error) {
	data, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	var all []Case
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if heading := formatLine.FindSubmatch(line); heading != nil {
			if format, _ := strconv.Atoi(string(heading[1])); format > ExamplesFormat {
				return nil, fmt.Errorf("%s: format %d is newer than this diffrun's %d; upgrade diffrun",
					path, format, ExamplesFormat)
			}
			continue
		}
		c, err := parseExample(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		c.Origin = Origin{Source: Fixed, Path: path, Index: i + 1}
		all = append(all, c)
	}
	return all, nil
}

func parseExample(line []byte) (Case, error) {
	v, err := wire.Parse(line)
	if bad, ok := errors.AsType[*wire.SyntaxError](err); ok {
		return Case{}, fmt.Errorf("column %d: %s", bad.Column, bad.Problem)
	}
	o, _ := v.(wire.Object)
	if err := checkKeys(o, "fn", "args", "kwargs", "want", "raises", "kind"); err != nil {
		return Case{}, err
	}
	suite, _ := o.Get("fn").(string)
	if suite == "" {
		return Case{}, errors.New(`want an object with "fn", the suite's name, and "args"`)
	}
	c, err := FromInput(suite, o)
	if want, ok := o.Lookup("want"); ok {
		c.Want = wire.Object{{Key: "ok", Value: want}}
	}
	if raises, ok := o.Lookup("raises"); ok {
		text, isText := raises.(string)
		if !isText || c.Want != nil {
			return c, errors.New(`"raises" must be a string, "Type: message", and cannot stand beside "want"`)
		}
		kind, message, _ := strings.Cut(text, ": ")
		failure := wire.Object{{Key: "type", Value: kind}, {Key: "message", Value: message}}
		c.Want = wire.Object{{Key: "error", Value: failure}}
	}
	return c, err
}

func checkKeys(o wire.Object, known ...string) error {
	for _, m := range o {
		if !slices.Contains(known, m.Key) {
			return fmt.Errorf("unknown key %q; %s", m.Key, Suggest(m.Key, known))
		}
	}
	return nil
}
