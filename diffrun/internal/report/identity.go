package report

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// Identify fills in what the report says of the two sides.
func (r *Report) Identify(p *project.Project, sides compare.Both[side.Identity]) {
	ref := sides.Ref
	r.Reference = Reference{
		Path: ref.Name, SHA256: hashFiles(slices.Concat(ref.Sources, ref.Programs)...),
		Python: ref.Python, SQLite: ref.SQLite, Standin: p.Reference.Standin, Foreign: p.Foreign,
	}
	r.Port.SQLite = sides.Port.SQLite
	for _, notice := range []string{ref.Notice, sides.Port.Notice} {
		if notice != "" {
			r.Notes = append(r.Notes, notice)
		}
	}
	if slices.Contains(sides.Port.Sources, p.Reference.Module) {
		r.Notes = append(r.Notes, "the port loads the reference's own file, so what it takes from there is compared with itself")
	}
	if p.Foreign {
		r.noteForeign(p)
	}
}

// noteForeign says what a run against a user's file, in the place of a stand-in, does not show.
func (r *Report) noteForeign(p *project.Project) {
	r.Notes = append(r.Notes, "the bundled port was written to the stand-in, not to this file: the findings are its work list")
	entries, _ := os.ReadDir(p.Data) // With no export there is no folder, and nothing was copied.
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))
		if compare.MatchesAny(p.Reference.Copied, name) {
			r.Reference.Copied = append(r.Reference.Copied, name)
		}
	}
	if r.Reference.Copied != nil {
		const note = "copied from the reference into the port, so a match shows only that they are serialised alike: "
		r.Notes = append(r.Notes, note+strings.Join(r.Reference.Copied, ", "))
	}
}

// RunInputs is all that the shards of one run must have in common.
type RunInputs struct {
	// Flags spells the flags that choose the cases or change the verdict.
	Flags  string
	Sides  compare.Both[side.Identity]
	Suites []suite.Suite
	Rules  []gate.Rule
}

// SetShard says which part of which run this is, so that only parts of one run are merged.
// No hash depends on where the files lie.
func (b *Builder) SetShard(index, count int, in RunInputs) {
	run := sha256.New()
	fmt.Fprintln(run, in.Flags, b.Replaying, b.Project.Hash, in.Sides.Ref.Python, hashFiles(in.Sides.Ref.Sources...))
	replayed := sha256.New()
	for _, s := range in.Suites {
		plan := s.Plan()
		if len(plan.Fixed)+plan.Generated > 0 {
			fmt.Fprintln(run, plan.Name, plan.Generated)
		}
		for _, c := range plan.Fixed {
			run.Write(suite.Encode(c).Bytes)
		}
		for _, c := range plan.Saved {
			if b.Replaying {
				fmt.Fprintf(replayed, "%q %s\n", plan.Name, suite.Encode(c).Bytes)
			}
		}
	}
	b.Shard = Shard{Index: index, Count: count, Run: fmt.Sprintf("%.8x", run.Sum(nil))}
	if count == 1 {
		return
	}
	rules := sha256.New()
	for _, rule := range in.Rules {
		forms := wire.Encode(fingerprint.Encode(rule.Forms()))
		fmt.Fprintf(rules, "%q %s %q %q\n", rule.Suite, forms, rule.Witness+rule.WitnessID, rule.Answer)
	}
	p := b.Project
	b.Shard.Inputs = map[string]string{
		"the accepted differences": fmt.Sprintf("%x", rules.Sum(nil)),
		"the cases to replay":      fmt.Sprintf("%x", replayed.Sum(nil)),
		"an adapter":               hashFiles(p.Reference.Adapter, p.Port.Adapter),
		"the port's module":        hashFiles(p.Port.Module),
	}
	if b.Baseline != nil {
		b.Shard.Inputs["the baseline"] = b.Baseline.Commit
	}
	b.Port.SHA256 = hashFiles(in.Sides.Port.Programs...)
}

// hashFiles returns one hash of the bytes of those paths that are files, or "" if none is.
func hashFiles(paths ...string) string {
	h := sha256.New()
	sum := ""
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			data, _ := os.ReadFile(path) // What cannot be read cannot be run either, and that fails the run.
			h.Write(data)
			sum = fmt.Sprintf("%x", h.Sum(nil))
		}
	}
	return sum
}
