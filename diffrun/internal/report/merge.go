package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"taidiff/cases"
)

// Merge returns the report of a whole run from the output folders of all its shards, and gathers their cases in out.
func Merge(dirs []string, out string) (*Report, error) {
	out, err := filepath.Abs(out)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if absolute, _ := filepath.Abs(dir); absolute == out {
			return nil, fmt.Errorf("--out is %s, which holds a shard; choose another folder", dir)
		}
	}
	if err := Clear(out); err != nil {
		return nil, err
	}
	var first *Report
	parts, folders := map[int]*Report{}, map[int]string{}
	for _, dir := range dirs {
		r, err := Read(dir)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = r
		}
		switch {
		case r.Shard.Run != first.Shard.Run || r.Shard.Count != first.Shard.Count:
			return nil, fmt.Errorf("%s is from another run than %s: the seed, the project, the reference, Python or a flag differs", dir, dirs[0])
		case parts[r.Shard.Index] != nil:
			return nil, fmt.Errorf("shard %d/%d is repeated: it is in %s and in %s", r.Shard.Index, r.Shard.Count, folders[r.Shard.Index], dir)
		}
		parts[r.Shard.Index], folders[r.Shard.Index] = r, dir
	}
	for i := range first.Shard.Count {
		if parts[i] == nil {
			return nil, fmt.Errorf("shard %d/%d is missing; run it, and add its folder", i, first.Shard.Count)
		}
	}
	whole := New(first.Seed)
	whole.Reference, whole.Port, whole.Shard = first.Reference, first.Port, Shard{Count: 1, Run: first.Shard.Run}
	for i := range first.Shard.Count {
		whole.absorb(parts[i])
		for _, f := range parts[i].Findings {
			if err := whole.addFinding(f, folders[i], out); err != nil {
				return nil, err
			}
		}
	}
	whole.Conclude(false, true)
	slices.Sort(whole.Problems)
	whole.Problems = slices.Compact(whole.Problems)
	return whole, nil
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
	r.Seconds, r.LastSeed = max(r.Seconds, part.Seconds), max(r.LastSeed, part.LastSeed)
	if part.Partial {
		r.Partial, r.Stopped = true, fmt.Sprintf("shard %d: %s", part.Shard.Index, part.Stopped)
	}
	r.Problems = append(r.Problems, part.Problems...)
	for _, note := range part.Notes {
		entry(&r.Notes, note, func(n string) bool { return n == note })
	}
	for _, s := range part.Suites {
		sum := entry(&r.Suites, Suite{Name: s.Name, Kind: s.Kind, Copied: s.Copied, NotRunWhy: map[string]int{}}, func(o Suite) bool { return o.Name == s.Name })
		sum.Add(s.Counts)
		sum.Generated, sum.Returned, sum.Returns = sum.Generated+s.Generated, sum.Returned+s.Returned, sum.Returns || s.Returns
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
			r.Rules[i].Hits, r.Rules[i].Stale = r.Rules[i].Hits+rule.Hits, r.Rules[i].Stale || rule.Stale
		} else {
			r.Rules = append(r.Rules, rule)
		}
	}
	if c := part.Coverage; c != nil {
		if r.Coverage == nil {
			r.Coverage = &Coverage{Min: c.Min, Omitted: c.Omitted, ToolsNeverCalled: c.ToolsNeverCalled}
		}
		r.Coverage.ToolsNeverCalled = slices.DeleteFunc(slices.Clone(r.Coverage.ToolsNeverCalled), func(tool string) bool {
			return !slices.Contains(c.ToolsNeverCalled, tool)
		})
		for _, file := range c.Files {
			r.Coverage.Add(file)
		}
	}
}

// addFinding counts a finding with one that shrank to the same input. A case that is not on this machine is taken
// from the shard's folder.
func (r *Report) addFinding(f Finding, from, out string) error {
	if _, err := os.Stat(f.Case); err != nil && f.Case != "" {
		if data, err := os.ReadFile(f.copyPath(from)); err == nil {
			if err := cases.WriteFile(f.copyPath(out), data); err != nil {
				return err
			}
			f.Case = f.copyPath(out)
			if n := len(f.Command); n > 0 {
				f.Command[n-1] = f.Case
				f.Replay = ShellLine(f.Command)
			}
		}
	}
	count := f.Count
	f.Count = 0
	entry(&r.Findings, f, func(o Finding) bool {
		return o.Suite == f.Suite && o.Channel == f.Channel && o.Place == f.Place && o.Way == f.Way && o.Verdict == f.Verdict &&
			(o.Input == f.Input || f.Verdict == "unstable")
	}).Count += count
	return nil
}
