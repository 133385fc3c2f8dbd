package doctor

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/suite"
)

// Check builds and starts both sides, and finds out what a run could compare.
// It calls none of the reference's functions.
func Check(ctx context.Context, launcher *side.Launcher, selection suite.Selection) (*Checkup, error) {
	p := launcher.Project
	var suites []suite.Suite
	if p.HasSuites() { // A first project file may have none yet.
		var err error
		suites, err = suite.Select(p, selection, nil)
		if err != nil {
			return nil, err
		}
	}
	if err := launcher.Prepare(ctx); err != nil {
		return nil, err
	}
	pair := launcher.Pair(0)
	identities, err := pair.Identify(ctx, side.Calls)
	if err != nil {
		return nil, err
	}
	var about report.Report
	about.Identify(p, identities)
	c := &Checkup{Project: p.ShownPath(p.Path), Reference: about.Reference, Notes: about.Notes}
	if p.Bundled {
		c.Project = "the bundled pair"
	}

	sides := compare.Both[side.Side]{Ref: pair.Side(compare.Ref), Port: pair.Side(compare.Port)}
	c.Functions, err = checkBindings(ctx, suites, sides)
	if err != nil {
		return nil, err
	}
	if len(suites) > len(c.Functions) || p.LooksLikeAgents() && len(selection.Only) == 0 {
		c.Agents, err = checkAgents(ctx, p, suites, sides)
	}
	return c, err
}

// checkBindings returns a row for each suite that calls a name.
func checkBindings(ctx context.Context, suites []suite.Suite, sides compare.Both[side.Side]) ([]Row, error) {
	suites = slices.DeleteFunc(slices.Clone(suites), func(s suite.Suite) bool { return s.Binding(compare.Ref) == "" })
	rows := make([]Row, len(suites))
	for _, role := range compare.Roles {
		described, err := suite.Describe(ctx, suites, *sides.Of(role), role)
		if err != nil {
			return nil, err
		}
		for i, s := range suites {
			state := State{Kind: Unknown}
			if d, told := described[s.Binding(role)]; told {
				state = describedState(s, d)
			} else if role == compare.Port {
				state, err = tryPort(ctx, s, sides)
				if err != nil {
					return nil, err
				}
			}
			rows[i].Name = s.Plan().Name
			*rows[i].States.Of(role) = state
		}
	}
	return rows, nil
}

func describedState(s suite.Suite, d side.Description) State {
	switch misfit := s.Misfit(d); {
	case !d.Bound:
		return State{Kind: Missing, Why: d.Why}
	case len(d.Lacks) > 0:
		return State{Kind: Missing, Why: "the adapter needs " + strings.Join(d.Lacks, ", ")}
	case misfit != "":
		return State{Kind: Misfit, Why: misfit}
	}
	return State{Kind: Bound}
}

// tryPort makes one of a suite's calls, because a worker of the user's has no other way to tell what it lacks.
func tryPort(ctx context.Context, s suite.Suite, sides compare.Both[side.Side]) (State, error) {
	if err := s.Prepare(ctx, sides.Ref, side.Description{}); err != nil {
		return State{}, err
	}
	a, err := suite.RunOne(ctx, s, sides.Port, compare.Port, suite.Encode(s.Sample()), 0)
	switch {
	case a.Refusal != nil:
		return State{Kind: Missing, Why: a.Refusal.Why}, err
	case a.Fault != nil:
		return State{Kind: Failing, Why: "on a first case it " + a.Fault.What}, err
	}
	return State{Kind: Bound}, err
}

// checkAgents gives each side one prompt.
func checkAgents(
	ctx context.Context, p *project.Project, suites []suite.Suite, sides compare.Both[side.Side],
) (*Agents, error) {
	agents := &Agents{Row: Row{Name: "a conversation"}, Programs: neededPrograms(p, suites)}
	for _, role := range compare.Roles {
		a, err := side.PlayProbe(ctx, *sides.Of(role), p.Conversation.Timeout.Duration())
		state := agents.States.Of(role)
		switch trouble := side.Trouble(a); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			*state = State{Kind: Failing, Why: err.Error()}
		case a.Refusal != nil:
			*state = State{Kind: Missing, Why: trouble}
		case trouble != "":
			*state = State{Kind: Failing, Why: trouble}
		case role == compare.Ref:
			agents.Tools = checkTools(p.Generator(), side.Schemas(a))
		case agents.Tools != nil:
			agents.Tools.addPort(side.Schemas(a))
		}
	}
	return agents, nil
}

// neededPrograms returns the programs that scripts, tools and scenes ask for.
func neededPrograms(p *project.Project, suites []suite.Suite) []Program {
	var names []string
	for _, s := range suites {
		for _, c := range slices.Concat(s.Plan().Saved, s.Plan().Fixed) {
			if c.Script != nil {
				names = append(names, c.Script.Needs...)
			}
		}
	}
	for _, tool := range p.Tools {
		names = append(names, tool.Needs...)
	}
	for _, scene := range p.Scenes {
		needs, _ := wire.From(scene["needs"]) // The scenes have been checked.
		list, isList := needs.(wire.Array)
		if !isList {
			list = wire.Array{needs}
		}
		for _, item := range list {
			if name, ok := item.(string); ok {
				names = append(names, name)
			}
		}
	}
	users := map[string]int{}
	for _, name := range names {
		users[name]++
	}
	var programs []Program
	for _, name := range slices.Sorted(maps.Keys(users)) {
		missing := stage.Missing(&cases.Script{Needs: []string{name}}, os.Getenv("PATH"))
		programs = append(programs, Program{Name: name, Users: users[name], Found: len(missing) == 0})
	}
	return programs
}
