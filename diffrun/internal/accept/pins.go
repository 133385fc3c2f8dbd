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
				return !shows(trial) && !hasParted(trial) && fingerprint.TraitsOf(trial.Case).HasAll(f.Needs)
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

// hasParted reports whether the sides took different courses, so that the rest of a conversation was not compared.
func hasParted(t *gate.Trial) bool { return slices.ContainsFunc(t.All, compare.Diff.Parts) }

// hasRightCall reports whether the port gets a tool right in a conversation.
// A call that both sides refuse says nothing of a rule for wrong results.
func (t *target) hasRightCall(trial *gate.Trial, tool string) bool {
	isWrong := slices.ContainsFunc(trial.All, func(d compare.Diff) bool { return d.Trigger == tool })
	return !isWrong && !hasParted(trial) && slices.ContainsFunc(t.forms, func(f fingerprint.Fingerprint) bool {
		return f.Trigger == tool && trial.Answers.Ref.HasOutcome(f.Outcome)
	})
}

// conversationPins returns the pins that close the gaps of each chosen finding.
func (a *acceptor) conversationPins(ctx context.Context, chosen, others []*target) (map[*target][]gate.Pin, error) {
	var gaps []gap
	for _, t := range chosen {
		gaps = append(gaps, gapsOf(t)...)
	}
	if gaps == nil {
		return nil, nil
	}
	suites, err := a.conversationSuites(ctx)
	if err != nil {
		return nil, err
	}
	pins := map[*target][]gate.Pin{}
	for _, s := range suites {
		a.suites[s.Plan().Name] = s
		if err := a.addPins(pins, s, gaps, chosen, others); err != nil {
			return nil, err
		}
	}
	return pins, nil
}

// conversationSuites returns the prepared suites of conversations, or those that the recording has.
func (a *acceptor) conversationSuites(ctx context.Context) ([]suite.Suite, error) {
	isCheap := func(s suite.Suite) bool { return !s.Plan().Policy.Costly }
	if a.Recording != nil {
		suites, err := a.Recording.OwnSuites(suite.Selection{})
		if err != nil {
			return nil, err
		}
		suites = slices.DeleteFunc(suites, isCheap)
		return suites, a.Recording.Prepare(ctx, suites, nil)
	}
	suites, err := suite.Select(a.launcher.Project, suite.Selection{}, nil)
	if err != nil {
		return nil, err
	}
	suites = slices.DeleteFunc(suites, isCheap)
	return suites, suite.Prepare(ctx, suites, a.launcher.Pair(0).Side(compare.Ref))
}

// addPins is conversationPins for one suite. The gaps take turns, so that each gets a share of the time.
func (a *acceptor) addPins(pins map[*target][]gate.Pin, s suite.Suite, gaps []gap, chosen, others []*target) error {
	candidates := a.candidatesOf(s, gaps)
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
			if trial := trials[g.tool]; isKnown(trial, slices.Concat(chosen, others)) && g.isRight(trial) {
				pins[g.owner] = append(pins[g.owner], pinOf(trial, chosen, others))
				found[i]++
			}
		}
	}
	return nil
}

// pinOf pins a case. What it has of the findings that are not chosen stays open in it.
func pinOf(t *gate.Trial, chosen, others []*target) gate.Pin {
	return gate.PinOf(t, slices.DeleteFunc(slices.Clone(t.Open), func(d compare.Diff) bool {
		isOthers := func(other *target) bool { return slices.Equal(other.trial.Bytes, t.Bytes) && other.shown(d) }
		return anyAccepts(chosen, t, d) && !slices.ContainsFunc(others, isOthers)
	}))
}

// isKnown reports whether a conversation was played to its end, and has only differences of some findings.
func isKnown(t *gate.Trial, known []*target) bool {
	isUnknown := func(d compare.Diff) bool { return !anyAccepts(known, t, d) }
	hasFailed := slices.ContainsFunc(t.All, func(d compare.Diff) bool { return d.Channel.Failure() })
	return t.NotRun == "" && !hasFailed && !slices.ContainsFunc(t.Open, isUnknown)
}

// candidatesOf returns some of a suite's conversations for the tool of each gap. Those for "" need call none.
func (a *acceptor) candidatesOf(s suite.Suite, gaps []gap) map[string][]cases.Case {
	var tools []string
	for _, g := range gaps {
		if g.tool != "" {
			tools = append(tools, g.tool)
		}
	}
	whole := slices.DeleteFunc(a.conversationsOf(s), func(c cases.Case) bool { return s.Obstacle(c) != "" })
	if s.Plan().Generated > 0 && a.Recording == nil {
		found := singleCalls(s, tools)
		found[""] = whole
		return found
	}
	found := map[string][]cases.Case{"": whole}
	for _, c := range whole {
		for _, trait := range fingerprint.TraitsOf(c).Names() {
			if slices.Contains(tools, trait) {
				found[trait] = append(found[trait], c)
			}
		}
	}
	return found
}

// conversationsOf returns a suite's scripts, or the first that it generates or that were recorded.
func (a *acceptor) conversationsOf(s suite.Suite) []cases.Case {
	n := s.Plan().Generated
	if n == 0 {
		return slices.Clone(s.Plan().Fixed)
	}
	caseAt := func(i int) cases.Case { return s.Generate(firstSurveySeed, i) }
	if a.Recording != nil {
		caseAt, _ = a.Recording.Generation(s, a.Recording.Seed)
	} else {
		n = maxTries
	}
	var all []cases.Case
	for i := range min(n, maxTries) {
		if c := caseAt(i); c.Script != nil { // A damaged recording gives none.
			all = append(all, c)
		}
	}
	return all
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
