package triage

import (
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
)

const (
	// maxPerPlace is the most findings with one place and way. Past it, the two that are most alike are joined.
	maxPerPlace = 6
	// fewPerPlace is the number of findings at one place past which related ones are joined.
	fewPerPlace = 3
	// maxExamined is how many cases of one place and way are examined before the rest join the nearest finding.
	maxExamined = 48
)

// Finding is one difference between the sides, with the smallest case that shows it.
type Finding struct {
	Witness
	// Fingerprint covers every case that was counted with the finding.
	Fingerprint fingerprint.Fingerprint

	// core is the witness's fingerprint, without the needs that some case which shrank to it did not have.
	core    fingerprint.Fingerprint
	gist    []string
	buckets []*bucket
}

// Witness is a case that was run again, and what it showed.
type Witness struct {
	Case      cases.Case
	Diff      compare.Diff
	Ref, Port wire.Value // the whole answers
	Stderr    string
	// Unexamined is set if the run was stopped before the case could be run again.
	Unexamined bool
	// Unstable names the side that differed from itself, if one did. Diff is then between two of its answers.
	Unstable string
}

func (w *Witness) stable() bool { return w.Unstable == "" }

// Group turns a suite's mismatches into findings.
//
// It takes the buckets smallest first. A bucket joins a finding if it has a like difference, and its input has all
// that the finding's witness needs. Any other bucket is examined, and its shrunk case may still repeat a finding.
func (e *Examiner) Group(hits *Hits) []*Finding {
	var findings []*Finding
	examined := map[likeKey]int{}
	for _, b := range hits.smallestFirst() {
		key := likeKeyOf(b.diff)
		f := e.explaining(findings, b.diff, b.traits)
		if f == nil && examined[key] >= maxExamined {
			f = nearest(findings, b)
			// A bucket that lacks what the nearest finding needs may be a rare bug. It gets a second allowance.
			if f != nil && !b.traits.HasAll(f.core.Needs) && examined[key] < 2*maxExamined {
				f = nil
			}
		}
		if f == nil {
			examined[key]++
			f, findings = addWitness(findings, b, e.examine(b))
		}
		f.take(b)
	}
	// A case shrinks only so far, so a later witness may need less than an earlier one, and explain it.
	for _, f := range slices.Clone(findings) {
		later := findings[slices.Index(findings, f)+1:]
		wider := e.explaining(later, f.Diff, fingerprint.TraitsOf(f.Case))
		if wider != nil && wider.stable() && f.stable() && f.Case.Origin.Source != cases.Saved {
			findings = join(findings, wider, f)
		}
	}
	return joinCrowded(findings)
}

// addWitness returns the finding for a bucket that was just examined, and the findings with that one among them.
func addWitness(findings []*Finding, b *bucket, w Witness) (*Finding, []*Finding) {
	d := w.Diff
	if !w.stable() {
		d = b.diff
	}
	traits := fingerprint.TraitsOf(w.Case)
	core := fingerprint.Of(d, traits)
	fresh := &Finding{Witness: w, Fingerprint: core, core: core, gist: fingerprint.Gist(traits.Needs())}
	f := repeatedBy(findings, fresh, d, traits)
	if f == nil {
		f = fresh
		findings = append(findings, f)
	}
	// The bucket's case has this bug, so the bug needs nothing that the case lacks.
	// Its classes of character may come from a second bug, so they do not widen the core.
	f.core.Needs = f.core.Widened(b.diff, b.traits).Needs
	f.Fingerprint = f.Fingerprint.Widened(b.diff, b.traits)
	return f, findings
}

// join counts the cases of drop with keep, and removes drop.
func join(findings []*Finding, keep, drop *Finding) []*Finding {
	for _, b := range drop.buckets {
		keep.take(b)
	}
	return slices.DeleteFunc(findings, func(f *Finding) bool { return f == drop })
}

