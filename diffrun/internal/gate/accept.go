package gate

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/suite"
)

// The limits of the search for inputs that a new rule must not cover.
const (
	maxAgreeBytes = 200              // of one input
	agreeKept     = 20               // of the smallest inputs, and twice as many from all sizes
	agreeTime     = 20 * time.Second // for each rule; a slow function then gets fewer inputs
)

// Request asks for the findings of one saved case to be accepted.
type Request struct {
	Record       cases.Record
	Kind, Reason string
	// Suite is the case's suite, and must be prepared. Run runs its cases.
	Suite suite.Suite
	Run   suite.RunFunc
	// CheckStable returns an error if a side differs from itself at one of the differences.
	CheckStable func(t Trial, diffs []compare.Diff) error
}

// Acceptance is what accepting one case did.
type Acceptance struct {
	Added []Rule
	// Left holds the case's other differences, which belong to other findings.
	Left []compare.Diff
}

// Accept adds rules for the findings that a case was saved for, and appends them to the project's file of rules.
func (g *Gate) Accept(r Request) (Acceptance, error) {
	path := r.Record.Origin.Path
	t, err := g.Try(r.Suite, r.Run, suite.Encode(r.Record.Case), 0)
	switch {
	case err != nil:
		return Acceptance{}, err
	case t.NotRun != "":
		return Acceptance{}, fmt.Errorf("%s cannot be run: %s", path, t.NotRun)
	case len(t.All) == 0:
		return Acceptance{}, fmt.Errorf("%s matches, so there is nothing to accept", path)
	}
	// The saved fingerprints cover all the cases that were counted with this one, and leave out its other findings.
	saved := fingerprint.Decode(r.Record.Findings)
	chosen := slices.DeleteFunc(slices.Clone(t.Open), func(d compare.Diff) bool { return covering(saved, d, t) == nil })
	if len(chosen) == 0 {
		chosen = t.Open
	}
	if err := r.CheckStable(t, chosen); err != nil {
		return Acceptance{}, fmt.Errorf("%s: %w", path, err)
	}

	var out Acceptance
	for _, d := range t.All {
		if g.accepting(t.Encoded, d, t.Traits) >= 0 {
			continue
		}
		if !belongsTo(d, chosen) {
			out.Left = append(out.Left, d)
			continue
		}
		own := fingerprint.Of(d, t.Traits)
		rule := newRule(t.Case, *cmp.Or(covering(saved, d, t), &own))
		rule.Kind = r.Kind
		rule.Reason = r.Reason
		rule.Case = g.nameInRules(path)
		rule.Answer = r.Suite.Pin(t.Answers.Port)
		out.Added = append(out.Added, rule)
		g.Rules = append(g.Rules, rule)
	}
	if len(out.Added) == 0 {
		return out, nil
	}
	candidates := smallCases(r.Suite)
	for i := range out.Added {
		out.Added[i].Agrees, err = g.findAgreeing(r, out.Added[i].Needs, candidates)
		if err != nil {
			return out, err
		}
	}
	return out, appendRules(g.project.Rules, out.Added)
}

// covering returns the first fingerprint that covers a difference of a trial, or nil.
func covering(all []fingerprint.Fingerprint, d compare.Diff, t Trial) *fingerprint.Fingerprint {
	for i := range all {
		if all[i].Covers(d, t.Traits) {
			return &all[i]
		}
	}
	return nil
}

// belongsTo reports whether d is one of the chosen differences, or a later difference in the same string.
func belongsTo(d compare.Diff, chosen []compare.Diff) bool {
	return slices.ContainsFunc(chosen, func(c compare.Diff) bool {
		return c.Channel == d.Channel && c.Path == d.Path && (d.Later || d.Alike(c))
	})
}

// nameInRules returns a case's path relative to the file of rules, if the case lies below that file's folder.
func (g *Gate) nameInRules(path string) string {
	path, _ = filepath.Abs(path) // It fails only without a current folder, and the case has just been read.
	if rel, err := filepath.Rel(filepath.Dir(g.project.Rules), path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// smallCases returns distinct generated cases with short inputs, the shortest first.
func smallCases(s suite.Suite) []suite.Encoded {
	drawn := map[string]suite.Encoded{}
	for i := range s.Plan().Policy.AgreeSearch {
		if c := suite.Encode(s.Generate(0, i)); len(c.Bytes) <= maxAgreeBytes {
			drawn[string(c.Bytes)] = c
		}
	}
	return slices.SortedFunc(maps.Values(drawn), func(a, b suite.Encoded) int {
		return cmp.Or(len(a.Bytes)-len(b.Bytes), strings.Compare(string(a.Bytes), string(b.Bytes)))
	})
}

// findAgreeing returns some of the candidates that have all the needs of a rule and still match.
func (g *Gate) findAgreeing(r Request, needs []string, candidates []suite.Encoded) ([]string, error) {
	start := time.Now()
	var agreeing []string
	for _, c := range candidates {
		if time.Since(start) > agreeTime {
			break
		}
		if !fingerprint.TraitsOf(c.Case).HasAll(needs) {
			continue
		}
		t, err := g.Try(r.Suite, r.Run, c, r.Suite.Plan().Policy.HangLimit)
		if err != nil {
			return nil, err
		}
		if t.NotRun == "" && len(t.All) == 0 {
			agreeing = append(agreeing, witnessOf(c.Case))
		}
	}
	var kept []string
	step := len(agreeing)/(2*agreeKept) + 1
	for i, input := range agreeing {
		if i < agreeKept || i%step == 0 {
			kept = append(kept, input)
		}
	}
	return kept, nil
}
