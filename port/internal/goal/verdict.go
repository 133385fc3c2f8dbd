// Package goal holds what the goal verifier is told, and what it answers. Package tools runs it.
package goal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	maxFailures   = 20
	maxFieldChars = 500
)

// Status is what a check made of a failure.
type Status string

// A failure stands unless it is refuted.
const (
	Unconfirmed Status = "unconfirmed"
	Confirmed   Status = "confirmed"
	Refuted     Status = "refuted"
)

// Failure is one way in which the work may fall short. Only a check can confirm or refute it.
type Failure struct {
	Summary, Kind, Ref string
	Status             Status
	Evidence           string
}

// Verdict is the end of one round.
type Verdict struct{ Failures []Failure }

// Met reports whether no failure stands.
func (v Verdict) Met() bool {
	return !slices.ContainsFunc(v.Failures, func(f Failure) bool { return f.Status != Refuted })
}

// Report lists the failures that stand.
func (v Verdict) Report() string {
	var entries []string
	for _, f := range v.Failures {
		if f.Status != Refuted {
			evidence := strings.ReplaceAll(strings.TrimRight(f.Evidence, "\n"), "\n", "\n  ")
			entries = append(entries, fmt.Sprintf("- %s [%s]\n  %s", f.Summary, f.Status, evidence))
		}
	}
	return strings.Join(entries, "\n")
}

// JSON gives the failures as the vault holds them.
func (v Verdict) JSON() (failures []any) {
	for _, f := range v.Failures {
		failures = append(failures, py.NewDict(
			"summary", f.Summary, "kind", f.Kind, "ref", f.Ref, "status", string(f.Status), "evidence", f.Evidence))
	}
	return failures
}

// ParseVerdict reads from the first { to the last }, after any thinking. A reply in doubt never counts as met.
func ParseVerdict(reply string) (verdict Verdict, err error) {
	pieces := strings.Split(reply, "</think>")
	reply = pieces[len(pieces)-1]
	start, end := strings.Index(reply, "{"), strings.LastIndex(reply, "}")
	if start < 0 || end < start {
		return verdict, errors.New("it holds no JSON object")
	}
	object, err := text.LoadJSON(reply[start : end+1])
	if err != nil {
		return verdict, fmt.Errorf("its JSON is not valid: %w", err)
	}
	met, isBool := text.Member[any](object, "met").(bool)
	listed := text.Member[any](object, "findings")
	findings, isList := listed.([]any)
	switch {
	case !isBool:
		return verdict, errors.New(`"met" must be true or false`)
	case listed != nil && !isList || len(findings) > maxFailures:
		return verdict, fmt.Errorf(`"findings" must be a list of at most %d`, maxFailures)
	case !met && len(findings) == 0:
		return verdict, errors.New("a goal that is not met needs a finding")
	}
	for _, finding := range findings {
		summary, bare := finding.(string)
		if !bare {
			summary = text.Member[string](finding, "summary")
		}
		if py.Strip(summary) == "" {
			return verdict, errors.New(`each finding needs a "summary"`)
		}
		kind, ref := text.Member[string](finding, "kind"), text.Member[string](finding, "ref")
		verdict.Failures = append(verdict.Failures, Failure{tidy(summary), py.Lower(tidy(kind)), tidy(ref), Unconfirmed, ""})
	}
	return verdict, nil
}

func tidy(s string) string {
	return text.Truncate(strings.Join(py.Fields(text.WellFormed(s)), " "), maxFieldChars)
}
