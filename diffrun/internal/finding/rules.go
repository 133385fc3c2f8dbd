package finding

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
)

// RulesFormat is the newest version of the file of accepted differences that this build reads.
const RulesFormat = 1

// The kinds of rule.
const (
	Intended = "intended"
	Todo     = "todo"
)

// Rule accepts one known difference.
type Rule struct {
	Suite  string `toml:"suite"`
	Kind   string `toml:"kind"`
	Reason string `toml:"reason"`
	Print
	// Case names the saved case for the reader. Witness is its input, as JSON, so the rule outlives the file.
	Case    string `toml:"case,omitempty"`
	Witness string `toml:"witness"`
	// Answer is the port's to a function's witness, in short. If it changes, the difference is not the accepted one.
	Answer string `toml:"answer,omitempty"`
	// Agrees holds inputs that have the rule's needs and yet matched. The rule never covers them, and every run tries
	// them, so a bug that is like the accepted one but strikes more often still fails.
	Agrees []string `toml:"agrees,omitempty,multiline"`

	agreeing []cases.Case
	inputs   map[string]bool // of agreeing, encoded
}

type rulesFile struct {
	Format int    `toml:"format,omitempty"`
	Accept []Rule `toml:"accept"`
}

// applies reports whether the rule is about this suite. Both conversation suites run the same two agents.
func (r Rule) applies(suite string) bool {
	const conversation = "conversation."
	return r.Suite == suite || strings.HasPrefix(r.Suite, conversation) && strings.HasPrefix(suite, conversation)
}

// maxClasses is the number of classes past which they only show what text happened to be in the input.
const maxClasses = 10

// NewRule returns the rule for a print that a case shows.
func NewRule(c cases.Case, p Print) Rule {
	for _, names := range []*[]string{&p.RefOnly, &p.PortOnly} {
		if len(*names) > maxClasses {
			*names = []string{compare.AnyClass}
		}
	}
	return Rule{Suite: c.Suite, Print: p, Witness: WitnessOf(c)}
}

// Accepts reports whether the rule covers a difference in a case of a suite, given the case's encoded input.
func (r Rule) Accepts(suite string, input []byte, d compare.Diff, t Traits) bool {
	return r.applies(suite) && r.Covers(d, t) && !r.inputs[string(input)]
}

// Agreeing returns the cases of Agrees.
func (r Rule) Agreeing() []cases.Case { return r.agreeing }

// WitnessCase returns the case that must go on differing for the rule to be needed.
func (r Rule) WitnessCase() (cases.Case, error) { return r.parse(r.Witness) }

func (r Rule) parse(text string) (cases.Case, error) {
	v, err := wire.Parse([]byte(text))
	if err != nil {
		return cases.Case{}, err
	}
	input, _ := v.(wire.Object)
	c, err := cases.FromInput(r.Suite, input)
	c.Want, _ = input.Get("want").(wire.Object)
	return c, err
}

// WitnessOf returns a case as a rule holds it.
func WitnessOf(c cases.Case) string {
	input := c.Input()
	if c.Want != nil {
		input = input.With("want", c.Want)
	}
	return string(wire.Indent(input, 0))
}

func (r *Rule) compile(path string) error {
	r.inputs = map[string]bool{}
	for _, text := range r.Agrees {
		c, err := r.parse(text)
		if err != nil || c.Script != nil {
			return fmt.Errorf(`agrees: %.60q is not {"args": [...]}; mend it or delete it`, text)
		}
		c.Origin = cases.Origin{Source: cases.Fixed, Path: path}
		r.agreeing, r.inputs[string(wire.Encode(c.Input()))] = append(r.agreeing, c), true
	}
	_, err := r.WitnessCase()
	unknown := func(name string) bool { return compare.ClassNamed(name) == 0 }
	switch {
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("it needs a reason")
	case r.Kind != Intended && r.Kind != Todo:
		return fmt.Errorf("kind cannot be %q; %s", r.Kind, cases.Suggest(r.Kind, []string{Intended, Todo}))
	case slices.ContainsFunc(slices.Concat(r.RefOnly, r.PortOnly), unknown):
		return fmt.Errorf("ref_only and port_only take any, or these classes: %s", strings.Join((^compare.Classes(0)).Names(), " "))
	case err != nil:
		return fmt.Errorf("its witness cannot be read: %w; delete the rule and accept the case again", err)
	}
	return nil
}

// LoadRules reads a file of accepted differences. A missing file has none.
func LoadRules(path string) ([]Rule, error) {
	data, err := cases.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file rulesFile
	if err == nil {
		err = project.CheckFormat(path, data, RulesFormat)
	}
	if err == nil {
		err = cases.DecodeTOML(path, data, &file)
	}
	if err != nil {
		return nil, err
	}
	for i := range file.Accept {
		r := &file.Accept[i]
		if err := r.compile(path); err != nil {
			return nil, fmt.Errorf("%s: rule %d (%s): %w", path, i+1, r.Suite, err)
		}
	}
	return file.Accept, nil
}

// AppendRules adds rules to the end of the file, and keeps its comments.
func AppendRules(path string, rules []Rule) error {
	data, err := cases.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = fmt.Appendf(nil, "# Known differences, added by `diffrun accept`. Delete a rule once its difference is gone.\nformat = %d\n", RulesFormat), nil
	}
	if err != nil {
		return err
	}
	added, err := toml.Marshal(rulesFile{Accept: rules})
	if err != nil {
		return err
	}
	data = slices.Concat(data, []byte("\n"), added)
	if toml.Unmarshal(data, new(rulesFile)) != nil {
		return fmt.Errorf("%s: no rule can be added to `accept = [...]`; write each of its rules as an [[accept]] table", path)
	}
	return cases.WriteFile(path, data)
}
