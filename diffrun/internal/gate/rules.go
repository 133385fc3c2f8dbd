package gate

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
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/suite"
)

// rulesFormat is the newest version of the file of accepted differences that this build reads.
const rulesFormat = 1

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
	fingerprint.Fingerprint
	// Case names the saved case for the reader. Witness is its input, as JSON, so the rule outlives the file.
	Case    string `toml:"case,omitempty"`
	Witness string `toml:"witness"`
	// Answer is the port's answer to a function's witness. If it changes, the difference is not the accepted one.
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
	const conversation = project.ConversationPrefix
	return r.Suite == suite || strings.HasPrefix(r.Suite, conversation) && strings.HasPrefix(suite, conversation)
}

// maxClasses is the number of classes past which they only show what text happened to be in the input.
const maxClasses = 10

// newRule returns the rule for a fingerprint that a case shows.
func newRule(c cases.Case, f fingerprint.Fingerprint) Rule {
	for _, names := range []*[]string{&f.RefOnly, &f.PortOnly} {
		if len(*names) > maxClasses {
			*names = []string{compare.AnyClass}
		}
	}
	return Rule{Suite: c.Suite, Fingerprint: f, Witness: witnessOf(c)}
}

// accepts reports whether the rule covers a difference in a case.
func (r Rule) accepts(c suite.Encoded, d compare.Diff, t fingerprint.Traits) bool {
	return r.applies(c.Suite) && r.Covers(d, t) && !r.inputs[string(c.Bytes)]
}

// parse undoes witnessOf.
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

// witnessOf returns a case as a rule holds it.
func witnessOf(c cases.Case) string {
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
		r.agreeing = append(r.agreeing, c)
		r.inputs[string(suite.Encode(c).Bytes)] = true
	}
	_, err := r.parse(r.Witness)
	unknown := func(name string) bool { return compare.ClassesNamed([]string{name}) == 0 }
	switch {
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("it needs a reason")
	case r.Kind != Intended && r.Kind != Todo:
		return fmt.Errorf("kind cannot be %q; %s", r.Kind, cases.Suggest(r.Kind, []string{Intended, Todo}))
	case slices.ContainsFunc(slices.Concat(r.RefOnly, r.PortOnly), unknown):
		all := compare.ClassesNamed([]string{compare.AnyClass}).Names()
		return fmt.Errorf("ref_only and port_only take any, or these classes: %s", strings.Join(all, " "))
	case err != nil:
		return fmt.Errorf("its witness cannot be read: %w; delete the rule and accept the case again", err)
	}
	return nil
}

// loadRules reads a file of accepted differences. A missing file has none.
func loadRules(path string) ([]Rule, error) {
	data, err := cases.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file rulesFile
	if err == nil {
		err = project.CheckFormat(path, data, rulesFormat)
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

// appendRules adds rules to the end of the file, and keeps its comments.
func appendRules(path string, rules []Rule) error {
	data, err := cases.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		const heading = "# Known differences, added by `diffrun accept`. Delete a rule once its difference is gone."
		data = fmt.Appendf(nil, "%s\nformat = %d\n", heading, rulesFormat)
	} else if err != nil {
		return err
	}
	added, err := toml.Marshal(rulesFile{Accept: rules})
	if err != nil {
		return err
	}
	data = slices.Concat(data, []byte("\n"), added)
	if toml.Unmarshal(data, new(rulesFile)) != nil {
		const cure = "write each of its rules as an [[accept]] table"
		return fmt.Errorf("%s: no rule can be added to `accept = [...]`; %s", path, cure)
	}
	return cases.WriteFile(path, data)
}