// take counts a bucket with the finding.
// A bucket that lacks one of the finding's needs may be another bug. It does not widen the fingerprint, because a rule
// made from that fingerprint would then accept the other bug too.
func (f *Finding) take(b *bucket) {
	b.finding = f
	f.buckets = append(f.buckets, b)
	if !b.traits.HasAll(f.Fingerprint.Needs) {
		return
	}
	all := b.diff
	all.RefOnly = compare.ClassesNamed(b.all.RefOnly)
	all.PortOnly = compare.ClassesNamed(b.all.PortOnly)
	all.Detail = b.all.Detail
	f.Fingerprint = f.Fingerprint.Widened(all, b.traits)
}

// explaining returns the first finding that explains a difference in a case with these traits, or nil.
func (e *Examiner) explaining(findings []*Finding, d compare.Diff, t fingerprint.Traits) *Finding {
	for _, f := range findings {
		if f.stable() && f.core.Explains(d, t) || !f.stable() && e.policy.Costly && f.core.Alike(d) {
			return f
		}
	}
	return nil
}

// repeatedBy returns the finding that a newly shrunk case repeats, or nil.
func repeatedBy(findings []*Finding, fresh *Finding, d compare.Diff, t fingerprint.Traits) *Finding {
	for _, f := range findings {
		switch {
		case !f.stable() && !fresh.stable(): // A value that changes from run to run does so in every way.
			if f.core.SamePlace(d) || f.Diff.Channel == d.Channel && f.Diff.MaskPath == d.MaskPath {
				return f
			}
		case f.stable() && fresh.stable() && f.core.Alike(d):
			sameClasses := overlap(f.Diff.RefOnly, d.RefOnly) && overlap(f.Diff.PortOnly, d.PortOnly)
			if f.core.Explains(d, t) || sameClasses && slices.Equal(f.gist, fresh.gist) {
				return f
			}
		}
	}
	return nil
}

func overlap(a, b compare.Classes) bool { return a == b || a&b != 0 }

// related reports whether two findings may well be one bug: one needs all that the other does, and the port's text
// is alike. Shared punctuation shows nothing, because every bug of a parser needs the parser's syntax.
func related(a, b *Finding) bool {
	within := func(some, all []string) bool {
		return len(some) > 0 && !slices.ContainsFunc(some, func(need string) bool {
			return fingerprint.IsPunctuation(need) || !slices.Contains(all, need)
		})
	}
	return (within(a.gist, b.gist) || within(b.gist, a.gist)) && overlap(a.Diff.PortOnly, b.Diff.PortOnly)
}

// nearest returns the likeliest finding with a bucket's place and way. One whose needs the bucket has comes first.
func nearest(findings []*Finding, b *bucket) *Finding {
	var best *Finding
	bestScore := 0.0
	for _, f := range findings {
		score := f.core.Likeness(b.all)
		if b.traits.HasAll(f.core.Needs) {
			score++
		}
		if f.core.Alike(b.diff) && score > bestScore {
			best, bestScore = f, score
		}
	}
	return best
}

// joinCrowded joins findings at any place that has too many, because one bug can look different on each input.
func joinCrowded(findings []*Finding) []*Finding {
	for {
		keep, drop := mostAlike(findings)
		if keep == nil {
			return findings
		}
		findings = join(findings, keep, drop)
	}
}

// mostAlike returns the two findings at a crowded place that should be joined first, or nil.
func mostAlike(findings []*Finding) (keep, drop *Finding) {
	for i, a := range findings {
		crowd := 0
		for _, b := range findings {
			if b.stable() && a.core.SamePlace(b.Diff) {
				crowd++
			}
		}
		if !a.stable() || crowd <= fewPerPlace {
			continue
		}
		for _, b := range findings[i+1:] {
			joinable := b.stable() && a.core.Alike(b.Diff) && (crowd > maxPerPlace || related(a, b))
			if joinable && (keep == nil || a.core.Likeness(b.core) > keep.core.Likeness(drop.core)) {
				keep, drop = a, b
			}
		}
	}
	return keep, drop
}
