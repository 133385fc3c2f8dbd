package report

import (
	"maps"
	"slices"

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
	// Recorded is set if the reference's answers came from a recording.
	Recorded bool

	counts map[*triage.Finding]int
}

// AddSuite adds a suite's counts. A mismatch is known to be unstable only if it has been grouped.
func (b *Builder) AddSuite(s suite.Suite, tally *Tally) {
	if b.counts == nil {
		b.counts = map[*triage.Finding]int{}
	}
	tally.settle(b.counts)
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
