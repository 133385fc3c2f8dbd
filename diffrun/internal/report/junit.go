package report

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/diffrun/internal/printable"
)

type junitSuite struct {
	XMLName  xml.Name
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Time     float64      `xml:"time,attr,omitempty"`
	Suites   []junitSuite `xml:"testsuite"`
	Cases    []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Outcome *junitOutcome // none for a pass
}

type junitOutcome struct {
	XMLName xml.Name
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (s *junitSuite) add(name, outcome, message, text string) {
	c := junitCase{Class: s.Name, Name: clip(name)}
	if counter := map[string]*int{"failure": &s.Failures, "error": &s.Errors, "skipped": &s.Skipped}[outcome]; counter != nil {
		*counter++
		c.Outcome = &junitOutcome{xml.Name{Local: outcome}, printable.Line(message), text}
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, c)
}

// junit has a test for each finding, not for each case, and one for all the cases of a suite that agree.
func (r *Report) junit() ([]byte, error) {
	root := junitSuite{XMLName: xml.Name{Local: "testsuites"}, Name: "diffrun", Time: r.Seconds}
	finish := func(s junitSuite) {
		if s.Tests > 0 {
			root.Suites = append(root.Suites, s)
			root.Tests, root.Failures, root.Errors, root.Skipped = root.Tests+s.Tests, root.Failures+s.Failures, root.Errors+s.Errors, root.Skipped+s.Skipped
		}
	}
	for _, su := range r.Suites {
		s := junitSuite{Name: printable.Line(su.Name)}
		if su.Match+su.Accepted > 0 {
			s.add("cases that match or are accepted", "", "", "")
		}
		for i, f := range r.Findings {
			if f.Suite == su.Name {
				s.add(fmt.Sprintf("%s %s: %s (finding %d)", f.Channel, f.Place, f.Way, i+1), "failure", string(f.Verdict)+" in "+plural(f.Count, "case"), f.text())
			}
		}
		for _, why := range slices.Sorted(maps.Keys(su.NotRunWhy)) {
			s.add("not run: "+why, "skipped", plural(su.NotRunWhy[why], "case"), "")
		}
		finish(s)
	}
	s := junitSuite{Name: "diffrun"}
	for _, rule := range r.Rules {
		if rule.Stale {
			s.add("stale rule: "+rule.String(), "failure", "delete it from "+rule.File, "")
		}
	}
	for _, problem := range r.Problems {
		line, _, _ := strings.Cut(problem, "\n")
		s.add(line, "error", line, printable.Lines(problem))
	}
	if r.Partial {
		s.add("the run is partial", "error", r.Stopped, "")
	}
	finish(s)
	data, err := xml.MarshalIndent(root, "", "  ")
	return append([]byte(xml.Header), data...), err
}

// text is a finding as the terminal shows it, without colour.
func (f Finding) text() string {
	var out strings.Builder
	NewTerminal(&out).finding(f, false)
	return strings.TrimSpace(out.String())
}
