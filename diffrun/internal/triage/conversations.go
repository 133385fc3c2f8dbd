package triage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

// groupConversations gives each bucket of a costly suite its finding.
//
// A difference with no lead in its case is a finding, with all that lie in the same part. One with a lead is listed
// under that, unless an experiment shows that it has a cause of its own. Shrinking gets the time that is left.
func (e *Examiner) groupConversations() {
	buckets := e.hits.smallestFirst()
	e.place(buckets)
	e.shrinkFindings()
	e.joinEchoes()

	// The witnesses will be saved and run again, so a finding must stand for each difference that they have.
	var fresh []*bucket
	for _, f := range e.findings {
		for _, b := range e.hits.add(f.trial) {
			if b.findings == nil && !slices.Contains(fresh, b) {
				fresh = append(fresh, b)
			}
		}
	}
	e.place(fresh)
	for _, f := range e.findings {
		for _, b := range f.buckets {
			if b.diff.Trigger == "" && f.stable() && !e.NoShrink {
				// A script shrinks only so far, so whatever it has beside its tools may be chance.
				b.needs = slices.DeleteFunc(f.trial.Traits.Needs(), func(need string) bool {
					return !strings.HasPrefix(need, compare.ToolTrigger) && !e.hits.constant(b.part)
				})
			}
		}
	}
}

// place gives some buckets their findings.
func (e *Examiner) place(buckets []*bucket) {
	leads := slices.DeleteFunc(slices.Clone(buckets), func(b *bucket) bool { return b.lead != part{} })
	for _, group := range e.byPart(leads) {
		e.placeGroup(group)
	}
	followers := slices.DeleteFunc(slices.Clone(buckets), func(b *bucket) bool { return b.findings != nil })
	for _, group := range e.byPart(followers) {
		if own := e.findingAt(e.groupKey(group[0])); own != nil && own.part.text != "" || e.independent(group) {
			e.placeGroup(group)
			continue
		}
		for _, b := range group {
			e.placeEcho(b)
		}
	}
}

// placeEcho lists a bucket under the finding of its lead.
func (e *Examiner) placeEcho(b *bucket) {
	for _, lead := range e.hits.smallestFirst() {
		if lead.part.anyText() != b.lead || lead.echo {
			continue
		}
		for _, f := range lead.findings {
			if !slices.Contains(b.findings, f) {
				f.take(b, nil)
				b.echo = true
			}
		}
	}
	if b.findings == nil {
		e.placeGroup([]*bucket{b})
	}
}

// groupKey returns the part that a bucket's finding has.
// A difference that a part always has is a finding of its own, so that it hides no other.
func (e *Examiner) groupKey(b *bucket) part {
	if e.hits.constant(b.part) {
		return b.part
	}
	return b.part.anyText()
}

// byPart groups buckets by their findings' parts. The groups are in the order of the channels, and then of their size.
func (e *Examiner) byPart(buckets []*bucket) [][]*bucket {
	var groups [][]*bucket
	index := map[part]int{}
	for _, b := range buckets {
		key := e.groupKey(b)
		if _, known := index[key]; !known {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], b)
	}
	slices.SortStableFunc(groups, func(a, b []*bucket) int {
		casesWith := e.hits.casesWith
		return cmp.Or(a[0].diff.Channel.Order()-b[0].diff.Channel.Order(),
			casesWith[e.groupKey(b[0])]-casesWith[e.groupKey(a[0])])
	})
	return groups
}

func (e *Examiner) findingAt(p part) *Finding {
	for _, f := range e.findings {
		if f.stable() && f.part == p {
			return f
		}
	}
	return nil
}

// placeGroup gives the buckets of one part their finding. If a side varies there, the noise is a finding too.
func (e *Examiner) placeGroup(group []*bucket) {
	key := e.groupKey(group[0])
	if f := e.findingAt(key); f != nil {
		for _, b := range group {
			f.take(b, nil)
		}
		return
	}
	steady, noise := e.examine(group[0], key)
	for _, b := range group {
		if steady == nil && b != group[0] && b.count > 1 && b.part.text != "" { // Noise seldom repeats itself.
			steady, _ = e.examine(b, key)
		}
		for _, f := range []*Finding{steady, noise} {
			if f != nil && (f == steady || steady == nil || b == group[0]) {
				f.take(b, nil)
			}
		}
	}
}

