package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/finding"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/report"
)

const shownInputBytes = 600

// conclude examines the mismatches and fills in the report. After an error, its own or the run's, it runs nothing
// more but still counts what it has. It returns the first error.
func (r *run) conclude(ctx context.Context, out *report.Report, err error) error {
	ruleHits := map[int]int{}
	for _, su := range r.suites {
		r.status.Store("shrinking the mismatches of " + su.name)
		e := r.examiner(ctx, su, err)
		e.seekReturn()
		found := su.hits.Group(e.examine)
		counts := su.settle()
		err = e.err
		paths, saveErr := r.save(found)
		if saveErr != nil {
			out.Problems = append(out.Problems, fmt.Sprintf("cannot save a case: %v; choose another folder with --seeds", saveErr))
		}
		first := len(out.Findings)
		for _, f := range found {
			out.Findings = append(out.Findings, r.describe(f, counts[f], paths[f]))
		}
		sortFindings(out.Findings[first:])
		su.totals.Copied, su.totals.Library = slices.Contains(out.Reference.Copied, su.name), su.library
		out.Suites = append(out.Suites, su.totals)
		out.Digest.Add(su.digest)
		for rule, n := range su.ruleHits {
			ruleHits[rule] += n
		}
		out.Notes = append(out.Notes, su.notes...)
	}
	out.Reference.Foreign, out.Selected = r.Project.Foreign, r.replay || len(r.Only) > 0
	if r.Shards > 1 {
		out.Shard.Inputs, out.Port.SHA256 = r.shardInputs(), r.portPrograms()
	}
	for _, m := range r.Project.Masks {
		out.Masks = append(out.Masks, report.Mask{
			Suite: m.Suite, Channel: m.Channel, Where: m.Where, Way: m.Way, Pattern: m.Pattern, Reason: m.Reason, Hits: m.Hits(),
		})
	}
	if c := r.Project.Conversation; c.Off != nil || c.Ignore != nil {
		out.Notes = append(out.Notes, "not compared in conversations: "+strings.Join(slices.Concat(c.Off, c.Ignore), ", "))
	}
	for i, rule := range r.rules {
		stale := false
		// Whatever leans on a rule checks it, be it a replay, a later shard or the other conversation suite.
		if err == nil && (ruleHits[i] > 0 || !r.replay && r.Shard == 0 && r.selected(rule.Suite)) {
			stale, err = r.stale(ctx, rule)
		}
		out.Rules = append(out.Rules, report.Rule{
			Suite: rule.Suite, Channel: rule.Channel, Place: rule.Place, Way: rule.Way, Kind: rule.Kind, Reason: rule.Reason,
			Hits: ruleHits[i], Stale: stale, File: r.shownPath(r.Project.Rules),
		})
	}
	return err
}

// sortFindings keeps the findings of one case together, in the order of the channels.
func sortFindings(findings []report.Finding) {
	first := map[string]int{}
	for i, f := range slices.Backward(findings) {
		first[f.Case] = i
	}
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(first[a.Case]-first[b.Case], slices.Index(project.Channels, a.Channel)-slices.Index(project.Channels, b.Channel))
	})
}

// stale reports whether a rule's witness has stopped showing its difference.
func (r *run) stale(ctx context.Context, rule finding.Rule) (bool, error) {
	su := r.newSuite(rule.Suite)
	c, err := rule.WitnessCase()
	if err != nil || su == nil || (su.function == nil) != (c.Script != nil) {
		return true, err
	}
	if r.obstacle(su, c) != "" {
		return false, nil
	}
	answers, err := r.rig(0).both(ctx, su, c, attempt{})
	j := r.judge(su, c, wire.Encode(c.Input()), answers, false)
	shows := slices.ContainsFunc(j.all, func(d compare.Diff) bool { return rule.Covers(d, j.traits) })
	now := pinned(su, answers[port])
	return err == nil && j.notRun == "" && (!shows || now != "" && rule.Answer != "" && now != rule.Answer), err
}

