package accept

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/suite"
)

// target is one finding, to be accepted or to be left alone.
type target struct {
	id   string // "" for a case that the last run did not report
	path string // "" for a finding that only the survey met
	// forms cover the cases that were counted with the finding.
	forms  []fingerprint.Fingerprint
	shown  func(compare.Diff) bool // reports whether a difference is the one that the finding showed
	record cases.Record

	suite suite.Suite
	trial gate.Trial
}

// choose returns the findings that a request names, and the last run's others.
func choose(r Request) (chosen, others []*target, err error) {
	last, err := report.Read(r.Out)
	if err != nil && (r.All || len(r.Findings) > 0) {
		return nil, nil, fmt.Errorf("the last run's findings cannot be read: %w", err)
	}
	var reported []report.Finding
	if last != nil {
		reported = slices.DeleteFunc(last.Findings, func(f report.Finding) bool { return f.Case == "" })
	}
	var ids []string
	for _, f := range reported {
		ids = append(ids, f.ID)
		t := &target{id: f.ID, path: f.Case, forms: f.Forms, shown: func(d compare.Diff) bool {
			return d.Channel == f.Channel && d.Place == f.Place && d.Way.String() == f.Way && d.Changes == f.Changes
		}}
		named := slices.ContainsFunc(r.Paths, func(path string) bool { return sameFile(path, f.Case) })
		switch {
		case f.Forms == nil: // The report is of an earlier release, and the saved case tells more.
		case r.All || named || slices.Contains(r.Findings, f.ID):
			chosen = append(chosen, t)
		default:
			others = append(others, t)
		}
	}
	for _, id := range r.Findings {
		if !slices.Contains(ids, id) {
			return nil, nil, fmt.Errorf("the last run has no finding %q; it has: %s", id, cmp.Or(strings.Join(ids, " "), "none"))
		}
	}
	for _, path := range r.Paths {
		if !slices.ContainsFunc(chosen, func(t *target) bool { return sameFile(t.path, path) }) {
			chosen = append(chosen, &target{path: path})
		}
	}
	if len(chosen) == 0 {
		return nil, nil, errors.New("the last run has no finding to accept")
	}
	return chosen, others, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// covered reports whether one of the target's forms covers a difference of its trial.
func (t *target) covered(d compare.Diff) bool {
	return slices.ContainsFunc(t.forms, func(f fingerprint.Fingerprint) bool { return f.Covers(d, t.trial.Traits) })
}

// accepts reports whether a rule for the target would cover a difference of any trial, but for its pins.
func (t *target) accepts(trial *gate.Trial, d compare.Diff) bool {
	return len(t.forms) > 0 && gate.Rule{Suite: t.trial.Suite, Fingerprint: t.forms[0], Also: t.forms[1:]}.Accepts(trial, d)
}

// ownDiffs returns the differences of the trial that are the finding's, and adds forms for any that have none.
// A case with no finding that it still shows, such as one that a person wrote, stands for all its open differences.
func (t *target) ownDiffs() []compare.Diff {
	if t.forms == nil {
		t.forms = fingerprint.Decode(t.record.Findings)
	}
	own := slices.DeleteFunc(slices.Clone(t.trial.All), func(d compare.Diff) bool { return !t.covered(d) })
	if len(own) == 0 && t.id == "" {
		t.forms = nil
		own = t.trial.Open
	}
	for _, d := range t.trial.All {
		alike := func(other compare.Diff) bool { return d.SamePart(other) && (d.Later || d.Alike(other)) }
		if t.id == "" && !t.covered(d) && slices.ContainsFunc(own, alike) {
			t.forms = append(t.forms, fingerprint.Of(d, t.trial.Traits.Needs()))
		}
	}
	return own
}
