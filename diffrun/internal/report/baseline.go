package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
)

// Baseline is what a run learnt of the port at an earlier revision.
type Baseline struct {
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Known is the number of cases with a difference that the baseline had too.
	Known  int      `json:"known"`
	Mended []Mended `json:"mended"`
}

// Mended is a difference that the baseline had, and the port has not.
type Mended struct {
	Suite   string        `json:"suite"`
	Channel cases.Channel `json:"channel"`
	Place   string        `json:"place"`
	Way     string        `json:"way"`
	Count   int           `json:"count"`
}

// add counts more cases. The keys of mended have no Count.
func (b *Baseline) add(known int, mended map[Mended]int) {
	b.Known += known
	for _, m := range slices.SortedFunc(maps.Keys(mended), func(a, b Mended) int { return cmp.Compare(a.what(), b.what()) }) {
		entry(&b.Mended, m, func(other Mended) bool { return other.what() == m.what() }).Count += mended[m]
	}
}

func (b *Baseline) absorb(part *Baseline) {
	mended := map[Mended]int{}
	for _, m := range part.Mended {
		count := m.Count
		m.Count = 0
		mended[m] = count
	}
	b.add(part.Known, mended)
}

func (m Mended) what() string {
	return fmt.Sprintf("%s, %s: %s", m.Suite, strings.TrimSpace(string(m.Channel)+" "+m.Place), m.Way)
}

// Lines says what the baseline excused, and what was mended since. A nil baseline has nothing to say.
func (b *Baseline) Lines() []string {
	if b == nil {
		return nil
	}
	const known = "baseline: %s (%.12s) had the same difference in %s"
	lines := []string{fmt.Sprintf(known, b.Revision, b.Commit, plural(b.Known, "case"))}
	for _, m := range b.Mended {
		lines = append(lines, fmt.Sprintf("mended: %s, in %s", m.what(), plural(m.Count, "case")))
	}
	return lines
}
