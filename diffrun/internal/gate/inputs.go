package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/suite"
)

// inputsFormat is the newest version of the file of inputs that this build reads.
const inputsFormat = 1

// inputs is the file beside the rules that holds what is too long to review: one JSON object a line.
// The first line gives the format. Each other has a suite and an input, and "witness" if it is that of a rule.
type inputs struct {
	path  string
	found bool
	// pinned holds the inputs that no rule with `pinned` covers, and isPinned their keys.
	pinned    []cases.Case
	isPinned  map[string]bool
	witnesses map[string]cases.Case
}

func pinKey(c suite.Encoded) string {
	if strings.HasPrefix(c.Suite, conversations) {
		return string(c.Bytes)
	}
	return c.Suite + " " + string(c.Bytes)
}

func loadInputs(rulesPath string) (*inputs, error) {
	path := strings.TrimSuffix(rulesPath, ".toml") + ".jsonl"
	in := &inputs{path: path, isPinned: map[string]bool{}, witnesses: map[string]cases.Case{}}
	data, err := cases.ReadText(in.path)
	if errors.Is(err, fs.ErrNotExist) {
		return in, nil
	}
	in.found = true
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := in.addLine(line, i+1); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", in.path, i+1, err)
		}
	}
	return in, err
}

func (in *inputs) addLine(line []byte, number int) error {
	const cure = "restore the file, or delete that line"
	v, err := wire.Parse(line)
	if err != nil {
		return fmt.Errorf("%w; %s", err, cure)
	}
	o, _ := v.(wire.Object)
	if format, isHeading := o.Get("format").(wire.Int); isHeading {
		if format != wire.IntOf(inputsFormat) {
			return fmt.Errorf("format %s is newer than this diffrun's %d; upgrade diffrun", format, inputsFormat)
		}
		return nil
	}
	name, _ := o.Get("suite").(string)
	c, err := caseFrom(name, o)
	if err != nil {
		return fmt.Errorf("%w; %s", err, cure)
	}
	c.Origin = cases.Origin{Source: cases.Fixed, Path: in.path, Index: number}
	if id, isWitness := o.Get("witness").(string); isWitness {
		in.witnesses[id] = c
	} else {
		in.pin(c)
	}
	return nil
}

func (in *inputs) pin(c cases.Case) {
	if key := pinKey(suite.Encode(c)); !in.isPinned[key] {
		in.isPinned[key] = true
		in.pinned = append(in.pinned, c)
	}
}

func (in *inputs) unpin(c cases.Case) {
	key := pinKey(suite.Encode(c))
	if in.isPinned[key] {
		delete(in.isPinned, key)
		in.pinned = slices.DeleteFunc(in.pinned, func(other cases.Case) bool { return pinKey(suite.Encode(other)) == key })
	}
}

// pinnedFor returns the pinned inputs of the suites that some rule still needs them for.
func (in *inputs) pinnedFor(rules []Rule) []cases.Case {
	return slices.DeleteFunc(slices.Clone(in.pinned), func(c cases.Case) bool {
		return !slices.ContainsFunc(rules, func(r Rule) bool { return r.Pinned && r.applies(c.Suite) })
	})
}

// save writes what the rules need.
func (in *inputs) save(rules []Rule) error {
	data := fmt.Appendf(nil, `{"format": %d}`+"\n", inputsFormat)
	needed := false
	add := func(head wire.Object, c cases.Case) {
		line := slices.Concat(wire.Object{{Key: "suite", Value: c.Suite}}, head, inputOf(c))
		data = append(append(data, wire.Indent(line, 0)...), '\n')
	}
	for _, r := range rules {
		if r.WitnessID != "" {
			add(wire.Object{{Key: "witness", Value: r.WitnessID}}, r.witness)
		}
		needed = needed || r.WitnessID != "" || r.Pinned
	}
	for _, c := range in.pinnedFor(rules) {
		add(nil, c)
	}
	if !needed {
		return nil
	}
	return cases.WriteFile(in.path, data)
}

// inputOf returns a case as rules hold it.
func inputOf(c cases.Case) wire.Object {
	if c.Want != nil {
		return c.Input().With("want", c.Want)
	}
	return c.Input()
}

// caseFrom undoes inputOf.
func caseFrom(suite string, input wire.Object) (cases.Case, error) {
	c, err := cases.FromInput(suite, input)
	c.Want, _ = input.Get("want").(wire.Object)
	return c, err
}
