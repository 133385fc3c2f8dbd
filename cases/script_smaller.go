package cases

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

// Smaller yields valid scripts that are strictly smaller than s, the biggest cuts first. They are loose and expect
// nothing. Any part may be dropped whole, but only free text is edited: prompts, what the model says, plain files, and
// the string arguments for which free is true. Other arguments are never cut, because a piece of one can do harm:
// "rm -r ./a/b" could become "rm -r ./".
func (s *Script) Smaller(free func(tool, argument string) bool) iter.Seq[*Script] {
	return func(yield func(*Script) bool) {
		base := s.clone()
		base.Expect = nil
		base.Loose = true
		sh := shrinker{base: base, size: base.size(), free: free, yield: yield}
		sh.dropParts()
		sh.lowerCounts()
		sh.cutTexts()
	}
}

// shrinker yields edited copies of one script.
type shrinker struct {
	base  *Script
	size  int
	free  func(tool, argument string) bool
	yield func(*Script) bool
	done  bool // set once yield has returned false
}

func (s *Script) clone() *Script { return s.rewrite(func(text string) string { return text }) }

// size measures a script. Every script that Smaller yields has a lower size, so shrinking ends.
func (s *Script) size() int {
	n := len(wire.Encode(s.Value()))
	for _, r := range s.Repeat {
		n += r.Times
	}
	for i := range s.Replies {
		n += s.Replies[i].Times
	}
	return n
}

// try edits a copy of the script, and yields it if it is valid and smaller.
func (sh *shrinker) try(edit func(c *Script)) {
	if sh.done {
		return
	}
	c := sh.base.clone()
	edit(c)
	// If the edit removed the call that starts a sub-agent, that agent's lane must go too, or a hold would wait for it
	// for ever. The lane may have started further agents, so this is repeated once for each lane.
	for range sh.base.Lanes()[1:] {
		for _, lane := range c.Lanes()[1:] {
			if sh.base.startsLane(lane) && !c.startsLane(lane) {
				c.dropReplies(func(i int) bool { return c.Replies[i].Lane == lane })
			}
		}
	}
	if c.size() < sh.size && c.Validate() == nil {
		sh.done = !sh.yield(c)
	}
}

// startsLane reports whether a call's arguments hold the text that chooses a lane.
func (s *Script) startsLane(lane string) bool {
	return slices.ContainsFunc(s.Replies, func(r Reply) bool {
		return slices.ContainsFunc(r.Calls, func(c Call) bool { return strings.Contains(c.Arguments, lane) })
	})
}

// dropReplies removes replies by index, and keeps each hold waiting for the request that it waited for.
func (s *Script) dropReplies(drop func(i int) bool) {
	var kept []Reply
	dropped := map[string][]int{} // by lane: the number of each request whose reply is dropped
	served := map[string]int{}    // by lane: how many requests the replies so far answer
	for i, r := range s.Replies {
		if !drop(i) {
			kept = append(kept, r)
		} else {
			for n := range r.Count() {
				dropped[r.Lane] = append(dropped[r.Lane], served[r.Lane]+n+1)
			}
		}
		served[r.Lane] += r.Count()
	}
	s.Replies = kept
	lanes := s.Lanes()
	for i := range kept {
		hold := kept[i].Hold
		if hold == nil {
			continue
		}
		if !slices.Contains(lanes, hold.Lane) {
			kept[i].Hold = nil
			continue
		}
		earlier, _ := slices.BinarySearch(dropped[hold.Lane], hold.Request)
		hold.Request -= earlier
	}
}

