package gate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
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

const (
	// rulesFormat is the newest version of the file of accepted differences that this build reads.
	rulesFormat = 2
	// maxShownWitness is the size past which a witness stands in the file of inputs, and not in its rule.
	maxShownWitness = 200

	conversations = project.ConversationPrefix
)

// The kinds of rule.
const (
	Intended = "intended"
	Todo     = "todo"
)

// Rule accepts one known difference.
type Rule struct {
	// Finding is the ID of the finding that was accepted, if it is known.
	Finding string `toml:"finding,omitempty"`
	Suite   string `toml:"suite"`
	Kind    string `toml:"kind"`
	Reason  string `toml:"reason"`
	fingerprint.Fingerprint
	// Also holds the other forms that the difference takes.
	Also []fingerprint.Fingerprint `toml:"also,inline,multiline,omitempty"`

	// Case names the saved case for the reader. Witness is its input, as JSON, so the rule outlives the file.
	// A long witness is in the file of inputs, under WitnessID.
	Case      string `toml:"case,omitempty"`
	Witness   string `toml:"witness,omitempty"`
	WitnessID string `toml:"witness_id,omitempty"`
	// Answer is the port's answer to a function's witness. If it changes, the difference is not the accepted one.
	Answer string `toml:"answer,omitempty"`

	// Pinned is set if the rule covers nothing new in the pinned inputs. Those have its needs and yet not its
	// difference. Every run tries them, so a new bug that looks like the accepted one still fails.
	Pinned bool `toml:"pinned,omitempty"`
	// Agrees is how a rule of format 1 holds such inputs.
	Agrees []string `toml:"agrees,omitempty,multiline"`

	witness  cases.Case
	agreeing []cases.Case
	excepted map[string][]string // by the pinKey of some inputs, the only spots that the rule covers in them
}

type rulesFile struct {
	Format int    `toml:"format,omitempty"`
	Accept []Rule `toml:"accept"`
}

// NewRule returns the rule for some forms of a difference that a case shows.
func NewRule(witness cases.Case, forms []fingerprint.Fingerprint) Rule {
	r := Rule{Suite: witness.Suite, Fingerprint: forms[0], Also: forms[1:], witness: witness}
	if text := wire.Indent(inputOf(witness), 0); len(text) <= maxShownWitness {
		r.Witness = string(text)
	} else {
		r.WitnessID = fmt.Sprintf("%.4x", sha256.Sum256(text))
	}
	return r
}

// Forms returns all the rule's fingerprints.
func (r Rule) Forms() []fingerprint.Fingerprint {
	return append([]fingerprint.Fingerprint{r.Fingerprint}, r.Also...)
}

// applies reports whether the rule is about this suite. Both conversation suites run the same two agents.
func (r Rule) applies(suite string) bool {
	return r.Suite == suite || strings.HasPrefix(r.Suite, conversations) && strings.HasPrefix(suite, conversations)
}

// Accepts reports whether the rule covers one of a trial's differences, for itself or as the echo of another.
func (r Rule) Accepts(t *Trial, d compare.Diff) bool {
	if !r.applies(t.Suite) {
		return false
	}
	if len(r.excepted) > 0 {
		spots, isPinned := r.excepted[pinKey(t.Encoded)]
		if isPinned && !slices.Contains(spots, spotOf(d)) {
			return false
		}
	}
	return slices.ContainsFunc(r.Forms(), func(f fingerprint.Fingerprint) bool {
		covers := func(d compare.Diff) bool { return f.Covers(d, t.Traits) }
		return covers(d) || f.Echoed(d) && slices.ContainsFunc(t.All, covers)
	})
}

func (r *Rule) parse(text string) (cases.Case, error) {
	v, err := wire.Parse([]byte(text))
	if err != nil {
		return cases.Case{}, err
	}
	input, _ := v.(wire.Object)
	return caseFrom(r.Suite, input)
}

// compile checks a rule that was read, and finds its inputs.
func (r *Rule) compile(path string, in *inputs) error {
	r.excepted = map[string][]string{}
	for _, text := range r.Agrees {
		c, err := r.parse(text)
		if err != nil || c.Script != nil {
			return fmt.Errorf(`agrees: %.60q is not {"args": [...]}; mend it or delete it`, text)
		}
		c.Origin = cases.Origin{Source: cases.Fixed, Path: path}
		r.agreeing = append(r.agreeing, c)
		r.excepted[pinKey(suite.Encode(c))] = nil
	}
	if r.Pinned {
		r.excepted = in.differs
	}
	var err error
	witness, found := in.witnesses[r.WitnessID]
	r.witness = witness
	if !found {
		r.witness, err = r.parse(r.Witness)
	}
	unknownClass := slices.ContainsFunc(r.Forms(), func(f fingerprint.Fingerprint) bool {
		return slices.ContainsFunc(slices.Concat(f.RefOnly, f.PortOnly), func(name string) bool {
			return compare.ClassesNamed([]string{name}) == 0
		})
	})
	switch {
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("it needs a reason")
	case r.Kind != Intended && r.Kind != Todo:
		return fmt.Errorf("kind cannot be %q; %s", r.Kind, cases.Suggest(r.Kind, []string{Intended, Todo}))
	case unknownClass:
		all := compare.ClassesNamed([]string{compare.AnyClass}).Names()
		return fmt.Errorf("ref_only and port_only take any, or these classes: %s", strings.Join(all, " "))
	case r.Pinned && !in.found || r.WitnessID != "" && !found:
		return fmt.Errorf("its inputs are not in %s; commit that file too, or delete the rule and accept again", in.path)
	case err != nil:
		return fmt.Errorf("its witness cannot be read: %w; delete the rule and accept the case again", err)
	}
	return nil
}

// loadRules reads a file of accepted differences. A missing file has none.
func loadRules(path string, in *inputs) ([]Rule, error) {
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
		if err := r.compile(path, in); err != nil {
			return nil, fmt.Errorf("%s: rule %d (%s): %w", path, i+1, r.Suite, err)
		}
	}
	return file.Accept, nil
}

var formatLine = regexp.MustCompile(`(?m)^[ \t]*format[ \t]*=[ \t]*\d+`)

// withRules returns the text of the file with more rules at its end. It keeps the comments, and raises the format.
func withRules(path string, rules []Rule) ([]byte, error) {
	format := fmt.Sprint("format = ", rulesFormat)
	data, err := cases.ReadText(path)
	switch at := formatLine.FindIndex(data); {
	case errors.Is(err, fs.ErrNotExist):
		const heading = "# Known differences, added by `diffrun accept`. Delete a rule once its difference is gone."
		data = []byte(heading + "\n" + format + "\n")
	case err != nil:
		return nil, err
	case at != nil:
		data = slices.Concat(data[:at[0]], []byte(format), data[at[1]:])
	default:
		data = slices.Concat([]byte(format+"\n"), data)
	}
	added, err := toml.Marshal(rulesFile{Accept: rules})
	if err != nil {
		return nil, err
	}
	data = slices.Concat(data, []byte("\n"), added)
	if toml.Unmarshal(data, new(rulesFile)) != nil {
		const cure = "write each of its rules as an [[accept]] table"
		return nil, fmt.Errorf("%s: no rule can be added to `accept = [...]`; %s", path, cure)
	}
	return data, nil
}
