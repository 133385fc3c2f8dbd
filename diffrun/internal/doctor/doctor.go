// Package doctor finds out what a run could compare and what it could not, and prints that as a work list.
package doctor

import (
	"fmt"
	"slices"

	"taidiff/diffrun/internal/compare"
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

// Row is the state of one suite on the reference and on the port.
type Row struct {
	Name   string
	States compare.Both[State]
}

func (r Row) worst() Kind { return max(r.States.Ref.Kind, r.States.Port.Kind) }

// Checkup is all that was found out about a project.
type Checkup struct {
	Project   string
	Reference report.Reference
	Notes     []string
	Functions []Row
	Agents    *Agents // nil if the project holds no conversations
}

// Agents is how the two sides fared in a conversation of one turn.
type Agents struct {
	Row
	Tools    *Tools // nil if the reference could not hold it
	Programs []Program
}

// Program is a program that some scripts, tools or scenes run.
type Program struct {
	Name  string
	Users int
	Found bool
}

// Gaps counts what a run would have to leave out, or could not get through.
func (c *Checkup) Gaps() int {
	rows := c.Functions
	gaps := 0
	if a := c.Agents; a != nil {
		rows = append(slices.Clone(rows), a.Row)
		for _, program := range a.Programs {
			if !program.Found {
				gaps++
			}
		}
		if a.Tools != nil {
			gaps += a.Tools.gaps()
		}
	}
	for _, row := range rows {
		if row.worst() > Unknown {
			gaps++
		}
	}
	return gaps
}

// pythonNotice is empty for a supported version, and if the reference is no Python module.
func pythonNotice(version string) string {
	var minor int
	_, err := fmt.Sscanf(version, "3.%d", &minor)
	if err != nil || minor >= oldestPython && minor <= newestPython {
		return ""
	}
	return fmt.Sprintf("Python %s is not supported: diffrun is tested with 3.%d to 3.%d; name one of them with --python",
		version, oldestPython, newestPython)
}
