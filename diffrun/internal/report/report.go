// Package report holds the outcome of a run, and writes it for programs and for people.
package report

import (
	"fmt"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/fingerprint"
)

// Format is the version of report.json.
const Format = 1

// The exit codes of diffrun.
const (
	ExitSame    = 0
	ExitDiffers = 1
	ExitTrouble = 2
)

// Verdict is the outcome of one case. The digest and report.json hold these words.
type Verdict string

// The verdicts.
const (
	Match    Verdict = "match"
	Mismatch Verdict = "mismatch"
	Accepted Verdict = "accepted"
	Unstable Verdict = "unstable"
	NotRun   Verdict = "not_run"
)

// Report is report.json. docs/reports.md describes each field.
type Report struct {
	Format   int     `json:"format"`
	Seed     uint64  `json:"seed"`
	LastSeed uint64  `json:"last_seed,omitempty"`
	Seconds  float64 `json:"seconds"`
	Digest   Digest  `json:"digest"`
	// Partial marks a run that stopped before its end, and Stopped says why.
	Partial bool   `json:"partial"`
	Stopped string `json:"stopped,omitempty"`
	// Selected marks a run of chosen suites or cases.
	Selected  bool      `json:"selected"`
	Shard     Shard     `json:"shard"`
	Reference Reference `json:"reference"`
	Port      Port      `json:"port"`
	Totals    Counts    `json:"totals"`
	Suites    []Suite   `json:"suites"`
	Findings  []Finding `json:"findings"`
	Coverage  *Coverage `json:"coverage,omitempty"`
	Masks     []Mask    `json:"masks"`
	Rules     []Rule    `json:"rules"`
	Baseline  *Baseline `json:"baseline,omitempty"`
	Tools     []Tool    `json:"tools,omitempty"`
	// Names is absent unless the whole project was run, on a reference that is a module.
	Names []Name `json:"names,omitempty"`
	// NotCompared names what is left out of "calls" and of "conversations".
	NotCompared map[string][]string `json:"not_compared,omitempty"`
	// Problems are the reasons why the run cannot vouch for the port, even with no mismatch.
	Problems []string `json:"problems"`
	Notes    []string `json:"notes"`
}

// Shard says which part of a run a report is about. Run and Inputs are the same in all its parts.
type Shard struct {
	Index int    `json:"index"`
	Count int    `json:"count"`
	Run   string `json:"run"`
	// Inputs holds a hash of each further thing that the run was given, by the words that name it in an error.
	Inputs map[string]string `json:"inputs,omitempty"`
}

// Reference identifies the reference.
type Reference struct {
	Path    string `json:"path"`
	SHA256  string `json:"sha256"`
	Python  string `json:"python"`
	SQLite  string `json:"sqlite,omitempty"`
	Standin bool   `json:"standin"`
	// Foreign marks a user's file in the place of a stand-in.
	Foreign bool `json:"foreign,omitempty"`
	// Copied lists the data that the port loaded from this reference, and so did not have to get right.
	Copied []string `json:"copied,omitempty"`
}

// Port identifies the port.
type Port struct {
	// SHA256 covers the files on its command line. Only shards record it.
	SHA256 string `json:"sha256,omitempty"`
	SQLite string `json:"sqlite,omitempty"`
}

