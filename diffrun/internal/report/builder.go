package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

// Builder fills in the report of one run, and saves the cases of its findings.
type Builder struct {
	*Report
	Project *project.Project
	// Out is the output folder.
	Out string
	// ReplayCommand is the command line that replays a case, without the case.
	ReplayCommand []string
	// Replaying is set if every case came from a file, and so needs no saving.
	Replaying bool
}

// AddSuite adds a suite's counts and findings.
func (b *Builder) AddSuite(s suite.Suite, tally *Tally, found []*triage.Finding) {
	counts := tally.settle()
	paths, err := b.save(found)
	if err != nil {
		b.Problems = append(b.Problems, fmt.Sprintf("cannot save a case: %v; choose another folder with --seeds", err))
	}
	var findings []Finding
	for _, f := range found {
		findings = append(findings, b.describe(s, f, counts[f], paths[f]))
	}
	b.Findings = append(b.Findings, byCase(findings)...)

	plan := s.Plan()
	totals := tally.Totals
	totals.Name = plan.Name
	totals.Kind = plan.Kind
	totals.Library = plan.Library
	totals.Copied = slices.Contains(b.Reference.Copied, plan.Name)
	b.addProof(&totals, &tally.proof)
	b.Suites = append(b.Suites, totals)
	b.addTools(slices.Collect(maps.Values(tally.tools)))
	b.addNotCompared(plan)
	b.Digest.Add(tally.digest)
	if b.Baseline != nil {
		b.Baseline.add(tally.inBaseline, tally.mended)
	}
	b.Notes = append(b.Notes, plan.Notes...)
}

// AddMasks lists the masks.
func (b *Builder) AddMasks() {
	for _, m := range b.Project.Masks {
		b.Masks = append(b.Masks, Mask{
			Suite: m.Suite, Channel: m.Channel, Where: m.Where, Way: m.Way, Pattern: m.Pattern,
			Reason: m.Reason, Hits: m.Hits(),
		})
	}
}

// AddRule lists an accept rule.
func (b *Builder) AddRule(rule gate.Rule, hits int, stale bool) {
	b.Rules = append(b.Rules, Rule{
		Suite: rule.Suite, Channel: rule.Channel, Place: rule.Place, Way: rule.Way, Kind: rule.Kind,
		Reason: rule.Reason, Hits: hits, Stale: stale, File: b.Project.ShownPath(b.Project.Rules),
	})
}

// byCase keeps the findings of one case together, in the order of the channels.
func byCase(findings []Finding) []Finding {
	first := map[string]int{}
	for i, f := range slices.Backward(findings) {
		first[f.Case] = i
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(first[a.Case]-first[b.Case], a.Channel.Order()-b.Channel.Order())
	})
	return findings
}

// save writes each finding's case, and returns its path. Findings with one case share the file.
func (b *Builder) save(found []*triage.Finding) (map[*triage.Finding]string, error) {
	paths := map[*triage.Finding]string{}
	unsaved := map[string][]*triage.Finding{}
	for _, f := range found {
		if b.Replaying || b.Project.Owns(f.Case) {
			paths[f] = f.Case.Origin.Path
		} else if !f.Unexamined {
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
	for _, f := range group {
		fingerprints = append(fingerprints, f.Fingerprint)
		kept = append(kept, f.Diff.Channel)
	}
	return cases.Record{
		Case:     group[0].Case,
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
		Suite: f.Case.Suite, Channel: d.Channel, Path: d.Path, Place: d.Place, Way: d.Way.String(),
		Count: count, Case: path, Verdict: Mismatch, Origin: b.origin(f.Case.Origin), Input: s.ShowInput(f.Case),
		Timeline: Timeline(f.Ref, f.Port), Stderr: f.Stderr,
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
	if path != "" {
		out.Command = append(slices.Clone(b.ReplayCommand), b.Project.ShownPath(path))
		out.Replay = shellLine(out.Command)
	}
	return out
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
