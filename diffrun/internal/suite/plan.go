package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
)

// Selection says which of a project's suites and cases to run.
type Selection struct {
	// Only holds globs of suite names. With none, all suites are selected.
	Only []string
	// Cases is the number of generated cases in each suite. If it is nil, the project's numbers apply.
	Cases *int
}

// Has reports whether a suite is selected.
func (s Selection) Has(name string) bool { return len(s.Only) == 0 || compare.MatchesAny(s.Only, name) }

// Named returns the project's suite of that name with no cases, or nil if there is none.
func Named(p *project.Project, name string) Suite {
	if entry := p.Function(name); entry != nil {
		return newFunction(p, entry)
	}
	if entry := p.Object(name); entry != nil {
		return newObject(p, entry)
	}
	if strings.HasPrefix(name, project.ConversationPrefix) {
		return newConversation(p, name)
	}
	return nil
}

func masksOf(p *project.Project, suite string) []*compare.Mask {
	var masks []*compare.Mask
	for _, m := range p.Masks {
		if m.Suite == "" || compare.Glob(m.Suite).MatchString(suite) {
			masks = append(masks, m)
		}
	}
	return masks
}

// Select returns the selected suites with their saved and fixed cases. It starts no process.
// Each of the extra cases joins the fixed cases of its suite.
func Select(p *project.Project, selection Selection, extra []cases.Case) ([]Suite, error) {
	conversations, err := conversationSuites(p, selection)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(functionSuites(p, selection), objectSuites(p, selection), conversations)
	for _, c := range extra {
		if i := slices.IndexFunc(all, func(s Suite) bool { return s.Plan().Name == c.Suite && s.Holds(c) }); i >= 0 {
			all[i].Plan().Fixed = append(all[i].Plan().Fixed, c)
		}
	}
	if err := selection.check(p, all); err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(all, func(s Suite) bool { return !selection.Has(s.Plan().Name) })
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
	return selection.addSaved(p, selected, saved)
}

// FromFiles returns suites that hold only the saved cases and scripts in some files and folders.
func FromFiles(p *project.Project, selection Selection, paths []string) ([]Suite, error) {
	var loaded []cases.Case
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		more, err := cases.LoadAll(path)
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, more...)
	}
	suites, err := selection.addSaved(p, nil, loaded)
	if err == nil && len(suites) == 0 {
		const cure = "name a .json or .toml file, or a folder of them"
		err = fmt.Errorf("no saved case or script was selected in %s; %s", strings.Join(paths, ", "), cure)
	}
	return suites, err
}

// ForCase returns the suite of a case from a file.
func ForCase(p *project.Project, c cases.Case) (Suite, error) {
	suites, err := Selection{}.addSaved(p, nil, []cases.Case{c})
	if err != nil {
		return nil, err
	}
	return suites[0], nil
}

func functionSuites(p *project.Project, selection Selection) []Suite {
	var suites []Suite
	for _, entry := range p.Functions {
		f := newFunction(p, entry)
		f.plan.Fixed = slices.Clip(entry.Fixed)
		f.plan.Generated = *cmp.Or(selection.Cases, entry.Cases, &p.Cases)
		if len(entry.Args)+len(entry.Kwargs) == 0 {
			f.plan.Generated = min(f.plan.Generated, 1) // It has only one input.
		}
		suites = append(suites, f)
	}
	return suites
}

func conversationSuites(p *project.Project, selection Selection) ([]Suite, error) {
	var suites []Suite
	if p.Conversations != "" {
		scripted := newConversation(p, cases.ScriptedSuite)
		if selection.Has(cases.ScriptedSuite) {
			var err error
			scripted.plan.Fixed, err = loadScripts(p)
			if err != nil {
				return nil, err
			}
		}
		suites = append(suites, scripted)
	}
	if p.GeneratesConversations() {
		if err := p.Generator().Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		generated := newConversation(p, cases.GeneratedSuite)
		generated.plan.Generated = *cmp.Or(selection.Cases, &p.Conversation.Cases)
		suites = append(suites, generated)
	}
	return suites, nil
}

func loadScripts(p *project.Project) ([]cases.Case, error) {
	scripts, err := cases.LoadAll(p.Conversations)
	if err == nil && len(scripts) == 0 {
		const cure = "add one, or remove the key"
		err = fmt.Errorf("%s: conversations: %s holds no .toml or .json script; %s", p.Path, p.Conversations, cure)
	}
	return scripts, err
}

// check refuses a project with no suite, and a glob that selects none.
func (s Selection) check(p *project.Project, all []Suite) error {
	const maxCureBytes = 200
	if len(all) == 0 {
		return fmt.Errorf("%s has no suite; add a [[function]], a [[tool]] or conversations = \"folder\"", p.Path)
	}
	var names []string
	for _, suite := range all {
		names = append(names, suite.Plan().Name)
	}
	for _, glob := range s.Only {
		if slices.ContainsFunc(names, compare.Glob(glob).MatchString) {
			continue
		}
		cure := cases.Suggest(glob, names)
		if len(cure) > maxCureBytes {
			cure = "`diffrun list` shows them"
		}
		return fmt.Errorf("--only %q selects no suite of %s; %s", glob, p.ShownPath(p.Path), cure)
	}
	return nil
}

// addSaved adds the selected cases to their suites, where they run first. It adds any suite that is not there yet.
func (s Selection) addSaved(p *project.Project, suites []Suite, loaded []cases.Case) ([]Suite, error) {
	for _, c := range loaded {
		if !s.Has(c.Suite) {
			continue
		}
		i := slices.IndexFunc(suites, func(suite Suite) bool { return suite.Plan().Name == c.Suite })
		if i < 0 {
			i = len(suites)
			suites = append(suites, Named(p, c.Suite))
		}
		if suites[i] == nil {
			const cure = "name the case's project with --project, add the suite, or delete the case"
			return nil, fmt.Errorf("%s: %s has no suite %q; %s", c.Origin.Path, p.ShownPath(p.Path), c.Suite, cure)
		}
		if !suites[i].Holds(c) {
			const problem = `a conversation's case needs "script", a function's "args", and an object's "calls" too`
			return nil, fmt.Errorf("%s: %s; mend the file or delete it", c.Origin.Path, problem)
		}
		plan := suites[i].Plan()
		plan.Saved = append(plan.Saved, c)
	}
	return suites, nil
}