// examine repeats a bucket's case. It returns the findings of the steady and of the varying differences in a part.
func (e *Examiner) examine(b *bucket, key part) (steady, noise *Finding) {
	t := b.trial
	if t.forgotten {
		t = cmp.Or(e.try(t.Case, 0), t)
	}
	if e.stopped() {
		e.Unexamined += e.hits.casesWith[key]
	}
	for _, d := range t.Open {
		if p := partOf(d); p != key && p.anyText() != key || e.hits.constant(p) && p != key {
			continue
		}
		repeats := e.repeatsFor(d)
		if !d.Way.Kind.IsOrder() {
			repeats = min(repeats, quickRepeats) // The shrunk case is repeated more often.
		}
		if w, noisy := e.noiseAt(t, d, repeats); noisy {
			noise = cmp.Or(noise, e.noiseFinding(t, w))
		} else if steady == nil {
			steady = e.steadyFinding(t, d, key)
		}
	}
	switch {
	case steady != nil || noise != nil:
	case t == b.trial:
		steady = e.steadyFinding(t, b.diff, key)
	default:
		noise = e.noiseFinding(t, e.vanished(t, b.diff))
	}
	return steady, noise
}

func (e *Examiner) steadyFinding(t *trial, d compare.Diff, key part) *Finding {
	f := e.newFinding(t, witness(t, d))
	f.part = key
	f.Interrupted = e.stopped()
	e.announce(f)
	return f
}

// independent reports whether the differences of one part have a cause apart from their leads.
func (e *Examiner) independent(group []*bucket) bool {
	b := group[0]
	_, parted := b.trial.find(compare.Diff.Parts)
	var tools []string
	for _, d := range b.trial.Open {
		tools = append(tools, toolOf(d))
	}
	_, sameText := b.trial.find(func(d compare.Diff) bool { return partOf(d).anyText() == b.lead && sameText(d, b.diff) })
	switch {
	case e.hits.compared.Load() >= minConstant && e.hits.constant(b.part) && e.hits.everywhere(b.part) && !e.hits.everywhere(b.lead):
		return true
	case parted || sameText || e.findingAt(e.groupKey(b)) != nil:
		return false
	case b.lead.trigger == "": // A difference that every request has explains no other.
		return e.hits.everywhere(b.lead)
	}
	gone, known := e.goesWithout(b.trial, b.diff, tools)
	return known && !gone
}

// sameText reports whether two differences are about the same text, as in a message and in its copy in a database.
func sameText(a, b compare.Diff) bool { return a.Changes != "" && a.Changes == b.Changes }

// goesWithout reports whether a difference goes when the calls of some tools are taken out of a script.
func (e *Examiner) goesWithout(t *trial, d compare.Diff, tools []string) (gone, known bool) {
	without := e.tryWithout(t, d, tools)
	_, stays := without.find(func(left compare.Diff) bool { return partOf(left).anyText() == partOf(d).anyText() })
	return without != nil && !stays, without != nil
}

// tryWithout runs a script without the calls of some tools. It returns nil if that cannot be done.
func (e *Examiner) tryWithout(t *trial, d compare.Diff, tools []string) *trial {
	if e.NoShrink || t.Script == nil {
		return nil
	}
	c := t.Case
	c.Script = t.Script.WithoutCalls(tools)
	if c.Script == nil {
		return nil
	}
	return e.try(c, e.limitFor(d))
}

// shrinkFindings shares the time among the findings. Those that need more get what the others have left.
func (e *Examiner) shrinkFindings() {
	todo := slices.DeleteFunc(slices.Clone(e.findings), func(f *Finding) bool {
		return !f.stable() || !e.shrinkable(f.Case, f.Diff)
	})
	all := len(todo)
	deadline := e.Deadline
	for len(todo) > 0 && !e.stopped() {
		before := len(todo)
		for i, f := range todo {
			e.progress(all-len(todo)+i, all)
			if !deadline.IsZero() {
				e.Deadline = time.Now().Add(time.Until(deadline) / time.Duration(len(todo)-i))
			}
			e.shrinkFinding(f)
		}
		e.Deadline = deadline
		todo = slices.DeleteFunc(todo, func(f *Finding) bool { return f.shrunk })
		if len(todo) == before {
			break
		}
	}
	e.Unshrunk += len(todo)
}

