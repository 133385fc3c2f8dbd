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
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// inputsFormat is the newest version of the file of inputs that this build reads.
const inputsFormat = 1

// inputs is the file beside the rules that holds what is too long to review: one JSON object a line.
// The first line gives the format. Each other has a suite and an input, and "witness" if it is that of a rule.
// The rest are pins, with "differs" if they have known differences.
type inputs struct {
	path  string
	found bool
	// pinned holds the inputs of the pins, and differs the rest of each, by its key.
	pinned    []cases.Case
	differs   map[string][]string
	witnesses map[string]cases.Case
}

// A Pin is an input that every run tries. In it, a rule with `pinned` covers only what differed when it was pinned.
type Pin struct {
	Case    cases.Case
	differs []string // as spotOf names them
}

// PinOf pins a trial's case with its differences, except those that must stay open.
func PinOf(t *Trial, open []compare.Diff) Pin {
	pin := Pin{Case: t.Case}
	for _, d := range t.All {
		isHere := func(other compare.Diff) bool { return spotOf(other) == spotOf(d) }
		if !slices.ContainsFunc(open, isHere) && !slices.Contains(pin.differs, spotOf(d)) {
			pin.differs = append(pin.differs, spotOf(d))
		}
	}
	return pin
}

// spotOf names where a difference lies, as in "requests body.messages.#tool.content tool:read".
func spotOf(d compare.Diff) string {
	return strings.TrimSpace(string(d.Channel) + " " + d.Place + " " + d.Trigger)
}

func pinKey(c suite.Encoded) string {
	if strings.HasPrefix(c.Suite, conversations) {
		return string(c.Bytes)
	}
	return c.Suite + " " + string(c.Bytes)
}

func loadInputs(rulesPath string) (*inputs, error) {
	path := strings.TrimSuffix(rulesPath, ".toml") + ".jsonl"
	in := &inputs{path: path, differs: map[string][]string{}, witnesses: map[string]cases.Case{}}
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
		return nil
	}
	pin := Pin{Case: c}
	spots, _ := o.Get("differs").(wire.Array)
	for _, spot := range spots {
		text, _ := spot.(string)
		pin.differs = append(pin.differs, text)
	}
	in.pin(pin)
	return nil
}

func (in *inputs) pin(p Pin) {
	key := pinKey(suite.Encode(p.Case))
	if _, isPinned := in.differs[key]; !isPinned {
		in.pinned = append(in.pinned, p.Case)
	}
	in.differs[key] = p.differs
}

func (in *inputs) unpin(c cases.Case) {
	key := pinKey(suite.Encode(c))
	if _, isPinned := in.differs[key]; isPinned {
		delete(in.differs, key)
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
		var spots wire.Array
		for _, spot := range in.differs[pinKey(suite.Encode(c))] {
			spots = append(spots, spot)
		}
		if spots == nil {
			add(nil, c)
		} else {
			add(wire.Object{{Key: "differs", Value: spots}}, c)
		}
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
