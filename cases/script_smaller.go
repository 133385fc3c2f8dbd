package cases

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

// Smaller yields valid scripts that are strictly smaller than s, the biggest cuts first. They are loose and expect
// nothing. Whole parts are dropped, but only free text is edited: prompts, what the model says, plain files, and the
// string arguments for which free is true. Part of any other argument may mean something else: "rm -r ./a/b".
func (s *Script) Smaller(free func(tool, argument string) bool) iter.Seq[*Script] {
	return func(yield func(*Script) bool) {
		base := s.clone()
		base.Expect, base.Loose = nil, true
		sh := shrinker{base: base, weight: base.weight(), free: free, yield: yield}
		sh.dropParts()
		sh.lowerCounts()
		sh.cutTexts()
	}
}

type shrinker struct {
	base   *Script
	weight int
	free   func(tool, argument string) bool
	yield  func(*Script) bool
	done   bool
}

func (s *Script) clone() *Script { return s.rewrite(func(text string) string { return text }) }

// weight falls with every step, so that shrinking ends.
func (s *Script) weight() int {
	n := len(wire.Encode(s.Value()))
	for _, r := range s.Repeat {
		n += r.Times
	}
	for i := range s.Replies {
		n += s.Replies[i].Times
	}
	return n
}

// try offers the result of one edit to a copy of the script.
func (sh *shrinker) try(edit func(c *Script)) {
	if sh.done {
		return
	}
	c := sh.base.clone()
	edit(c)
	// A lane whose agent is no longer started would be waited for in vain.
	for range sh.base.Lanes()[1:] {
		for _, lane := range c.Lanes()[1:] {
			if sh.base.starts(lane) && !c.starts(lane) {
				c.dropReplies(func(i int) bool { return c.Replies[i].Lane == lane })
			}
		}
	}
	if c.weight() < sh.weight && c.Validate() == nil {
		sh.done = !sh.yield(c)
	}
}

// starts reports whether a call's arguments hold the text that chooses a lane.
func (s *Script) starts(lane string) bool {
	return slices.ContainsFunc(s.Replies, func(r Reply) bool {
		return slices.ContainsFunc(r.Calls, func(c Call) bool { return strings.Contains(c.Arguments, lane) })
	})
}

// dropReplies removes replies by index, and keeps each hold waiting for the request that it waited for.
func (s *Script) dropReplies(drop func(i int) bool) {
	var kept []Reply
	gone, served := map[string][]int{}, map[string]int{} // by lane: the numbers of the dropped requests, and of all
	for i, r := range s.Replies {
		if !drop(i) {
			kept = append(kept, r)
		} else {
			for n := range r.Count() {
				gone[r.Lane] = append(gone[r.Lane], served[r.Lane]+n+1)
			}
		}
		served[r.Lane] += r.Count()
	}
	s.Replies = kept
	lanes := s.Lanes()
	for i := range kept {
		if hold := kept[i].Hold; hold != nil && !slices.Contains(lanes, hold.Lane) {
			kept[i].Hold = nil
		} else if hold != nil {
			earlier, _ := slices.BinarySearch(gone[hold.Lane], hold.Request)
			hold.Request -= earlier
		}
	}
}

// turnOf guesses which turn each reply of the main lane belongs to. Other replies get -1.
func (s *Script) turnOf() []int {
	var prompts []int
	for i, turn := range s.Turns {
		if _, ok := turn.(string); ok {
			prompts = append(prompts, i)
		}
	}
	turns := slices.Repeat([]int{-1}, len(s.Replies))
	for i, r := range s.Replies {
		if r.Lane != "" || len(prompts) == 0 {
			continue
		}
		turns[i] = prompts[0]
		calls := len(r.Calls) > 0 || strings.Contains(strings.Join(slices.Concat(r.Raw, r.Deltas), ""), `"function"`)
		if failed := r.Status >= 300 || r.Error+r.Drop+r.Stall != ""; !calls && !failed {
			prompts = prompts[1:]
		}
	}
	return turns
}

func (sh *shrinker) dropParts() {
	s := sh.base
	turnOf := s.turnOf()
	for t := range slices.Backward(s.Turns) {
		sh.try(func(c *Script) {
			c.Turns = slices.Delete(c.Turns, t, t+1)
			c.dropReplies(func(i int) bool { return turnOf[i] == t })
		})
	}
	for _, lane := range s.Lanes()[1:] {
		sh.try(func(c *Script) { c.dropReplies(func(i int) bool { return c.Replies[i].Lane == lane }) })
	}
	for size := len(s.Replies); size > 0; size /= 2 {
		for end := len(s.Replies); end > 0; end -= size {
			sh.try(func(c *Script) { c.dropReplies(func(i int) bool { return end-size <= i && i < end }) })
		}
	}
	for i, r := range s.Replies {
		for j := range r.Calls {
			sh.try(func(c *Script) { c.Replies[i].Calls = slices.Delete(c.Replies[i].Calls, j, j+1) })
		}
	}
	for _, e := range s.Entries() {
		sh.try(func(c *Script) {
			for _, table := range []map[string]string{c.Files, c.FilesBase64, c.Executables, c.Symlinks} {
				delete(table, e.Path)
			}
			c.Folders = slices.DeleteFunc(c.Folders, func(name string) bool { return name == e.Path })
		})
	}
	for i := range s.Pages {
		sh.try(func(c *Script) { c.Pages = slices.Delete(c.Pages, i, i+1) })
	}
	for i := range slices.Backward(s.Answers) {
		sh.try(func(c *Script) { c.Answers = slices.Delete(c.Answers, i, i+1) })
	}
}

func (sh *shrinker) lowerCounts() {
	for i, r := range sh.base.Replies {
		if r.Times > 1 {
			sh.try(func(c *Script) {
				// Dropping a second copy, which has the other half, moves the holds too.
				half := r
				half.Times, c.Replies[i].Times = r.Times-r.Times/2, r.Times/2
				c.Replies = slices.Insert(c.Replies, i+1, half)
				c.dropReplies(func(j int) bool { return j == i+1 })
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sh.base.Repeat)) {
		uses := sh.base.uses(name)
		if uses == 0 {
			sh.try(func(c *Script) { delete(c.Repeat, name) })
			continue
		}
		for _, slot := range sh.freeTexts() {
			uses -= strings.Count(slot.text, "{"+name+"}")
		}
		for r, parts := sh.base.Repeat[name], 2; uses == 0 && parts <= min(r.Times, finestCut); parts *= 2 {
			sh.try(func(c *Script) { c.Repeat[name] = Repeat{r.Text, r.Times - r.Times/parts} })
		}
	}
}
