package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/gen"
)

// suite is one suite of a run: its cases, how they compare, and their tally.
type suite struct {
	name     string
	function *project.Function // nil for conversations
	mode     compare.Mode
	masks    []*compare.Mask

	saved, fixed []cases.Case
	generated    int
	generate     func(seed uint64, i int) cases.Case // set by arm
	calls        *gen.Calls                          // of a function, set by arm
	unfit        string                              // why no case can run, if that is known beforehand
	library      bool                                // its reference is in Python's library

	tally
}

func (su *suite) fn(which side) string {
	if which == ref {
		return su.function.Reference
	}
	return su.name
}

func (su *suite) kind() string {
	if su.function == nil {
		return "conversation"
	}
	return "function"
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return compare.Glob(glob).MatchString(name) })
}

func (s *Session) selected(name string) bool { return len(s.Only) == 0 || matchesAny(s.Only, name) }

// newSuite returns the project's suite of that name with no cases, or nil.
func (s *Session) newSuite(name string) *suite {
	su := &suite{name: name, function: s.Project.Function(name), mode: s.Project.Conversation.Compare}
	if su.function != nil {
		su.mode = su.function.Compare
	} else if !strings.HasPrefix(name, "conversation.") {
		return nil
	}
	for _, m := range s.Project.Masks {
		if m.Suite == "" || matchesAny([]string{m.Suite}, name) {
			su.masks = append(su.masks, m)
		}
	}
	return su
}

// plan returns the selected suites with their saved and fixed cases. It starts no process.
func (s *Session) plan() ([]*suite, error) {
	p := s.Project
	count := func(own int) int {
		if s.Cases >= 0 {
			return s.Cases
		}
		return own
	}
	var all []*suite
	for _, f := range p.Functions {
		su := s.newSuite(f.Name)
		if su.fixed, su.generated = f.Fixed, count(p.Cases); f.Cases != nil {
			su.generated = count(*f.Cases)
		}
		for _, rule := range s.rules {
			if rule.Suite == f.Name {
				su.fixed = slices.Concat(su.fixed, rule.Agreeing())
			}
		}
		if len(f.Args)+len(f.Kwargs) == 0 {
			su.generated = min(su.generated, 1) // It has only one input.
		}
		all = append(all, su)
	}
	if p.Conversations != "" {
		su := s.newSuite(cases.ScriptedSuite)
		if all = append(all, su); s.selected(su.name) {
			var err error
			if su.fixed, err = cases.LoadAll(p.Conversations); err != nil {
				return nil, err
			}
			if len(su.fixed) == 0 {
				return nil, fmt.Errorf("%s: conversations: %s holds no .toml or .json script; add one, or remove the key", p.Path, p.Conversations)
			}
		}
	}
	if len(p.Tools)+len(p.Scenes) > 0 {
		if err := p.Generator().Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		su := s.newSuite(cases.GeneratedSuite)
		su.generated, all = count(p.Conversation.Cases), append(all, su)
	}
	if err := s.checkFilter(all); err != nil {
		return nil, err
	}
	var saved []cases.Case
	for _, dir := range []string{p.Seeds, p.Inherited} {
		if _, err := os.Stat(dir); dir == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		more, err := cases.LoadAll(dir)
		if err != nil {
			return nil, err
		}
		saved = append(saved, more...)
	}
	return s.place(slices.DeleteFunc(all, func(su *suite) bool { return !s.selected(su.name) }), saved)
}

func (s *Session) checkFilter(all []*suite) error {
	var names []string
	for _, su := range all {
		names = append(names, su.name)
	}
	if len(names) == 0 {
		return fmt.Errorf("%s has no suite; add a [[function]], a [[tool]] or conversations = \"folder\"", s.Project.Path)
	}
	for _, glob := range s.Only {
		if !slices.ContainsFunc(names, compare.Glob(glob).MatchString) {
			cure := cases.Suggest(glob, names)
			if len(cure) > 200 {
				cure = "`diffrun list` shows them"
			}
			return fmt.Errorf("--only %q selects no suite of %s; %s", glob, s.shownPath(s.Project.Path), cure)
		}
	}
	return nil
}

// place adds cases from files to their suites, where they run first.
func (s *Session) place(suites []*suite, loaded []cases.Case) ([]*suite, error) {
	for _, c := range loaded {
		if !s.selected(c.Suite) {
			continue
		}
		i := slices.IndexFunc(suites, func(su *suite) bool { return su.name == c.Suite })
		if i < 0 {
			i, suites = len(suites), append(suites, s.newSuite(c.Suite))
		}
		switch su := suites[i]; {
		case su == nil:
			return nil, fmt.Errorf("%s: %s has no suite %q; name the case's project with --project, add the suite, or delete the case",
				c.Origin.Path, s.shownPath(s.Project.Path), c.Suite)
		case (su.function == nil) != (c.Script != nil):
			return nil, fmt.Errorf(`%s: a conversation's case needs "script", and a function's "args"; mend the file or delete it`, c.Origin.Path)
		default:
			su.saved = append(su.saved, c)
		}
	}
	return suites, nil
}

