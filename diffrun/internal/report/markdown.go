package report

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"taidiff/diffrun/internal/printable"
)

// These keep the summary well within what CI systems show.
const (
	maxSummarised      = 30
	maxNamesSummarised = 2000
)

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!@$]")

// inline returns text that Markdown shows as it is. Entities, unlike backslashes, work in every dialect.
func inline(text string) string {
	return markdownSyntax.ReplaceAllStringFunc(printable.Line(text), func(s string) string { return fmt.Sprintf("&#%d;", s[0]) })
}

// fenced returns a code block that nothing in the text can close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "text\n" + text + "\n" + fence
}

func (r *Report) markdown() ([]byte, error) {
	var out bytes.Buffer
	say := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	say("## diffrun: %s\n\n%s.\n\nReference: %s.\n", inline(r.Outcome()), r.Summary(), inline(r.Reference.String()))
	if r.Coverage != nil {
		say("Coverage: %s.\n", inline(r.Coverage.String()))
	}
	for _, problem := range r.Problems {
		say("%s\n", fenced(printable.Lines(problem)))
	}
	for _, f := range r.Findings[:min(len(r.Findings), maxSummarised)] {
		say("%s\n", fenced(f.text()))
	}
	if more := len(r.Findings) - maxSummarised; more > 0 {
		say("report.html has %d more.\n", more)
	}
	for _, rule := range r.Rules {
		state := fmt.Sprintf("Accepted (%s) in %s", inline(rule.Kind), plural(rule.Hits, "case"))
		if rule.Stale {
			state = "**Stale rule**"
		}
		say("- %s: %s. %s", state, inline(rule.String()), inline(rule.Reason))
	}
	for _, line := range r.Baseline.Lines() {
		say("- %s", inline(line))
	}
	for _, m := range r.Masks {
		say("- Masked %s: %s %s. %s", plural(m.Hits, "time"), inline(string(m.Channel)), inline(m.Where), inline(m.Reason))
	}
	for _, line := range append(r.reachLines(), r.NotComparedLines()...) {
		say("- %s", inline(line))
	}
	for _, note := range r.Notes {
		say("- Note: %s", inline(note))
	}
	say("\n<details><summary>%s</summary>\n", plural(len(r.Suites), "suite"))
	say("| Suite | Cases | Match | Mismatch | Accepted | Unstable | Not run |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, s := range r.Suites {
		say("| %s | %d | %d | %d | %d | %d | %d |",
			inline(s.Name), s.Cases, s.Match, s.Mismatch, s.Accepted, s.Unstable, s.NotRun)
	}
	say("\n</details>")
	if len(r.Tools) > 0 {
		say("\n<details><summary>%s</summary>\n", plural(len(r.Tools), "tool"))
		say("| Tool | Offered by | Calls | Results that match |\n|---|---|--:|--:|")
		for _, t := range r.Tools {
			say("| %s | %s | %d | %d |", inline(t.Name), t.OfferedBy(), t.Calls, t.Match)
		}
		say("\n</details>")
	}
	if len(r.Names) > 0 {
		say("\n<details><summary>%s</summary>\n", r.NamesSummary())
		say("| Name | State | Reached |\n|---|---|--:|")
		for _, name := range r.NamesByState()[:min(len(r.Names), maxNamesSummarised)] {
			say("| %s | %s | %s |", inline(name.Name), name.State, name.Reached())
		}
		if more := len(r.Names) - maxNamesSummarised; more > 0 {
			say("\nreport.html has %d more.", more)
		}
		say("\n</details>")
	}
	return out.Bytes(), nil
}