// shrinkFinding gives a finding the smallest witness that there is time for, and repeats that one.
func (e *Examiner) shrinkFinding(f *Finding) {
	inPart := func(found compare.Diff) bool {
		p := partOf(found)
		return p == f.part || p.anyText() == f.part && !e.hits.constant(p) && !e.isNoise(p)
	}
	t, d := f.trial, f.Diff
	for _, other := range e.findings { // Many differences show in any case, and one small case serves them all.
		found, shows := other.trial.find(inPart)
		if shows && other.shrunk && !f.shrunk && toolOf(d) == "" && e.hits.everywhere(f.part) {
			t, d, f.shrunk = other.trial, found, true
		}
	}
	if !f.shrunk {
		t, d = e.withOneTool(t, d, inPart)
		t, d = e.shrink(t, d, nil, func(found compare.Diff, _ *trial, _ compare.Diff, _ bool) bool { return inPart(found) })
		f.shrunk = !e.stopped()
	}
	w, noisy := e.noiseAt(t, d, e.repeatsFor(d))
	if !noisy {
		w = witness(t, d)
	}
	f.trial, f.Witness = t, w
}

// withOneTool takes the largest step first: a difference in a tool's result seldom needs the calls of other tools.
func (e *Examiner) withOneTool(t *trial, d compare.Diff, inPart func(compare.Diff) bool) (*trial, compare.Diff) {
	if toolOf(d) == "" {
		return t, d
	}
	smaller := e.tryWithout(t, d, slices.DeleteFunc(toolsCalled(t), func(tool string) bool { return tool == toolOf(d) }))
	if found, shows := smaller.find(inPart); shows && len(smaller.Answers.Ref.Missed) == 0 {
		return smaller, found
	}
	return t, d
}

func toolsCalled(t *trial) []string {
	var tools []string
	for _, need := range t.Traits.Needs() {
		if tool, isTool := strings.CutPrefix(need, compare.ToolTrigger); isTool {
			tools = append(tools, tool)
		}
	}
	return tools
}

// isNoise reports whether a side varies in a part, and a difference there is not one that two cases had.
func (e *Examiner) isNoise(p part) bool {
	return e.hits.casesWith[p] < 2 && slices.ContainsFunc(e.findings, func(f *Finding) bool {
		return !f.stable() && f.part == p.anyText()
	})
}

// joinEchoes lists a finding under another if its witness cannot do without that other's cause.
// A wrong write, for example, shows in the files, in an audit row, and in the result of a later read.
func (e *Examiner) joinEchoes() {
	for _, f := range slices.Backward(e.findings) {
		for _, cause := range e.findings {
			if cause != f && len(cause.buckets) > 0 && len(f.buckets) > 0 && e.follows(f, cause) {
				cause.absorb(f)
			}
		}
	}
	e.findings = slices.DeleteFunc(e.findings, func(f *Finding) bool { return len(f.buckets) == 0 })
}

// follows reports whether the difference of f comes from that of cause.
func (e *Examiner) follows(f, cause *Finding) bool {
	d, shown := f.trial.find(func(d compare.Diff) bool { return partOf(d) == cause.part || partOf(d).anyText() == cause.part })
	switch {
	case !shown || !f.stable() || !cause.stable() || !f.Diff.MayEcho() && toolOf(f.Diff) == "":
		return false
	case sameText(d, f.Diff):
		return d.Channel != f.Diff.Channel && cause.Diff.Channel.Order() < f.Diff.Channel.Order()
	case !f.shrunk || !cause.shrunk || f.Diff.Channel == cases.Requests && cause.Diff.Channel == cases.Requests:
		return false
	}
	tools := slices.DeleteFunc(toolsCalled(cause.trial), func(tool string) bool { return tool == toolOf(f.Diff) })
	gone, _ := e.goesWithout(f.trial, f.Diff, tools)
	return gone
}
