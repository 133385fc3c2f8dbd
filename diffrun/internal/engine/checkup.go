package engine

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/doctor"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/worker"
)

// Checkup finds out what a run could compare. It calls none of the reference's functions.
func (s *Session) Checkup(ctx context.Context) (*doctor.Checkup, error) {
	p := s.Project
	talks := p.Conversations != "" || len(p.Tools)+len(p.Scenes) > 0
	var suites []*suite
	var err error
	if talks || len(p.Functions) > 0 { // A first project file may have no suite yet.
		if suites, err = s.plan(); err != nil {
			return nil, err
		}
	}
	functions := slices.DeleteFunc(slices.Clone(suites), func(su *suite) bool { return su.function == nil })
	if err := s.Prepare(ctx); err != nil {
		return nil, err
	}
	about := report.New(s.Seed)
	if err := s.identify(ctx, about, false); err != nil {
		return nil, err
	}
	c := &doctor.Checkup{Project: s.shownPath(p.Path), Reference: about.Reference, Notes: about.Notes}
	if p.Bundled {
		c.Project = "the bundled pair"
	}
	if c.Functions, err = s.checkFunctions(ctx, functions); err != nil {
		return nil, err
	}
	mayTalk := p.Reference.Command != nil || p.Port.Command != nil || p.Reference.Adapter != "" && len(p.Functions) == 0
	if len(suites) > len(functions) || mayTalk && len(s.Only) == 0 {
		c.Agents, err = s.checkAgents(ctx, suites)
	}
	return c, err
}

func (s *Session) checkFunctions(ctx context.Context, suites []*suite) ([]doctor.Pair, error) {
	pairs := make([]doctor.Pair, len(suites))
	for _, which := range bothSides {
		var names []string
		for _, su := range suites {
			names = append(names, su.fn(which))
		}
		described, err := s.describe(ctx, which, names)
		if err != nil {
			return nil, err
		}
		for i, su := range suites {
			state := doctor.State{Kind: doctor.Unknown}
			if d, told := described[su.fn(which)]; told {
				state = stateOf(d, su)
			} else if which == port {
				if state, err = s.tryPort(ctx, su); err != nil {
					return nil, err
				}
			}
			pairs[i].Name, pairs[i].Sides[which] = su.name, state
		}
	}
	return pairs, nil
}

func stateOf(d Description, su *suite) doctor.State {
	switch misfit := d.Misfit(su.function); {
	case !d.Bound:
		return doctor.State{Kind: doctor.Missing, Why: d.Why}
	case len(d.Lacks) > 0:
		return doctor.State{Kind: doctor.Missing, Why: "the adapter needs " + strings.Join(d.Lacks, ", ")}
	case misfit != "":
		return doctor.State{Kind: doctor.Misfit, Why: strings.TrimPrefix(misfit, "another signature: ")}
	}
	return doctor.State{Kind: doctor.Bound}
}

// tryPort makes one of a suite's calls, since a worker of the user's tells what it lacks in no other way.
func (s *Session) tryPort(ctx context.Context, su *suite) (doctor.State, error) {
	if err := s.armFunction(su, Description{}); err != nil {
		return doctor.State{}, err
	}
	c := su.generate(s.Seed, 0)
	if len(su.fixed) > 0 {
		c = su.fixed[0]
	}
	w, err := s.rig(0).worker(port, false, 0)
	if err != nil {
		return doctor.State{}, err
	}
	reply, err := w.Call(ctx, worker.Call{Fn: su.name, Input: wire.Encode(c.Input())})
	switch a := answerOf(reply, cases.Case{}); {
	case reply.Unbound:
		return doctor.State{Kind: doctor.Missing, Why: reply.Why}, err
	case a.fault != nil:
		return doctor.State{Kind: doctor.Failing, Why: "on a first case it " + a.fault.What}, err
	}
	return doctor.State{Kind: doctor.Bound}, err
}

func (s *Session) checkAgents(ctx context.Context, suites []*suite) (*doctor.Agents, error) {
	out := &doctor.Agents{Pair: doctor.Pair{Name: "a conversation"}, Needs: s.needs(suites)}
	for _, which := range bothSides {
		a, err := s.rig(0).one(ctx, nil, cases.Case{Script: probe}, which, attempt{})
		switch state := &out.Sides[which]; {
		case err != nil && ctx.Err() != nil:
			return nil, err
		case err != nil:
			*state = doctor.State{Kind: doctor.Failing, Why: err.Error()}
		case a.unbound != "":
			*state = doctor.State{Kind: doctor.Missing, Why: a.unbound}
		case a.fault != nil:
			*state = doctor.State{Kind: doctor.Failing, Why: "it " + a.fault.Error()}
		case a.failures != nil:
			*state = doctor.State{Kind: doctor.Failing, Why: strings.TrimSpace(strings.Join(a.failures, "; ") + "\n" + a.stderr)}
		}
	}
	if out.Sides[ref].Kind != doctor.Bound {
		return out, nil
	}
	generator := s.Project.Generator()
	var err error
	generator.Schemas, _, err = s.Schemas(ctx)
	out.Tools = &doctor.Tools{
		Schemas: generator.Names(), Listed: len(generator.Tools),
		Absent: generator.Absent(), Misfits: generator.Misfits(), Unlisted: generator.Unlisted(),
	}
	return out, err
}

// needs returns the programs that scripts, tools and scenes ask for.
func (s *Session) needs(suites []*suite) []doctor.Need {
	users := map[string]int{}
	count := func(programs []string) {
		for _, program := range programs {
			users[program]++
		}
	}
	for _, su := range suites {
		for _, c := range slices.Concat(su.saved, su.fixed) {
			if c.Script != nil {
				count(c.Script.Needs)
			}
		}
	}
	for _, t := range s.Project.Tools {
		count(t.Needs)
	}
	for _, scene := range s.Project.Scenes {
		needs, _ := wire.From(scene["needs"]) // The scenes have been checked.
		list, isList := needs.(wire.Array)
		if !isList {
			list = wire.Array{needs}
		}
		count(texts(list))
	}
	var out []doctor.Need
	for _, program := range slices.Sorted(maps.Keys(users)) {
		missing := stage.Missing(&cases.Script{Needs: []string{program}}, os.Getenv("PATH"))
		out = append(out, doctor.Need{Program: program, Users: users[program], Found: len(missing) == 0})
	}
	return out
}
