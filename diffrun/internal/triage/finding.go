package triage

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
)

// minConstant is the number of cases that must share a detail before it counts as constant.
const minConstant = 5

// Finding is one cause of differences, with the smallest case that shows it.
type Finding struct {
	// ID is short, and is the same in each run that comes to the same witness.
	ID string
	Witness
	// Forms cover every difference that was counted with the finding.
	Forms []fingerprint.Fingerprint
	// Echoes holds one difference for each further channel that the cause shows on.
	Echoes []compare.Diff

	trial   *trial // of the witness
	buckets []*bucket

	// Of a cheap case.
	cure       edit // takes the cause out of a case, unless it is nil
	clues      clues
	suspicions []float64 // of each clue
	blame      blame
	flips      flips
	oddity     blame // the clues of its input, by how rare they are
	halfShrunk bool  // the time ran out first

	// Of a costly case.
	part   part // where it differs
	shrunk bool
}

// Witness is a case that shows a difference.
type Witness struct {
	Case      cases.Case
	Diff      compare.Diff
	Ref, Port wire.Value // the whole answers
	Stderr    string
	// Interrupted is set if the run was stopped before the case could be examined.
	Interrupted bool
	// Unstable names the side that differed from itself, if one did. Diff is then between two of its answers.
	Unstable string
}

func (w *Witness) stable() bool { return w.Unstable == "" }

// witness returns a trial's difference, with the stderr that may explain it.
func witness(t *trial, d compare.Diff) Witness {
	w := Witness{Case: t.Case, Diff: d, Ref: t.Answers.Ref.Shown(), Port: t.Answers.Port.Shown()}
	for _, role := range compare.Roles {
		a := t.Answers.Of(role)
		if a.Fault != nil && d.Place == string(role) {
			w.Stderr = a.Fault.Stderr
		} else if a.Stderr != "" && (d.Channel == cases.Expected || d.Channel == cases.Exit || d.Parts()) {
			w.Stderr = strings.TrimSpace(w.Stderr + "\n" + string(role) + ": " + a.Stderr)
		}
	}
	return w
}

// take counts a bucket with the finding. needs is what an input must have to show the cause.
func (f *Finding) take(b *bucket, needs []string) {
	b.findings = append(b.findings, f)
	b.needs = needs
	f.buckets = append(f.buckets, b)
}

// absorb counts the buckets of another finding with this one.
func (f *Finding) absorb(other *Finding) {
	for _, b := range other.buckets {
		b.findings[slices.Index(b.findings, other)] = f
	}
	f.buckets = append(f.buckets, other.buckets...)
	other.buckets = nil
}

// Explains reports whether a matching difference of the saved case at a path was counted with the finding.
func (f *Finding) Explains(path string, match func(compare.Diff) bool) bool {
	return slices.ContainsFunc(f.buckets, func(b *bucket) bool { return b.input == path && match(b.diff) })
}

// finish fills in what follows from the finding's buckets.
func (f *Finding) finish(hits *Hits) {
	identity := fmt.Sprint(f.part, f.Unstable)
	if !hits.Costly {
		identity = fmt.Sprintf("%s %s %v %s", f.Case.Suite, f.trial.Bytes, lookOf(f.Diff), f.Unstable)
	}
	f.ID = fmt.Sprintf("%.4x", sha256.Sum256([]byte(identity)))

	var forms []fingerprint.Fingerprint
	var echoes []cases.Channel
	for _, b := range f.buckets {
		listed := func(d compare.Diff) bool { return d.Channel == b.diff.Channel }
		if (b.echo || b.diff.Channel != f.Diff.Channel) && !slices.ContainsFunc(f.Echoes, listed) {
			f.Echoes = append(f.Echoes, b.diff)
		}
		if b.echo {
			echoes = append(echoes, b.diff.Channel)
			continue
		}
		form := b.form
		form.Needs = slices.DeleteFunc(slices.Clone(b.needs), func(need string) bool {
			return !fingerprint.Implies(form.Needs, need)
		})
		if !hits.Costly && form.Channel == cases.Result && len(b.needs) > 0 {
			form.Changes = "" // It would only repeat Detail.
		}
		if hits.Costly && !hits.constant(b.part) {
			form = form.Loosened()
		}
		forms = append(forms, form)
	}
	// The witness was shrunk, and its own bucket may have gone to another finding.
	coversWitness := func(form fingerprint.Fingerprint) bool { return form.Covers(f.Diff, f.trial.Traits) }
	if f.stable() && !slices.ContainsFunc(forms, coversWitness) {
		forms = append(forms, fingerprint.Of(f.Diff, f.trial.Traits.Needs()))
	}
	slices.SortFunc(f.Echoes, func(a, b compare.Diff) int { return a.Channel.Order() - b.Channel.Order() })
	f.Forms = fingerprint.Merge(forms)
	for i := range f.Forms {
		f.Forms[i].Echoes = slices.Compact(slices.Sorted(slices.Values(echoes)))
	}
}
