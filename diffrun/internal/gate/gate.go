// Package gate decides which differences fail a run, and which are known and accepted.
package gate

import (
	"slices"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/suite"
)

// Gate holds a project's accept rules.
type Gate struct {
	Rules []Rule
	// Baseline is set if the role Base can be run. A difference that it has too is then known.
	Baseline bool

	project *project.Project
	inputs  *inputs
}

// Open reads the project's accept rules.
func Open(p *project.Project) (*Gate, error) {
	in, err := loadInputs(p.Rules)
	if err != nil {
		return nil, err
	}
	rules, err := loadRules(p.Rules, in)
	return &Gate{Rules: rules, project: p, inputs: in}, err
}

// Files returns the paths of the rules and of their inputs, which need not exist.
func (g *Gate) Files() []string { return []string{g.project.Rules, g.inputs.path} }

// Add appends rules to the project's file of rules, and changes which inputs are pinned.
func (g *Gate) Add(rules []Rule, pins []Pin, unpin []cases.Case) error {
	text, err := withRules(g.project.Rules, rules)
	if err != nil {
		return err
	}
	for _, pin := range pins {
		g.inputs.pin(pin)
	}
	for _, c := range unpin {
		g.inputs.unpin(c)
	}
	if err := g.inputs.save(slices.Concat(g.Rules, rules)); err != nil {
		return err
	}
	return cases.WriteFile(g.project.Rules, text)
}

// Agreeing returns the cases that the rules must not cover. Every run tries them.
func (g *Gate) Agreeing() []cases.Case {
	all := g.inputs.pinnedFor(g.Rules)
	for _, rule := range g.Rules {
		all = append(all, rule.agreeing...)
	}
	return all
}

// Witnesses returns the case of each rule, in the order of the rules.
func (g *Gate) Witnesses() []cases.Case {
	var all []cases.Case
	for _, rule := range g.Rules {
		all = append(all, rule.witness)
	}
	return all
}

// Trial is one case, the answers to it, and what the gate made of them.
type Trial struct {
	suite.Encoded
	Answers compare.Answers

	// NotRun says why nothing was compared, or is "".
	NotRun string
	// All holds every difference, and Open those that are not known.
	All, Open []compare.Diff
	// Rules holds the indexes of the rules that accepted the other differences.
	Rules []int
	// InBaseline is set if the baseline had one of them too. Mended holds those that only the baseline had.
	InBaseline bool
	Mended     []compare.Diff
	// Traits describes the input. It is set only if there is a difference.
	Traits fingerprint.Traits
}

// Judge compares the answers to a case's first run, which counts towards the hits of masks.
func (g *Gate) Judge(s suite.Suite, c suite.Encoded, answers compare.Answers) Trial {
	return g.judge(s, c, answers, true)
}

// Try runs a case again on both sides, and judges the answers. A limit of 0 stands for the suite's own.
func (g *Gate) Try(s suite.Suite, run suite.RunFunc, c suite.Encoded, limit time.Duration) (Trial, error) {
	answers, err := run.Both(c, limit)
	if err != nil {
		return Trial{}, err
	}
	t := g.judge(s, c, answers, false)
	err = g.AskBaseline(s, run, &t, limit)
	return t, err
}

func (g *Gate) judge(s suite.Suite, c suite.Encoded, answers compare.Answers, countHits bool) Trial {
	t := Trial{Encoded: c, Answers: answers}
	for _, role := range compare.Roles {
		if refusal := answers.Of(role).Refusal; refusal != nil && (refusal.Unrecorded || !g.MustRun(c.Case)) {
			t.NotRun = "in the " + role.Noun() + ", " + refusal.Error()
			return t
		}
	}
	g.sort(&t, s.Compare(c, answers, countHits))
	return t
}

// sort fills in a trial's differences, and tells those that a rule accepts from the open ones.
func (g *Gate) sort(t *Trial, diffs []compare.Diff) {
	t.All = diffs
	if len(diffs) == 0 {
		return
	}
	t.Traits = fingerprint.TraitsOf(t.Case)
	for _, d := range diffs {
		rule := slices.IndexFunc(g.Rules, func(r Rule) bool { return r.Accepts(t, d) })
		if rule < 0 {
			t.Open = append(t.Open, d)
		} else if !slices.Contains(t.Rules, rule) {
			t.Rules = append(t.Rules, rule)
		}
	}
}

// MustRun reports whether a case fails if a side cannot run it. A saved case ran once, so it must go on running.
func (g *Gate) MustRun(c cases.Case) bool { return g.project.Complete || g.project.Owns(c) }

// Stale reports whether a rule's witness has stopped showing the difference that was accepted.
// runner returns the function that runs a suite's cases.
func (g *Gate) Stale(rule Rule, runner func(suite.Suite) suite.RunFunc) (bool, error) {
	s := suite.Named(g.project, rule.Suite)
	witness := rule.witness
	if s == nil || !s.Holds(witness) {
		return true, nil
	}
	if s.Obstacle(witness) != "" {
		return false, nil
	}
	t, err := g.Try(s, runner(s), suite.Encode(witness), 0)
	if err != nil || t.NotRun != "" {
		return false, err
	}
	rule.excepted = nil
	shows := slices.ContainsFunc(t.All, func(d compare.Diff) bool { return rule.Accepts(&t, d) })
	answer := s.Pin(t.Answers.Port)
	answerChanged := answer != "" && rule.Answer != "" && answer != rule.Answer
	return !shows || answerChanged, nil
}