// Listing is one line of `diffrun list`.
type Listing struct {
	Name, Kind              string
	Saved, Fixed, Generated int
}

// List returns the selected suites.
func (s *Session) List() ([]Listing, error) {
	suites, err := s.plan()
	var out []Listing
	for _, su := range suites {
		out = append(out, Listing{su.name, su.kind(), len(su.saved), len(su.fixed), su.generated})
	}
	return out, err
}

// arm compiles the generators, with what the reference tells of itself: its literals and its tools' schemas.
func (s *Session) arm(ctx context.Context, suites []*suite) error {
	var names []string
	for _, su := range suites {
		if su.function != nil {
			names = append(names, su.function.Reference)
		}
	}
	described, err := s.Describe(ctx, names)
	if err != nil {
		return err
	}
	for _, su := range suites {
		if su.function != nil {
			err = s.armFunction(su, described[su.function.Reference])
		} else if su.generated > 0 {
			err = s.armConversations(ctx, su)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func generatedCase(su *suite, seed uint64, i int) cases.Case {
	return cases.Case{Suite: su.name, Origin: cases.Origin{Source: cases.Generated, Seed: seed, Index: i}}
}

func (s *Session) armFunction(su *suite, d Description) (err error) {
	if misfit := d.Misfit(su.function); misfit != "" && s.Project.Foreign {
		su.unfit = "in the reference, " + misfit
	}
	su.library = !d.Own
	generator := su.function.Generator()
	generator.Fragments, generator.Numbers = slices.Concat(generator.Fragments, d.Strings), d.Numbers
	if su.calls, err = generator.Compile(); err != nil {
		return fmt.Errorf("%s: function %q: %w", su.function.Place, su.name, err)
	}
	su.generate = func(seed uint64, i int) cases.Case {
		c := generatedCase(su, seed, i)
		c.Args, c.Kwargs = su.calls.Case(seed, i)
		return c
	}
	return nil
}

// probe is the conversation that shows an agent's tools.
var probe = &cases.Script{Turns: []any{"hello"}, Replies: []cases.Reply{{Text: "Hello."}}, Loose: true}

// Schemas returns the reference agent's tools: all that its worker reports, else those in its first request.
// If it could not hold a conversation, the second result says why.
func (s *Session) Schemas(ctx context.Context) (wire.Array, string, error) {
	a, err := s.rig(0).one(ctx, nil, cases.Case{Script: probe}, ref, attempt{})
	switch {
	case err != nil || a.unbound != "":
		return nil, a.unbound, err
	case a.fault != nil:
		return nil, "it " + a.fault.Error(), nil
	case a.failures != nil:
		return nil, strings.TrimSpace(strings.Join(a.failures, "; ") + "\n" + a.stderr), nil
	}
	parse := func(text wire.Value) wire.Value {
		s, _ := text.(string)
		v, _ := wire.Parse([]byte(s)) // What is not JSON holds no schemas.
		return v
	}
	schemas, _ := parse(a.value.Get("schemas")).(wire.Array)
	requests, _ := a.value.Get("requests").(wire.Array)
	for i := 0; i < len(requests) && len(schemas) == 0; i++ {
		request, _ := requests[i].(wire.Object)
		body, _ := parse(request.Get("body")).(wire.Object)
		schemas, _ = body.Get("tools").(wire.Array)
	}
	return schemas, "", nil
}

func (s *Session) armConversations(ctx context.Context, su *suite) error {
	generator := s.Project.Generator()
	schemas, trouble, err := s.Schemas(ctx)
	if err != nil {
		return err
	}
	draw := func(uint64, int) *cases.Script { return probe }
	if generator.Schemas, generator.Lenient = schemas, s.Project.Foreign; trouble != "" {
		su.generated = 1 // The probe itself is the case that shows the trouble.
	} else {
		scripts, err := generator.Compile()
		if err != nil {
			return fmt.Errorf("%s: %w", s.Project.Path, err)
		}
		if draw = scripts.Case; len(generator.Absent()) > 0 {
			su.notes = append(su.notes, "the reference has no schema for these listed tools, so they were not called: "+strings.Join(generator.Absent(), ", "))
		}
		for _, misfit := range generator.Misfits() {
			su.notes = append(su.notes, "not called, as its entry does not fit the reference's schema: "+misfit.Error())
		}
	}
	su.generate = func(seed uint64, i int) cases.Case {
		c := generatedCase(su, seed, i)
		c.Script = draw(seed, i)
		return c
	}
	return nil
}
