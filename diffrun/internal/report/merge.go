package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/fingerprint"
)

// Merge returns the report of a whole run from the output folders of all its shards, and gathers their cases in out.
func Merge(dirs []string, out string) (*Report, error) {
	for _, dir := range dirs {
		a, errA := os.Stat(dir)
		b, errB := os.Stat(out)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return nil, fmt.Errorf("--out is %s, which holds a shard; choose another folder", out)
		}
	}
	if err := Clear(out); err != nil {
		return nil, err
	}
	parts, err := readShards(dirs)
	if err != nil {
		return nil, err
	}
	first := parts[0]
	whole := New(first.Seed)
	whole.Reference, whole.Port = first.Reference, first.Port
	whole.Selected = first.Selected
	whole.Shard = Shard{Count: 1, Run: first.Shard.Run}
	whole.Names = first.Names
	for _, part := range parts {
		whole.absorb(part.Report)
		for _, f := range part.Findings {
			if err := whole.addFinding(f, part.dir, out); err != nil {
				return nil, err
			}
		}
	}
	isStrict := func(problem string) bool { return strings.HasPrefix(problem, strictPrefix) }
	strict := slices.ContainsFunc(whole.Problems, isStrict)
	whole.Problems = slices.DeleteFunc(whole.Problems, func(problem string) bool {
		return problem == nothingCompared || isStrict(problem)
	})
	whole.Conclude(strict, true)
	slices.Sort(whole.Problems)
	whole.Problems = slices.Compact(whole.Problems)
	return whole, nil
}

// shardReport is a shard's report, and the folder that it was read from.
type shardReport struct {
	*Report
	dir string
}

