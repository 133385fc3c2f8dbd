// Package recording gives a run the cases and the reference's answers that `diffrun record` stored.
//
// Package recorded has the format. This one knows what the lines mean: which case each is (cases.go), and whether they
// still hold for the project (about.go).
package recording

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"taidiff/cases"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
	"taidiff/port/py/porttest/recorded"
)

// Recording is an open recording of one project. It implements side.Recording.
type Recording struct {
	*recorded.Index
	project *project.Project
	suites  map[string]*stored
	blocks  blockCache

	// sought holds the cases that Seek has looked for, with a nil line if there is none. lacking lists those by suite.
	sought  map[caseKey]*recorded.Line
	lacking map[string][]cases.Case
	broken  atomic.Pointer[error] // from reading a generated case
}

// stored is one suite of a recording.
type stored struct {
	*recorded.Suite
	about about
}

// Open reads the recording in a folder, for so many jobs. It fails if that is damaged, or of a later release.
func Open(dir string, p *project.Project, jobs int) (*Recording, error) {
	index, err := recorded.Open(dir)
	if err != nil {
		return nil, err
	}
	r := &Recording{
		Index: index, project: p, blocks: blockCache{size: blocksPerJob * jobs},
		suites: map[string]*stored{}, sought: map[caseKey]*recorded.Line{}, lacking: map[string][]cases.Case{},
	}
	for _, s := range index.Suites {
		known := &stored{Suite: s}
		if err := json.Unmarshal(s.About, &known.about); err != nil {
			return nil, fmt.Errorf("%s: suite %q cannot be read: %w; record again", dir, s.Name, err)
		}
		r.suites[s.Name] = known
	}
	return r, nil
}

// ID tells recordings apart. It is "" for a nil one.
func (r *Recording) ID() string {
	if r == nil {
		return ""
	}
	return r.Checksum
}

// Identity implements side.Recording.
func (r *Recording) Identity() side.Identity {
	return side.Identity{Name: r.Reference + ", as recorded in " + r.Dir, Python: r.Python, SQLite: r.SQLite}
}

// CheckSettings fails if the project would now ask the reference in another way than it did for some suite.
func (r *Recording) CheckSettings(name string) error {
	if s := r.suites[name]; s != nil && s.about.Settings != settingsOf(r.project, name) {
		const problem = "%s was recorded in %s with another reference, or with other settings for it; record again"
		return fmt.Errorf(problem, name, r.Dir)
	}
	return nil
}

// Supply puts the recorded cases in the place of those that some suites would generate, up to a limit for each seed if
// there is one. The suites keep the cases that the project lists, and get any others that it listed then.
func (r *Recording) Supply(suites []suite.Suite, limit *int) error {
	for _, s := range suites {
		plan := s.Plan()
		known := r.suites[plan.Name]
		if known == nil {
			const problem = "%s is not in the recording in %s; record again, or leave it out with --only"
			return fmt.Errorf(problem, plan.Name, r.Dir)
		}
		if limit == nil { // Otherwise the plan follows it already.
			plan.Generated = known.Generated
		}
		if plan.Generated > known.Generated {
			const problem = "--cases is %d, but %s has only %d for each seed of %s; record more"
			return fmt.Errorf(problem, *limit, r.Dir, known.Generated, plan.Name)
		}
		listed, err := r.listed(known)
		if err != nil {
			return err
		}
		have := map[string]bool{}
		for _, c := range slices.Concat(plan.Saved, plan.Fixed) {
			have[string(suite.Encode(c).Bytes)] = true
		}
		for _, c := range listed {
			if !have[string(c.Bytes)] {
				plan.Fixed = append(plan.Fixed, c.Case)
			}
		}
	}
	return nil
}

// OwnSuites returns the selected suites of the recording, with its cases and no others.
func (r *Recording) OwnSuites(selection suite.Selection) ([]suite.Suite, error) {
	var suites []suite.Suite
	for _, known := range r.Suites {
		if !selection.Has(known.Name) {
			continue
		}
		s := suite.Named(r.project, known.Name)
		if s == nil {
			return nil, fmt.Errorf("%s has no suite %q, which is in %s; record again", r.project.Path, known.Name, r.Dir)
		}
		suites = append(suites, s)
	}
	if suites == nil {
		return nil, fmt.Errorf("--only selects no suite of the recording in %s", r.Dir)
	}
	return suites, r.Supply(suites, nil)
}

// Prepare takes the place of suite.Prepare. It finds the answers to the suites' listed cases, and to some more.
func (r *Recording) Prepare(ctx context.Context, suites []suite.Suite, more []cases.Case) error {
	for _, s := range suites {
		plan := s.Plan()
		var about about
		if known := r.suites[plan.Name]; known != nil {
			about = known.about
		}
		generated := plan.Generated
		plan.Generated = 0 // A suite asks the reference only for what it needs to generate cases.
		err := s.Prepare(ctx, nil, about.description())
		plan.Generated = generated
		if err != nil {
			return err
		}
		plan.Unfit = about.Unfit
		for _, note := range about.Notes {
			if !slices.Contains(plan.Notes, note) {
				plan.Notes = append(plan.Notes, note)
			}
		}
		more = slices.Concat(more, plan.Saved, plan.Fixed)
	}
	return r.Seek(more)
}

// AddTo adds to a report what the recording could not vouch for. A nil recording adds nothing.
func (r *Recording) AddTo(out *report.Builder) {
	if r == nil {
		return
	}
	if r.Only != nil {
		out.Notes = append(out.Notes, "the recording was made with --only "+strings.Join(r.Only, ","))
	}
	for _, s := range out.Suites {
		out.Problems = append(out.Problems, r.Problems(s.Name)...)
	}
}

// Problems says why the recording cannot vouch for a prepared suite.
func (r *Recording) Problems(name string) []string {
	var problems []string
	if err := r.CheckSettings(name); err != nil {
		problems = append(problems, err.Error())
	}
	if all := r.lacking[name]; all != nil {
		example := "the witness of a rule"
		if path := all[0].Origin.Path; path != "" {
			example = r.project.ShownPath(path)
		}
		const problem = "%s: the recording in %s has no answer to %d of its cases, such as %s; record again"
		problems = append(problems, fmt.Sprintf(problem, name, r.Dir, len(all), example))
	}
	return problems
}
