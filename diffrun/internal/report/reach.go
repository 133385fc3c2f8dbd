package report

import (
	"fmt"
	"slices"

	"taidiff/diffrun/internal/search"
)

// Reach is how much of a reference function, and of what it calls in the user's files, a suite's inputs came to.
// It counts the lines on which a statement begins.
type Reach struct {
	Lines   int `json:"lines"`
	Reached int `json:"reached"`
	// FirstUnreached is a file and a line, as near to the function itself as there is one.
	FirstUnreached string `json:"first_unreached,omitempty"`
}

// AddSearch adds to a suite what its search reached, and notes why the search ended early if it did.
func (b *Builder) AddSearch(suite string, reach *search.Reach, stopped string) {
	i := slices.IndexFunc(b.Suites, func(s Suite) bool { return s.Name == suite })
	if i < 0 || b.Suites[i].NotRun == b.Suites[i].Cases { // What was not compared was not reached.
		return
	}
	if stopped != "" {
		b.Notes = append(b.Notes, fmt.Sprintf("%s: the search stopped, and its other cases are plain draws: %s", suite, stopped))
	}
	if reach == nil {
		return
	}
	b.Suites[i].Reach = &Reach{Lines: reach.Lines, Reached: reach.Reached}
	if line := reach.FirstUnreached; line.Path != "" {
		b.Suites[i].Reach.FirstUnreached = fmt.Sprintf("%s:%d", b.Project.ShownPath(line.Path), line.Number)
	}
}

// reachLines returns a line for each suite that did not reach most of its function, and then one for the whole run.
func (r *Report) reachLines() []string {
	var lines []string
	var total Reach
	suites := 0
	for _, s := range r.Suites {
		if s.Reach == nil {
			continue
		}
		suites++
		total.Lines += s.Reach.Lines
		total.Reached += s.Reach.Reached
		if 2*s.Reach.Reached <= s.Reach.Lines {
			lines = append(lines, fmt.Sprintf("barely reached: %s, %d of %s; no input came to %s",
				s.Name, s.Reach.Reached, plural(s.Reach.Lines, "line"), s.Reach.FirstUnreached))
		}
	}
	if suites > 0 {
		lines = append(lines, fmt.Sprintf("reach: %d of %s in %s",
			total.Reached, plural(total.Lines, "line"), plural(suites, "suite")))
	}
	return lines
}
