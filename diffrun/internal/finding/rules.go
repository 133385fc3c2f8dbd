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
}

type rulesFile struct {
	Format int    `toml:"format,omitempty"`
	Accept []Rule `toml:"accept"`
}

// Applies reports whether the rule is about this suite. Both conversation suites run the same two agents.
func (r Rule) Applies(suite string) bool {
	const conversation = "conversation."
	return r.Suite == suite || strings.HasPrefix(r.Suite, conversation) && strings.HasPrefix(suite, conversation)
}

// WitnessCase returns the case that must go on differing for the rule to be needed.
func (r Rule) WitnessCase() (cases.Case, error) {
	v, err := wire.Parse([]byte(r.Witness))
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

func (r Rule) check() error {
	_, err := r.WitnessCase()
	unknown := func(name string) bool { return compare.ClassNamed(name) == 0 }
	switch {
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("it needs a reason")
	case r.Kind != Intended && r.Kind != Todo:
		return fmt.Errorf("kind cannot be %q; %s", r.Kind, cases.Suggest(r.Kind, []string{Intended, Todo}))
	case slices.ContainsFunc(slices.Concat(r.RefOnly, r.PortOnly), unknown):
		return fmt.Errorf("ref_only and port_only take these classes: %s", strings.Join((^compare.Classes(0)).Names(), " "))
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
	for i, r := range file.Accept {
		if err := r.check(); err != nil {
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
	return cases.WriteFile(path, slices.Concat(data, []byte("\n"), added))
}
