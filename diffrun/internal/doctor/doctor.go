// Package doctor holds what a run could compare and what it could not, and prints that as a work list.
package doctor

import (
	"fmt"
	"slices"

	"taidiff/diffrun/internal/report"
)

// The minor versions of Python 3 that the runner is tested with.
const oldestPython, newestPython = 11, 15

// Kind is how far a side can serve a suite.
type Kind int

// The kinds, from good to bad.
const (
	Bound   Kind = iota
	Unknown      // only calling the reference would tell
	Failing
	Misfit
	Missing
)

func (k Kind) String() string {
	return [...]string{"bound", "not known until a run", "failing", "another signature", "missing"}[k]
}

// State is what one side makes of one suite.
type State struct {
	Kind Kind
	Why  string
}

// Pair is one suite on the reference and on the port.
type Pair struct {
	Name  string
	Sides [2]State
}

func (p Pair) worst() Kind { return max(p.Sides[0].Kind, p.Sides[1].Kind) }

// Checkup is all that was found out about a project.
type Checkup struct {
	Project   string
	Reference report.Reference
	Notes     []string
	Functions []Pair
	Agents    *Agents // nil if the project holds no conversations
}

// Agents is how the two sides fared in a conversation of one turn.
type Agents struct {
	Pair
	Tools *Tools // nil if the reference could not hold it
	Needs []Need
}

// Tools sets the reference's schemas beside the project's [[tool]] entries.
type Tools struct {
	Schemas  []string
	Listed   int
	Absent   []string // listed, with no schema
	Misfits  []error
	Unlisted string // entries to paste
}

// Need is a program that some scripts, tools or scenes run.
type Need struct {
	Program string
	Users   int
	Found   bool
}

// Gaps counts what a run would have to leave out, or could not get through.
func (c *Checkup) Gaps() int {
	pairs, gaps := c.Functions, 0
	if a := c.Agents; a != nil {
		pairs = append(slices.Clone(pairs), a.Pair)
		for _, need := range a.Needs {
			if !need.Found {
				gaps++
			}
		}
		if a.Tools != nil {
			gaps += len(a.Tools.Absent) + len(a.Tools.Misfits)
		}
	}
	for _, p := range pairs {
		if p.worst() > Unknown {
			gaps++
		}
	}
	return gaps
}

// pythonNotice is empty for a supported version, and if the reference is no Python module.
func pythonNotice(version string) string {
	var minor int
	if _, err := fmt.Sscanf(version, "3.%d", &minor); err != nil || minor >= oldestPython && minor <= newestPython {
		return ""
	}
	return fmt.Sprintf("Python %s is not supported: diffrun is tested with 3.%d to 3.%d; name one of them with --python",
		version, oldestPython, newestPython)
}
