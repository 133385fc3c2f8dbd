package report

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/diffrun/internal/printable"
)

// junitCounts are the attributes that both <testsuites> and <testsuite> may have.
type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	// Time is 0 below the root. Only the whole run is timed, and some readers show a missing time as NaN.
	Time float64 `xml:"time,attr"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    float64       `xml:"time,attr"`
	Outcome *junitOutcome // none for a pass
}

type junitOutcome struct {
	XMLName xml.Name
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnitSuite(name string) junitSuite { return junitSuite{junitCounts: junitCounts{Name: name}} }

// add adds a test. Its outcome is "failure", "error", "skipped", or "" for a pass.
func (s *junitSuite) add(name, outcome, message, text string) {
	c := junitCase{Class: s.Name, Name: clip(name)}
	counters := map[string]*int{"failure": &s.Failures, "error": &s.Errors, "skipped": &s.Skipped}
	if counter := counters[outcome]; counter != nil {
		*counter++
		c.Outcome = &junitOutcome{xml.Name{Local: outcome}, printable.Line(message), text}
	}
	s.Tests++
	s.Cases = append(s.Cases, c)
}

func (root *junitRoot) add(s junitSuite) {
	if s.Tests == 0 {
		return
	}
	root.Suites = append(root.Suites, s)
	root.Tests += s.Tests
	root.Failures += s.Failures
	root.Errors += s.Errors
}

// junit has a test for each finding, not for each case, and one for all the cases of a suite that agree.
func (r *Report) junit() ([]byte, error) {
	root := junitRoot{junitCounts: junitCounts{Name: "diffrun", Time: r.Seconds}}
	for _, su := range r.Suites {
		s := newJUnitSuite(printable.Line(su.Name))
		if su.Match+su.Accepted > 0 {
			s.add("cases that match or are accepted", "", "", "")
		}
		for i, f := range r.Findings {
			if f.Suite == su.Name {
				name := fmt.Sprintf("%s %s: %s (finding %d)", f.Channel, f.Place, f.Way, i+1)
				s.add(name, "failure", string(f.Verdict)+" in "+plural(f.Count, "case"), f.text())
			}
		}
		for _, why := range slices.Sorted(maps.Keys(su.NotRunWhy)) {
			s.add("not run: "+why, "skipped", plural(su.NotRunWhy[why], "case"), "")
		}
		root.add(s)
	}
	s := newJUnitSuite("diffrun")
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
	root.add(s)
	if len(root.Suites) > 0 { // The root has no place for text.
		root.Suites[0].Output = r.toolText(false) + printable.Lines(strings.Join(r.NotComparedLines(), "\n"))
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	return append([]byte(xml.Header), data...), err
}

// text is a finding as the terminal shows it, without colour.
func (f Finding) text() string {
	var out strings.Builder
	NewTerminal(&out).finding(f, false)
	return strings.TrimSpace(out.String())
}
