package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/finding"
)

// Acceptance is what accepting one case did.
type Acceptance struct {
	Added []finding.Rule
	// Left is the case's other differences, which belong to other findings.
	Left []compare.Diff
}

// Accept adds rules for the findings that a case was saved for. The session must be prepared.
func (s *Session) Accept(ctx context.Context, path, kind, reason string) (Acceptance, error) {
	var out Acceptance
	record, err := cases.Load(path)
	if err != nil {
		return out, err
	}
	suites, err := s.place(nil, []cases.Case{record.Case})
	if err != nil {
		return out, err
	}
	e := (&run{Session: s}).examiner(ctx, suites[0], nil)
	t := e.try(record.Case, 0)
	switch {
	case t == nil:
		return out, e.err
	case t.notRun != "":
		return out, fmt.Errorf("%s cannot be run: %s", path, t.notRun)
	case len(t.all) == 0:
		return out, fmt.Errorf("%s matches, so there is nothing to accept", path)
	}
	name, _ := filepath.Abs(path)
	if rel, err := filepath.Rel(filepath.Dir(s.Project.Rules), name); err == nil && filepath.IsLocal(rel) {
		name = rel
	}
	add := func(p finding.Print) {
		rule := finding.NewRule(record.Case, p)
		rule.Kind, rule.Reason, rule.Case = kind, reason, name
		rule.Answer = pinned(suites[0], t.answers[port])
		out.Added, s.rules = append(out.Added, rule), append(s.rules, rule)
	}
	// The saved prints cover all the cases that were counted with this one, and leave out its other findings.
	saved := finding.Decode(record.Findings)
	savedFor := func(d compare.Diff) int {
		return slices.IndexFunc(saved, func(p finding.Print) bool { return p.Covers(d, t.traits) })
	}
	chosen := slices.DeleteFunc(slices.Clone(t.open), func(d compare.Diff) bool { return savedFor(d) < 0 })
	if len(chosen) == 0 {
		chosen = t.open
	}
	for _, d := range chosen {
		if w, unstable := e.unsteady(t, d, false); unstable {
			return out, fmt.Errorf("%s: the %s side differs from itself there, which needs a mask and not a rule:\n%s", path, w.Unstable, suggestMask(w.Case, w.Diff))
		}
	}
	for _, d := range t.all {
		covered := slices.ContainsFunc(s.rules, func(r finding.Rule) bool { return r.Accepts(record.Suite, t.input, d, t.traits) })
		wanted := slices.ContainsFunc(chosen, func(c compare.Diff) bool {
			return c.Channel == d.Channel && c.Path == d.Path && (d.Later || d.SameKind(c))
		})
		switch i := savedFor(d); {
		case covered:
		case !wanted:
			out.Left = append(out.Left, d)
		case i >= 0:
			add(saved[i])
		default:
			add(finding.PrintOf(d, t.traits))
		}
	}
	if e.err != nil || len(out.Added) == 0 {
		return out, e.err
	}
	if record.Script == nil {
		if err := s.findAgreeing(ctx, suites[0], out.Added); err != nil {
			return out, err
		}
	}
	return out, finding.AppendRules(s.Project.Rules, out.Added)
}

// pinned returns an answer as a rule holds it, or "" if it may change without the port being any different.
func pinned(su *suite, a answer) string {
	if su.function == nil || su.masks != nil || su.mode != compare.Exact || a.value == nil ||
		a.value.Get("error") != nil && su.function.Errors != compare.ErrorMessage {
		return ""
	}
	const shown = 200
	if data := wire.Encode(a.value); len(data) > shown {
		return fmt.Sprintf("sha256 %x", sha256.Sum256(data))
	}
	return string(wire.Indent(a.value, 0))
}

// The search for inputs that a rule must not cover.
const (
	agreeDraws = 4000
	agreeBytes = 200              // of one input
	agreeKept  = 20               // of the smallest, and twice as many from all sizes
	agreeTime  = 20 * time.Second // for a slow function, which then gets fewer
)

// findAgreeing gives each rule some generated inputs that have its needs and still match.
func (s *Session) findAgreeing(ctx context.Context, su *suite, rules []finding.Rule) error {
	if err := s.arm(ctx, []*suite{su}); err != nil {
		return err
	}
	drawn := map[string]cases.Case{}
	for i := range agreeDraws {
		c := su.generate(0, i)
		if input := wire.Encode(c.Input()); len(input) <= agreeBytes {
			drawn[string(input)] = c
		}
	}
	inputs := slices.SortedFunc(maps.Keys(drawn), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	for n := range rules {
		rule, start := &rules[n], time.Now()
		var agree []string
		for _, input := range inputs {
			c := drawn[input]
			if time.Since(start) > agreeTime {
				break
			}
			if !finding.TraitsOf(c).HasAll(rule.Needs) {
				continue
			}
			answers, err := s.rig(0).both(ctx, su, c, attempt{limit: hangLimit})
			if err != nil {
				return err
			}
			if j := s.judge(su, c, []byte(input), answers, false); j.notRun == "" && len(j.all) == 0 {
				agree = append(agree, finding.WitnessOf(c))
			}
		}
		for i, input := range agree {
			if i < agreeKept || i%(len(agree)/(2*agreeKept)+1) == 0 {
				rule.Agrees = append(rule.Agrees, input)
			}
		}
	}
	return nil
}