// Counts is the number of cases by verdict.
type Counts struct {
	Cases    int `json:"cases"`
	Match    int `json:"match"`
	Mismatch int `json:"mismatch"`
	Accepted int `json:"accepted"`
	Unstable int `json:"unstable"`
	NotRun   int `json:"not_run"`
	Distinct int `json:"distinct"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Cases += other.Cases
	c.Match += other.Match
	c.Mismatch += other.Mismatch
	c.Accepted += other.Accepted
	c.Unstable += other.Unstable
	c.NotRun += other.NotRun
	c.Distinct += other.Distinct
}

// Suite is one suite's outcome.
type Suite struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Counts
	Proof
	// Generated counts the generated cases that were compared, and Returned those in which the reference returned.
	// Returns is also set if there were few, and it returned on a further one.
	Returned  int            `json:"returned"`
	Generated int            `json:"generated"`
	Returns   bool           `json:"returns"`
	Copied    bool           `json:"copied,omitempty"`
	NotRunWhy map[string]int `json:"not_run_why,omitempty"`
	// Library marks a suite whose reference is in Python's library.
	Library bool `json:"library,omitempty"`
	// Reach is absent if the reference was not traced.
	Reach *Reach `json:"reach,omitempty"`
}

// Finding is one difference.
type Finding struct {
	ID      string        `json:"id"`
	Suite   string        `json:"suite"`
	Channel cases.Channel `json:"channel"`
	Path    string        `json:"where"`
	Count   int           `json:"count"`
	Case    string        `json:"case"`
	Verdict Verdict       `json:"verdict"`
	Place   string        `json:"place"`
	Way     string        `json:"way"`
	// ExactPath is the gjson path, if Path has a tool's name in place of an index.
	ExactPath string `json:"path,omitempty"`
	// After names what the model did to bring the difference about, and Changes is a hash of the text that differs.
	After   string `json:"after,omitempty"`
	Changes string `json:"changes,omitempty"`
	// Echoes names the other channels on which the cause shows.
	Echoes []string `json:"echoes,omitempty"`
	// Forms cover all the finding's cases. `accept` makes its rule from them.
	Forms []fingerprint.Fingerprint `json:"forms,omitempty"`
	// Side is the one that differs from itself, in an unstable finding.
	Side   string `json:"side,omitempty"`
	Origin string `json:"origin"`
	Input  string `json:"input"`
	Evidence
	Timeline []Step `json:"timeline,omitempty"`
	Stderr   string `json:"stderr,omitempty"`
	Mask     string `json:"mask,omitempty"`
	// Hint names the function of port/py that mends a known trap.
	Hint string `json:"hint,omitempty"`
	Note string `json:"note,omitempty"`
	// Command replays the case, and Replay is it as a line for a shell.
	Command []string `json:"command,omitempty"`
	Replay  string   `json:"replay,omitempty"`
}

// Mask is a mask of the project file, with the number of differences that it hid.
type Mask struct {
	Suite   string        `json:"suite,omitempty"`
	Channel cases.Channel `json:"channel"`
	Where   string        `json:"where"`
	Way     string        `json:"way,omitempty"`
	Pattern string        `json:"pattern,omitempty"`
	Reason  string        `json:"reason"`
	Hits    int           `json:"hits"`
}

// Rule is an accepted difference, with the number of cases that showed it.
type Rule struct {
	Suite   string        `json:"suite"`
	Channel cases.Channel `json:"channel"`
	Place   string        `json:"place"`
	Way     string        `json:"way"`
	Kind    string        `json:"kind"`
	Reason  string        `json:"reason"`
	Hits    int           `json:"hits"`
	Stale   bool          `json:"stale"`
	File    string        `json:"file"`
}

func (r Rule) String() string {
	return fmt.Sprintf("%s, %s: %s", r.Suite, strings.TrimSpace(string(r.Channel)+" "+r.Place), r.Way)
}

// The problems that a shard finds in its own totals. A merge drops them, and looks at the sum in their place.
// It knows them by these texts, which are therefore part of the format.
const (
	nothingCompared = "nothing was compared; `diffrun doctor` shows what is bound"
	strictPrefix    = "--strict: "
)

// Conclude adds up the suites, and notes what makes a run worthless as a whole. A shard is no whole run.
func (r *Report) Conclude(strict, whole bool) {
	r.concludeNames()
	r.Totals = Counts{}
	for _, s := range r.Suites {
		r.Totals.Add(s.Counts)
		switch {
		case !whole || r.Partial:
		case s.doubt() != "":
			r.addProblem("%s: %s", s.Name, s.doubt())
		case s.methodDoubt() != "": // One method among others may raise on purpose.
			r.Notes = append(r.Notes, s.Name+": "+s.methodDoubt())
		}
	}
	if r.Totals.Cases == r.Totals.NotRun && !r.Partial && (whole || r.Totals.Cases > 0) {
		r.Problems = append(r.Problems, nothingCompared)
	}
	if r.Reference.Foreign && whole && !r.Partial {
		r.noteOwnShare()
	}
	if c := r.Coverage; c != nil && whole && c.Percent() < c.Min {
		r.addProblem("--min-cover: %.2f%% of the reference's lines were reached, want %g%%", c.Percent(), c.Min)
	}
	if strict && r.Totals.NotRun > 0 {
		r.addProblem("%s%d cases were not run", strictPrefix, r.Totals.NotRun)
	}
}

func (r *Report) addProblem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

// Stop marks the run as one that ended early.
func (r *Report) Stop(why string) {
	r.Partial = true
	r.Stopped = why
}

// noteOwnShare says how many suites compared the user's file.
// The suites of Python's library match whatever that file holds, so they alone must not make a run pass.
func (r *Report) noteOwnShare() {
	own := 0
	for _, s := range r.Suites {
		if !s.Library && s.NotRun < s.Cases {
			own++
		}
	}
	if own == 0 && !r.Selected {
		r.addProblem("nothing of %s was compared, only Python's library; `diffrun doctor` shows why", r.Reference.Path)
		return
	}
	r.Notes = append(r.Notes, fmt.Sprintf("%d of the %d suites compared something of this file", own, len(r.Suites)))
}

// StaleRules is the number of rules whose witness no longer differs.
func (r *Report) StaleRules() int {
	n := 0
	for _, rule := range r.Rules {
		if rule.Stale {
			n++
		}
	}
	return n
}

// Exit is the run's exit code.
func (r *Report) Exit() int {
	switch {
	case r.Totals.Mismatch+r.Totals.Unstable+r.StaleRules() > 0:
		return ExitDiffers
	case r.Partial || len(r.Problems) > 0:
		return ExitTrouble
	}
	return ExitSame
}

// New returns an empty report, whose lists are written as [] and not as null.
func New(seed uint64) *Report {
	return &Report{
		Format: Format, Seed: seed,
		Suites: []Suite{}, Findings: []Finding{}, Masks: []Mask{}, Rules: []Rule{},
		Problems: []string{}, Notes: []string{},
	}
}
