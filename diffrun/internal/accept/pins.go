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
	// maxTries is the number of conversations that are run for one gap.
	maxTries = 40
	// toolPins are pinned for a tool, and otherPins for any other gap.
	toolPins, otherPins = 8, 4
	// toolDraws is the number of generated conversations that calls are taken from.
	toolDraws = 1000
)

// A gap is where a rule for conversations cannot tell its own difference from a new one. It is the results of one
// tool, a form that names no exact difference, or the echoes of a form. Pins in which the port is right there close it.
type gap struct {
	owner *target
	tool  string // a trait such as "tool:read", or ""
	// isRight reports whether a conversation comes to that place, and does not differ there.
	isRight func(*gate.Trial) bool
}

func gapsOf(t *target) []gap {
	if !t.suite.Plan().Policy.Costly {
		return nil
	}
	var gaps []gap
	for _, f := range t.forms {
		shows := func(trial *gate.Trial) bool {
			return slices.ContainsFunc(trial.All, func(d compare.Diff) bool { return f.Covers(d, trial.Traits) })
		}
		if strings.HasPrefix(f.Trigger, compare.ToolTrigger) {
			if !slices.ContainsFunc(gaps, func(g gap) bool { return g.tool == f.Trigger }) {
				gaps = append(gaps, gap{t, f.Trigger, func(trial *gate.Trial) bool { return t.hasRightCall(trial, f.Trigger) }})
			}
			continue
		}
		if f.Detail+f.Changes+f.Trigger == "" {
			gaps = append(gaps, gap{t, "", func(trial *gate.Trial) bool {
				return !shows(trial) && fingerprint.TraitsOf(trial.Case).HasAll(f.Needs)
			}})
		}
		for _, channel := range f.Echoes {
			gaps = append(gaps, gap{t, "", func(trial *gate.Trial) bool {
				return shows(trial) && !slices.ContainsFunc(trial.All, func(d compare.Diff) bool { return d.Channel == channel })
			}})
		}
	}
	return gaps
}

// hasRightCall reports whether the port gets a tool right in a conversation.
// A call that both sides refuse says nothing of a rule for wrong results.
func (t *target) hasRightCall(trial *gate.Trial, tool string) bool {
	isWrong := slices.ContainsFunc(trial.All, func(d compare.Diff) bool { return d.Trigger == tool })
	return !isWrong && slices.ContainsFunc(t.forms, func(f fingerprint.Fingerprint) bool {
		return f.Trigger == tool && trial.Answers.Ref.HasOutcome(f.Outcome)
	})
}

// conversationPins returns the pins that close the gaps of each chosen finding.
func (a *acceptor) conversationPins(ctx context.Context, chosen, others []*target) (map[*target][]gate.Pin, error) {
	var gaps []gap
	for _, t := range chosen {
		gaps = append(gaps, gapsOf(t)...)
	}
	if gaps == nil || a.Recording != nil {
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
	pins := map[*target][]gate.Pin{}
	for _, s := range suites {
		a.suites[s.Plan().Name] = s
		if err := a.addPins(pins, s, gaps, slices.Concat(chosen, others)); err != nil {
			return nil, err
		}
	}
	return pins, nil
}

// addPins is conversationPins for one suite. The gaps take turns, so that each gets a share of the time.
func (a *acceptor) addPins(pins map[*target][]gate.Pin, s suite.Suite, gaps []gap, known []*target) error {
	candidates := candidatesOf(s, gaps)
	found := make([]int, len(gaps))
	deadline := time.Now().Add(cmp.Or(a.Time, surveyConversations))
	for try := 0; try < maxTries && time.Now().Before(deadline); try++ {
		trials := map[string]*gate.Trial{} // by tool
		for i, g := range gaps {
			if try >= len(candidates[g.tool]) || found[i] == toolPins || found[i] == otherPins && g.tool == "" {
				continue
			}
			if trials[g.tool] == nil {
				trial, err := a.gate.Try(s, a.runner(s), suite.Encode(candidates[g.tool][try]), 0)
				if err != nil {
					return err
				}
				trials[g.tool] = &trial
			}
			if trial := trials[g.tool]; isKnown(trial, known) && g.isRight(trial) {
				pins[g.owner] = append(pins[g.owner], gate.PinOf(trial, nil))
				found[i]++
			}
		}
	}
	return nil
}

// isKnown reports whether a conversation was played to its end, and has only differences of some findings.
func isKnown(t *gate.Trial, known []*target) bool {
	isUnknown := func(d compare.Diff) bool { return !anyAccepts(known, t, d) }
	hasFailed := slices.ContainsFunc(t.All, func(d compare.Diff) bool { return d.Channel.Failure() })
	return t.NotRun == "" && !hasFailed && !slices.ContainsFunc(t.Open, isUnknown)
}

// candidatesOf returns some of a suite's conversations for the tool of each gap. Those for "" need call none.
func candidatesOf(s suite.Suite, gaps []gap) map[string][]cases.Case {
	var tools []string
	for _, g := range gaps {
		if g.tool != "" {
			tools = append(tools, g.tool)
		}
	}
	found := map[string][]cases.Case{}
	whole := slices.Clone(s.Plan().Fixed)
	if s.Plan().Generated > 0 {
		found, whole = singleCalls(s, tools), nil
		for i := range maxTries {
			whole = append(whole, s.Generate(firstSurveySeed, i))
		}
	}
	whole = slices.DeleteFunc(whole, func(c cases.Case) bool { return s.Obstacle(c) != "" })
	for _, c := range whole {
		for _, trait := range fingerprint.TraitsOf(c).Names() {
			if s.Plan().Generated == 0 && slices.Contains(tools, trait) {
				found[trait] = append(found[trait], c)
			}
		}
	}
	found[""] = whole
	return found
}

// singleCalls returns, for each tool, conversations that each make one of the suite's generated calls of it.
func singleCalls(s suite.Suite, tools []string) map[string][]cases.Case {
	found := map[string][]cases.Case{}
	isShort := func(tool string) bool { return len(found[tool]) < maxTries }
	for i := 0; i < toolDraws && slices.ContainsFunc(tools, isShort); i++ {
		c := s.Generate(firstSurveySeed, i)
		for _, reply := range c.Script.Replies {
			for _, call := range reply.Calls {
				tool := compare.ToolTrigger + call.Name
				if !slices.Contains(tools, tool) || !isShort(tool) {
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