// readShards returns the shards of one run in their order, if each is there once.
func readShards(dirs []string) ([]shardReport, error) {
	var first shardReport
	byIndex := map[int]shardReport{}
	for _, dir := range dirs {
		r, err := Read(dir)
		if err != nil {
			return nil, err
		}
		p := shardReport{r, dir}
		if first.Report == nil {
			first = p
		}
		if err := p.sameRun(first); err != nil {
			return nil, err
		}
		if earlier, repeated := byIndex[r.Shard.Index]; repeated {
			const problem = "shard %d/%d is repeated: it is in %s and in %s"
			return nil, fmt.Errorf(problem, r.Shard.Index, r.Shard.Count, earlier.dir, dir)
		}
		byIndex[r.Shard.Index] = p
	}
	var parts []shardReport
	for i := range first.Shard.Count {
		p, found := byIndex[i]
		if !found {
			return nil, fmt.Errorf("shard %d/%d is missing; run it, and add its folder", i, first.Shard.Count)
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func (p shardReport) sameRun(other shardReport) error {
	foreign := func(what string) error {
		return fmt.Errorf("%s is from another run than %s: they differ in %s", p.dir, other.dir, what)
	}
	if p.Shard.Count != other.Shard.Count {
		return foreign("the number of shards")
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.Shard.Inputs)), maps.Keys(other.Shard.Inputs))
	for _, name := range slices.Sorted(slices.Values(names)) {
		if p.Shard.Inputs[name] != other.Shard.Inputs[name] {
			return foreign(name)
		}
	}
	if p.Shard.Run == other.Shard.Run {
		return nil
	}
	for _, one := range []shardReport{p, other} { // A shard that could not start never learnt which run it is part of.
		if one.Partial && one.Totals.Cases == 0 {
			const problem = "%s holds a shard that ran no case (%s); run it again\n%s"
			return fmt.Errorf(problem, one.dir, one.Stopped, strings.Join(one.Problems, "\n"))
		}
	}
	return foreign("the seed, the project, the reference, Python or a flag")
}

// entry returns the item of a list that is the same as fresh, after adding fresh if there is none.
func entry[T any](list *[]T, fresh T, same func(T) bool) *T {
	i := slices.IndexFunc(*list, same)
	if i < 0 {
		i, *list = len(*list), append(*list, fresh)
	}
	return &(*list)[i]
}

func (r *Report) absorb(part *Report) {
	r.Digest.Add(part.Digest)
	r.Seconds = max(r.Seconds, part.Seconds)
	r.LastSeed = max(r.LastSeed, part.LastSeed)
	if part.Partial {
		r.Stop(fmt.Sprintf("shard %d: %s", part.Shard.Index, part.Stopped))
	}
	r.Problems = append(r.Problems, part.Problems...)
	notes := part.Notes
	if part.Port.SHA256 != r.Port.SHA256 { // Builds on two machines need not have the same bytes, so this refuses nothing.
		notes = append(notes, "the shards ran different builds of the port; "+
			"the verdict holds only if all were built from one source")
	}
	for _, note := range notes {
		entry(&r.Notes, note, func(n string) bool { return n == note })
	}
	r.addTools(part.Tools)
	for where, things := range part.NotCompared {
		r.mergeNotCompared(where, things)
	}
	for _, s := range part.Suites {
		fresh := Suite{Name: s.Name, Kind: s.Kind, Copied: s.Copied, Library: s.Library, NotRunWhy: map[string]int{}}
		sum := entry(&r.Suites, fresh, func(o Suite) bool { return o.Name == s.Name })
		sum.Add(s.Counts)
		sum.add(s.Proof)
		sum.Reach = cmp.Or(sum.Reach, s.Reach) // Every shard makes the whole search.
		sum.Generated += s.Generated
		sum.Returned += s.Returned
		sum.Returns = sum.Returns || s.Returns
		for why, n := range s.NotRunWhy {
			sum.NotRunWhy[why] += n
		}
	}
	for i, m := range part.Masks { // One project has one list of masks.
		if i < len(r.Masks) {
			r.Masks[i].Hits += m.Hits
		} else {
			r.Masks = append(r.Masks, m)
		}
	}
	for i, rule := range part.Rules {
		if i < len(r.Rules) {
			r.Rules[i].Hits += rule.Hits
			r.Rules[i].Stale = r.Rules[i].Stale || rule.Stale
		} else {
			r.Rules = append(r.Rules, rule)
		}
	}
	if b := part.Baseline; b != nil {
		r.Baseline = cmp.Or(r.Baseline, &Baseline{Revision: b.Revision, Commit: b.Commit, Mended: []Mended{}})
		r.Baseline.absorb(b)
	}
	if c := part.Coverage; c != nil {
		if r.Coverage == nil {
			r.Coverage = &Coverage{Min: c.Min, Omitted: c.Omitted, ToolsNeverCalled: c.ToolsNeverCalled}
		}
		r.Coverage.ToolsNeverCalled = slices.DeleteFunc(slices.Clone(r.Coverage.ToolsNeverCalled), func(tool string) bool {
			return !slices.Contains(c.ToolsNeverCalled, tool)
		})
		for _, file := range c.Files {
			file.Path = r.ownPath(part, file.Path)
			r.Coverage.Add(file)
		}
	}
}

// ownPath returns the path that r has for a file of a shard's reference. The shard may have run in another folder.
func (r *Report) ownPath(part *Report, path string) string {
	rel, err := filepath.Rel(part.Reference.Path, path)
	if err != nil {
		return path
	}
	return filepath.Join(r.Reference.Path, rel)
}

// addFinding counts a finding with one that shrank to the same input. A case that is not on this machine is taken
// from the shard's folder.
func (r *Report) addFinding(f Finding, from, out string) error {
	here, _ := os.ReadFile(f.Case)
	if data, err := os.ReadFile(f.copyPath(from)); err == nil && !bytes.Equal(data, here) {
		path := f.copyPath(out)
		if err := cases.WriteFile(path, data); err != nil {
			return err
		}
		if f.Case, err = filepath.Abs(path); err != nil {
			return err
		}
		if n := len(f.Command); n > 0 {
			f.Command[n-1] = path
			f.Replay = shellLine(f.Command)
		}
	}
	fresh := f
	fresh.Count = 0
	sum := entry(&r.Findings, fresh, func(o Finding) bool {
		alike := o.Suite == f.Suite && o.Channel == f.Channel && o.Place == f.Place && o.Way == f.Way && o.Verdict == f.Verdict
		sameCase := o.Input == f.Input && o.After == f.After && o.Changes == f.Changes
		return f.ID != "" && o.ID == f.ID || alike && (sameCase || f.Verdict == Unstable)
	})
	if sum.Count > 0 {
		sum.Forms = fingerprint.Merge(slices.Concat(sum.Forms, f.Forms))
	}
	sum.Count += f.Count
	r.sortFindings()
	return nil
}
