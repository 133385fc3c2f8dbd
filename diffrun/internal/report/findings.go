package report

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// AddFindings adds the findings of some suites, whose counts have been added, and saves their cases.
func (b *Builder) AddFindings(suites []suite.Suite, found []*triage.Finding, e *triage.Examiner) {
	paths, err := b.save(found)
	if err != nil {
		b.Problems = append(b.Problems, fmt.Sprintf("cannot save a case: %v; choose another folder with --seeds", err))
	}
	for _, f := range found {
		s := suites[slices.IndexFunc(suites, func(s suite.Suite) bool { return s.Plan().Name == f.Case.Suite })]
		// A finding that only a shrunk case showed has that one case.
		b.Findings = append(b.Findings, b.describe(s, f, max(1, b.counts[f]), paths[f]))
	}
	b.sortFindings()
	if e.Err == nil && e.Unexamined+e.Unshrunk > 0 {
		var left []string
		if e.Unexamined > 0 {
			left = append(left, plural(e.Unexamined, "difference")+" unexamined, and grouped by their looks")
		}
		if e.Unshrunk > 0 {
			left = append(left, plural(e.Unshrunk, "finding")+" not fully shrunk")
		}
		const note = "%s: examining ran out of time, and left %s; --examine 5m gives it more"
		b.Notes = append(b.Notes, fmt.Sprintf(note, suites[len(suites)-1].Plan().Name, strings.Join(left, ", and ")))
	}
}

// sortFindings puts the finding that explains the most cases first.
func (r *Report) sortFindings() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return b.Count - a.Count })
}

// Headline says in a line where and how a case of a suite differs.
func Headline(suite string, d compare.Diff) string {
	return fmt.Sprintf("%s, %s: %s", suite, strings.TrimSpace(string(d.Channel)+" "+cmp.Or(d.ShownPath, d.Path)), d.Way)
}

// save writes each finding's case, and returns its path. Findings with one case share the file.
func (b *Builder) save(found []*triage.Finding) (map[*triage.Finding]string, error) {
	paths := map[*triage.Finding]string{}
	unsaved := map[string][]*triage.Finding{}
	for _, f := range found {
		if b.Replaying || b.Project.Owns(f.Case) {
			paths[f] = f.Case.Origin.Path
		} else if !f.Interrupted {
			unsaved[f.Case.FileName()] = append(unsaved[f.Case.FileName()], f)
		}
	}
	var failure error
	for name, group := range unsaved {
		record := recordOf(group)
		path := filepath.Join(b.Project.Seeds, name)
		if err := record.Save(path, b.Project.Dir); err != nil { // A read-only checkout must not lose the case.
			path = filepath.Join(b.Out, "seeds", name)
			failure = errors.Join(err, record.Save(path, b.Project.Dir))
		}
		for _, f := range group {
			paths[f] = path
		}
	}
	return paths, failure
}

// recordOf returns the saved case of some findings that share one.
func recordOf(group []*triage.Finding) cases.Record {
	var fingerprints []fingerprint.Fingerprint
	kept := []cases.Channel{cases.Result, cases.Stdout}
	if group[0].Case.Script == nil { // A recording that is older than the case takes the whole answer from it.
		kept = cases.Channels()
	}
	for _, f := range group {
		fingerprints = append(fingerprints, f.Forms...)
		kept = append(kept, f.Diff.Channel)
	}
	return cases.Record{
		Case:     group[0].Case,
		Unstable: group[0].Unstable,
		Findings: fingerprint.Encode(fingerprints),
		Ref:      withoutOtherChannels(group[0].Ref, kept),
		Port:     withoutOtherChannels(group[0].Port, kept),
	}
}

// withoutOtherChannels keeps a saved conversation small. It leaves any key that is not a channel.
func withoutOtherChannels(answer wire.Value, kept []cases.Channel) wire.Value {
	o, _ := answer.(wire.Object)
	return slices.DeleteFunc(slices.Clone(o), func(m wire.Member) bool {
		channel := cases.Channel(m.Key)
		return channel.Order() >= 0 && !slices.Contains(kept, channel)
	})
}

func (b *Builder) describe(s suite.Suite, f *triage.Finding, count int, path string) Finding {
	d := f.Diff
	out := Finding{
		ID: f.ID, Suite: f.Case.Suite, Channel: d.Channel, Path: cmp.Or(d.ShownPath, d.Path), Place: d.Place,
		Way: d.Way.String(), Changes: d.Changes, After: d.After(), Forms: f.Forms,
		Count: count, Case: path, Verdict: Mismatch, Origin: b.origin(f.Case.Origin), Input: s.ShowInput(f.Case),
		Timeline: Timeline(f.Ref, f.Port), Stderr: f.Stderr,
	}
	if d.ShownPath != "" {
		out.ExactPath = d.Path
	}
	for _, echo := range f.Echoes {
		out.Echoes = append(out.Echoes, strings.TrimSpace(string(echo.Channel)+" "+echo.Place)+": "+echo.Way.String())
	}
	if d.Ref != nil || d.Port != nil {
		out.Evidence = Explain(d, f.Ref, f.Port)
	}
	if f.Unstable != "" {
		out.Verdict = Unstable
		out.Side = f.Unstable
		out.Mask = gate.SuggestMask(s, d)
	}
	out.Hint = b.hintFor(s, f)
	if b.unshrunk(f) {
		out.Note = "this case could not be shrunk without the reference"
	}
	if path != "" {
		out.Command = append(slices.Clone(b.ReplayCommand), b.Project.ShownPath(path))
		out.Replay = shellLine(out.Command)
	}
	return out
}

// unshrunk reports whether a finding's case stayed as it was because the reference is only a recording.
func (b *Builder) unshrunk(f *triage.Finding) bool {
	return b.Recorded && f.Case.Origin.Source != cases.Saved
}

func (b *Builder) origin(o cases.Origin) string {
	switch {
	case o.Source == cases.Generated:
		return fmt.Sprintf("seed %d, case %d", o.Seed, o.Index)
	case o.Index > 0:
		return fmt.Sprintf("%s:%d", b.Project.ShownPath(o.Path), o.Index)
	}
	return b.Project.ShownPath(o.Path)
}
