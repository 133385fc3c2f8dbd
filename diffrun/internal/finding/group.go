package finding

import (
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

const (
	// maxPerPlace is the most findings at one place, unless they differ in more ways. Past it the most alike are joined.
	maxPerPlace = 6
	// fewPerPlace is the number past which findings are joined if they are related.
	fewPerPlace = 3
	// shrinksPerKind is how many cases of one place and way are shrunk before the rest join the nearest finding.
	shrinksPerKind = 48
)

// Finding is one difference between the sides, with the smallest case that shows it.
type Finding struct {
	Witness
	// Print covers every case that was counted here.
	Print Print

	// core is the witness's print, less the needs that some case which shrank to it did not have.
	core    Print
	gist    []string
	buckets []*Bucket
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

// Examiner runs a bucket's case again, checks that each side agrees with itself, and shrinks the case.
type Examiner func(b *Bucket) Witness

// Group turns the buckets into findings, and sets each bucket's Finding.
//
// Smallest first, a bucket joins a finding whose witness explains it: the same kind of difference, in an input that
// has all that the witness needs. Any other bucket is examined, and its shrunk case may still turn out to be known.
func (h *Hits) Group(examine Examiner) []*Finding {
	var findings []*Finding
	spent := map[[3]string]int{}
	buckets := h.Buckets()
	slices.SortFunc(buckets, smallestFirst)
	for _, b := range buckets {
		kind := [3]string{b.Diff.Channel, b.Diff.Place, b.Diff.Way}
		f := explaining(findings, b.Diff, b.traits)
		if f == nil && spent[kind] >= shrinksPerKind {
			// A bucket that has what no finding needs may be a rare bug, and gets a second allowance.
			if f = nearest(findings, b); f != nil && !b.traits.HasAll(f.core.Needs) && spent[kind] < 2*shrinksPerKind {
				f = nil
			}
		}
		if f == nil {
			spent[kind]++
			w := examine(b)
			shrunk := w.Diff
			if w.Unstable != "" {
				shrunk = b.Diff
			}
			traits := TraitsOf(w.Case)
			fresh := &Finding{Witness: w, core: PrintOf(shrunk, traits), gist: gist(traits.Needs())}
			if f = twin(findings, fresh, shrunk, traits); f == nil {
				f, fresh.Print = fresh, fresh.core
				findings = append(findings, f)
			}
			// This case is now known to have that bug. Its classes may be another's too, so they explain nothing.
			f.core.Needs, f.Print = f.core.widened(b.Diff, b.traits).Needs, f.Print.widened(b.Diff, b.traits)
		}
		f.take(b)
	}
	// A case shrinks only so far, and a later witness may need less than an earlier one.
	for _, f := range slices.Clone(findings) {
		later := findings[slices.Index(findings, f)+1:]
		if wider := explaining(later, f.Diff, TraitsOf(f.Case)); wider != nil && wider.Unstable+f.Unstable == "" && f.Case.Origin.Source != cases.Saved {
			findings = join(findings, wider, f)
		}
	}
	return fold(findings)
}

// join counts the cases of drop with keep, and removes it.
func join(findings []*Finding, keep, drop *Finding) []*Finding {
	for _, b := range drop.buckets {
		keep.take(b)
	}
	return slices.DeleteFunc(findings, func(f *Finding) bool { return f == drop })
}

// take counts a bucket here. One that lacks a need was only the nearest guess, so a rule must not come to cover it.
func (f *Finding) take(b *Bucket) {
	if b.Finding, f.buckets = f, append(f.buckets, b); b.traits.HasAll(f.Print.Needs) {
		all := b.Diff
		all.RefOnly, all.PortOnly, all.Detail = classes(b.wide.RefOnly), classes(b.wide.PortOnly), b.wide.Detail
		f.Print = f.Print.widened(all, b.traits)
	}
}

func explaining(findings []*Finding, d compare.Diff, t Traits) *Finding {
	for _, f := range findings {
		// A conversation is too dear to check many times over, so there one unstable case speaks for its kind.
		if f.Unstable == "" && f.core.explains(d, t) || f.Unstable != "" && f.Case.Script != nil && f.core.kindOf(d) {
			return f
		}
	}
	return nil
}

// twin returns the finding that a newly shrunk case repeats, or nil.
func twin(findings []*Finding, fresh *Finding, d compare.Diff, t Traits) *Finding {
	for _, f := range findings {
		if f.Unstable != "" && fresh.Unstable != "" && (f.core.placeOf(d) || f.Diff.Channel == d.Channel && f.Diff.Where == d.Where) {
			return f // What changes from run to run does so in every way.
		}
		if f.Unstable != "" || fresh.Unstable != "" || !f.core.kindOf(d) {
			continue
		}
		if f.core.explains(d, t) ||
			slices.Equal(f.gist, fresh.gist) && overlap(f.Diff.RefOnly, d.RefOnly) && overlap(f.Diff.PortOnly, d.PortOnly) {
			return f
		}
	}
	return nil
}

// gist leaves out the odd letters and digits of an input that is mostly syntax, as in "&#xb" and "&#X1".
func gist(needs []string) []string {
	if !slices.ContainsFunc(needs, func(need string) bool { return len(need) == 1 }) {
		return needs
	}
	return slices.DeleteFunc(slices.Clone(needs), func(need string) bool {
		return need == "upper" || need == "digit" || strings.HasPrefix(need, wordPrefix) && len(need) <= len(wordPrefix)+2
	})
}

func overlap(a, b compare.Classes) bool { return a == b || a&b != 0 }

// related reports whether two findings may well be one bug: one needs all that the other does, and the port's text
// is alike. Shared punctuation shows nothing, as every bug of a parser needs its syntax.
func related(a, b *Finding) bool {
	within := func(some, all []string) bool {
		return len(some) > 0 && !slices.ContainsFunc(some, func(need string) bool { return len(need) == 1 || !slices.Contains(all, need) })
	}
	return (within(a.gist, b.gist) || within(b.gist, a.gist)) && overlap(a.Diff.PortOnly, b.Diff.PortOnly)
}

// nearest returns the likeliest finding of a bucket's kind: above all, one whose needs it has.
func nearest(findings []*Finding, b *Bucket) *Finding {
	var best *Finding
	most := 0.0
	for _, f := range findings {
		score := f.core.likeness(b.wide)
		if b.traits.HasAll(f.core.Needs) {
			score++
		}
		if f.core.kindOf(b.Diff) && score > most {
			best, most = f, score
		}
	}
	return best
}

// fold joins the most alike findings at any place that has too many: one bug can look different on each input.
func fold(findings []*Finding) []*Finding {
	for {
		var keep, drop *Finding
		for i, a := range findings {
			near := slices.DeleteFunc(slices.Clone(findings), func(b *Finding) bool { return b.Unstable != "" || !a.core.placeOf(b.Diff) })
			if a.Unstable != "" || len(near) <= fewPerPlace {
				continue
			}
			for _, b := range findings[i+1:] {
				if b.Unstable == "" && a.core.kindOf(b.Diff) && (len(near) > maxPerPlace || related(a, b)) &&
					(keep == nil || a.core.likeness(b.core) > keep.core.likeness(drop.core)) {
					keep, drop = a, b
				}
			}
		}
		if keep == nil {
			return findings
		}
		findings = join(findings, keep, drop)
	}
}