// dropTurns removes the turns in [from, to), with the replies of the main lane that seem to belong to them.
func (s *Script) dropTurns(from, to int) {
	var prompts []int
	for i, turn := range s.Turns {
		if _, ok := turn.(string); ok {
			prompts = append(prompts, i)
		}
	}
	s.Turns = slices.Delete(s.Turns, from, to)
	var replies []Reply
	var drop []bool
	for _, r := range s.Replies {
		ended := 0
		if r.Lane == "" && r.EndsTurn() {
			ended = min(r.Count(), len(prompts))
		}
		dropped := 0
		for _, turn := range prompts[:min(max(ended, 1), len(prompts))] {
			if r.Lane == "" && from <= turn && turn < to {
				dropped++
			}
		}
		prompts = prompts[ended:]
		if ended > 1 && 0 < dropped && dropped < r.Count() { // It ends several turns, and only some of them go.
			gone := r
			gone.Times = dropped
			r.Times -= dropped
			replies = append(replies, r, gone)
			drop = append(drop, false, true)
			continue
		}
		replies = append(replies, r)
		drop = append(drop, dropped > 0)
	}
	s.Replies = replies
	s.dropReplies(func(i int) bool { return drop[i] })
}

// writtenCall finds a tool call in a response that the script spells out, in the words of any API.
var writtenCall = regexp.MustCompile(`"(function|functionCall)"\s*:\s*\{|"type"\s*:\s*"(tool_use|function_call)"`)

// EndsTurn guesses whether the reply is a final answer: it calls no tool, and is no failure that the agent would retry.
func (r *Reply) EndsTurn() bool {
	written := strings.Join(slices.Concat(r.Raw, r.Deltas), "") + r.Response().Body
	callsTool := len(r.Calls) > 0 || writtenCall.MatchString(written)
	fails := r.Status >= 300 || r.Error+r.Drop+r.Stall+r.Signal != ""
	return !callsTool && !fails
}

// dropParts tries the script without each run of turns, lane, run of replies, call, quirk, file, page and answer.
func (sh *shrinker) dropParts() {
	s := sh.base
	for size := (len(s.Turns) + 1) / 2; size > 0; size /= 2 {
		for end := len(s.Turns); end > 0; end -= size {
			sh.try(func(c *Script) { c.dropTurns(max(0, end-size), end) })
		}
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
		for j := range r.Quirks {
			sh.try(func(c *Script) { c.Replies[i].Quirks = slices.Delete(c.Replies[i].Quirks, j, j+1) })
		}
	}
	for _, e := range s.Entries() {
		sh.try(func(c *Script) {
			for _, table := range []map[string]string{c.Files, c.FilesBase64, c.Executables, c.Symlinks} {
				delete(table, e.Path)
			}
			isPath := func(name string) bool { return name == e.Path }
			c.Folders = slices.DeleteFunc(c.Folders, isPath)
			c.ReadOnly = slices.DeleteFunc(c.ReadOnly, isPath)
		})
	}
	for i := range s.Pages {
		sh.try(func(c *Script) { c.Pages = slices.Delete(c.Pages, i, i+1) })
	}
	for i := range slices.Backward(s.Answers) {
		sh.try(func(c *Script) { c.Answers = slices.Delete(c.Answers, i, i+1) })
	}
}

// lowerCounts tries a lower `times` for each reply and each repeat.
func (sh *shrinker) lowerCounts() {
	for i, r := range sh.base.Replies {
		if r.Times > 1 {
			sh.try(func(c *Script) {
				// The reply is split in two and the second half is dropped, so that dropReplies renumbers the holds.
				c.Replies[i].Times = r.Times / 2
				secondHalf := r
				secondHalf.Times = r.Times - r.Times/2
				c.Replies = slices.Insert(c.Replies, i+1, secondHalf)
				c.dropReplies(func(j int) bool { return j == i+1 })
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sh.base.Repeat)) {
		uses := sh.base.countUses(name)
		if uses == 0 {
			sh.try(func(c *Script) { delete(c.Repeat, name) })
			continue
		}
		freeUses := 0
		for _, free := range sh.freeTexts() {
			freeUses += strings.Count(free.text, "{"+name+"}")
		}
		if freeUses != uses { // Shortening the repeat would edit a text that is not free.
			continue
		}
		r := sh.base.Repeat[name]
		for parts := 2; parts <= min(r.Times, maxPieces); parts *= 2 {
			sh.try(func(c *Script) { c.Repeat[name] = Repeat{r.Text, r.Times - r.Times/parts} })
		}
	}
}