// save writes each finding's case, and returns its path. Findings with one case share the file.
func (r *run) save(found []*finding.Finding) (map[*finding.Finding]string, error) {
	paths, groups := map[*finding.Finding]string{}, map[string][]*finding.Finding{}
	for _, f := range found {
		switch path := f.Case.Origin.Path; {
		case r.replay || f.Case.Origin.Source == cases.Saved && !r.inherited(f.Case):
			paths[f] = path
		case !f.Unexamined:
			paths[f] = filepath.Join(r.Project.Seeds, f.Case.FileName())
			groups[paths[f]] = append(groups[paths[f]], f)
		}
	}
	var failure error
	for path, group := range groups {
		var prints []finding.Print
		var channels []string
		for _, f := range group {
			prints, channels = append(prints, f.Print), append(channels, f.Diff.Channel)
		}
		record := cases.Record{Case: group[0].Case, Findings: finding.Encode(prints), Ref: group[0].Ref, Port: group[0].Port}
		if record.Script != nil {
			record.Ref, record.Port = onlyChannels(record.Ref, channels), onlyChannels(record.Port, channels)
		}
		if err := record.Save(path, r.Project.Dir); err != nil {
			// Nothing is lost to a read-only checkout.
			spare := filepath.Join(r.Out, "seeds", record.FileName())
			failure = errors.Join(err, record.Save(spare, r.Project.Dir))
			for _, f := range group {
				paths[f] = spare
			}
		}
	}
	return paths, failure
}

// onlyChannels keeps a saved conversation small: of each answer, the result and what differed.
func onlyChannels(answer wire.Value, channels []string) wire.Value {
	o, _ := answer.(wire.Object)
	return slices.DeleteFunc(slices.Clone(o), func(m wire.Member) bool {
		return m.Key != "result" && m.Key != "stdout" && slices.Contains(project.Channels, m.Key) && !slices.Contains(channels, m.Key)
	})
}

func (r *run) describe(f *finding.Finding, count int, path string) report.Finding {
	c, d := f.Case, f.Diff
	out := report.Finding{
		Suite: c.Suite, Channel: d.Channel, Where: d.Path, Count: count, Case: path, Verdict: "mismatch", Way: d.Way, Place: d.Place,
		Origin: r.origin(c.Origin), Input: shownInput(c), Stderr: f.Stderr,
	}
	if d.Ref != nil || d.Port != nil {
		out.Evidence = report.Explain(d, f.Ref, f.Port)
	}
	if c.Script != nil {
		out.Timeline = report.Timeline(f.Ref, f.Port)
	}
	if f.Unstable != "" {
		out.Verdict, out.Side, out.Mask = "unstable", f.Unstable, suggestMask(c, d)
	}
	if path != "" {
		out.Command = append(slices.Clone(r.Command), r.shownPath(path))
		out.Replay = report.ShellLine(out.Command)
	}
	return out
}

func (r *run) origin(o cases.Origin) string {
	switch {
	case o.Source == cases.Generated:
		return fmt.Sprintf("seed %d, case %d", o.Seed, o.Index)
	case o.Index > 0:
		return fmt.Sprintf("%s:%d", r.shownPath(o.Path), o.Index)
	}
	return r.shownPath(o.Path)
}

func shownInput(c cases.Case) string {
	if c.Script != nil {
		script, _ := c.Script.Value().(wire.Object)
		return report.Shorten(script.Without("format").Without("loose").Without("description").Without("expect"), shownInputBytes)
	}
	var parts []string
	for _, arg := range c.Args {
		parts = append(parts, report.Shorten(arg, shownInputBytes/2))
	}
	for _, m := range c.Kwargs {
		parts = append(parts, report.Escape(m.Key)+"="+report.Shorten(m.Value, shownInputBytes/2))
	}
	return report.Escape(c.Suite) + "(" + strings.Join(parts, ", ") + ")"
}

// suggestMask returns the narrowest entry for the project file that hides an unstable place.
func suggestMask(c cases.Case, d compare.Diff) string {
	if slices.Contains([]string{"crash", "timeout", "expect"}, d.Channel) {
		return ""
	}
	lines := []string{"[[mask]]"}
	add := func(key, value string) { lines = append(lines, key+" = "+string(wire.Encode(value))) }
	if c.Script == nil {
		add("suite", c.Suite)
	}
	add("channel", d.Channel)
	add("where", d.Where)
	if pattern := compare.VaryingPart(d); pattern != "" {
		add("pattern", pattern)
	} else if strings.HasSuffix(d.Way, "order") {
		add("way", d.Way)
	} else if c.Script == nil && (d.Where == "ok" || d.Where == "error") {
		return "# None: it would hide the whole answer, which depends on chance or on earlier calls."
	}
	add("reason", "it differs from run to run")
	return strings.Join(lines, "\n")
}
