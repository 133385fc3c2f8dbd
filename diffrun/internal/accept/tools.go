package accept

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/suite"
)

const (
	// The calls come from toolDraws generated conversations. Of each tool, up to toolTries are run and toolPins pinned.
	toolDraws = 1000
	toolTries = 40
	toolPins  = 8
)

// toolsOf returns the traits of the tools whose results some forms cover, such as "tool:read".
func toolsOf(forms []fingerprint.Fingerprint) []string {
	var tools []string
	for _, f := range forms {
		if strings.HasPrefix(f.Trigger, compare.ToolTrigger) && !slices.Contains(tools, f.Trigger) {
			tools = append(tools, f.Trigger)
		}
	}
	return tools
}

// rightCalls returns, for each tool whose results the chosen findings are about, some conversations in which the
// port gets that tool right. A rule cannot tell one wrong result from another, so these keep it from hiding a new bug.
func (a *acceptor) rightCalls(ctx context.Context, chosen, others []*target) (map[string][]cases.Case, error) {
	var forms []fingerprint.Fingerprint
	for _, t := range chosen {
		forms = append(forms, t.forms...)
	}
	if toolsOf(forms) == nil || a.Recording != nil {
		return nil, nil
	}
	suites, err := suite.Select(a.launcher.Project, suite.Selection{}, nil)
	if err != nil {
		return nil, err
	}
	suites = slices.DeleteFunc(suites, func(s suite.Suite) bool { return !s.Plan().Policy.Costly })
	if err := suite.Prepare(ctx, suites, a.launcher.Pair(0).Side(compare.Ref)); err != nil {
		return nil, err
	}
	right := map[string][]cases.Case{}
	for _, s := range suites {
		a.suites[s.Plan().Name] = s
		found, err := a.rightCallsIn(s, forms, slices.Concat(chosen, others))
		if err != nil {
			return nil, err
		}
		for tool, conversations := range found {
			right[tool] = append(right[tool], conversations...)
		}
	}
	return right, nil
}

// rightCallsIn is rightCalls for one suite. The tools take turns, so that each gets a share of the time.
func (a *acceptor) rightCallsIn(
	s suite.Suite, forms []fingerprint.Fingerprint, known []*target,
) (map[string][]cases.Case, error) {
	tools := toolsOf(forms)
	candidates := candidatesOf(s, tools)
	right := map[string][]cases.Case{}
	deadline := time.Now().Add(cmp.Or(a.Time, surveyConversations))
	for try := 0; try < toolTries && time.Now().Before(deadline); try++ {
		for _, tool := range tools {
			if try >= len(candidates[tool]) || len(right[tool]) == toolPins {
				continue
			}
			trial, err := a.gate.Try(s, a.runner(s), suite.Encode(candidates[tool][try]), 0)
			if err != nil {
				return nil, err
			}
			// A call that both sides refuse says nothing of a rule for wrong results.
			isTelling := slices.ContainsFunc(forms, func(f fingerprint.Fingerprint) bool {
				return f.Trigger == tool && trial.Answers.Ref.HasOutcome(f.Outcome)
			})
			if isTelling && a.staysGreenPinned(&trial, known) {
				right[tool] = append(right[tool], trial.Case)
			}
		}
	}
	return right, nil
}

// candidatesOf returns, for each tool, some of a suite's conversations that call it.
func candidatesOf(s suite.Suite, tools []string) map[string][]cases.Case {
	if s.Plan().Generated > 0 {
		return singleCalls(s, tools)
	}
	found := map[string][]cases.Case{}
	for _, c := range s.Plan().Fixed {
		for _, trait := range fingerprint.TraitsOf(c).Names() {
			if slices.Contains(tools, trait) && s.Obstacle(c) == "" {
				found[trait] = append(found[trait], c)
			}
		}
	}
	return found
}

// singleCalls returns, for each tool, conversations that each make one of the suite's generated calls of it.
func singleCalls(s suite.Suite, tools []string) map[string][]cases.Case {
	found := map[string][]cases.Case{}
	for i := range toolDraws {
		c := s.Generate(firstSurveySeed, i)
		for _, reply := range c.Script.Replies {
			for _, call := range reply.Calls {
				tool := compare.ToolTrigger + call.Name
				if !slices.Contains(tools, tool) || len(found[tool]) == toolTries {
					continue
				}
				script := *c.Script
				script.Turns = script.Turns[:1]
				script.Replies = []cases.Reply{{Calls: []cases.Call{call}}}
				script.Loose, script.Expect = true, nil
				if script.Validate() == nil && s.Obstacle(cases.Case{Script: &script}) == "" {
					found[tool] = append(found[tool], cases.Case{Suite: c.Suite, Script: &script})
				}
			}
		}
	}
	return found
}

// staysGreenPinned reports whether each difference of a conversation is known, and has nothing to do with a tool.
func (a *acceptor) staysGreenPinned(t *gate.Trial, known []*target) bool {
	isPinning := func(rule int) bool { return a.gate.Rules[rule].Pinned }
	isUnknown := func(d compare.Diff) bool {
		return !slices.ContainsFunc(known, func(k *target) bool { return toolsOf(k.forms) == nil && k.covers(t, d) })
	}
	return t.NotRun == "" && !slices.ContainsFunc(t.Rules, isPinning) && !slices.ContainsFunc(t.Open, isUnknown)
}
