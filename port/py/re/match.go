package re

import (
	"fmt"
	"slices"

	"taidiff/port/py"
)

// Match is a match of a pattern. Its methods take a group's number, 0 for the whole match, and panic if the pattern
// has no such group.
type Match struct {
	pattern   *Pattern
	text      string
	offsets   []int // in bytes, two for each group, -1 if it took no part
	start     int   // of the whole match, in code points
	lastIndex int
}

// Group is m.group(n), with "" for a group that took no part. [Match.Start] tells that from an empty one.
func (m *Match) Group(n int) string {
	if m.offsets[2*n] < 0 {
		return ""
	}
	return m.text[m.offsets[2*n]:m.offsets[2*n+1]]
}

// Named is m.group(name), on the terms of [Match.Group].
func (m *Match) Named(name string) string { return m.Group(m.Index(name)) }

// Index is the number of the group with that name.
func (m *Match) Index(name string) int {
	n := slices.Index(m.pattern.names, name)
	if n <= 0 {
		panic(fmt.Sprintf("re: the pattern has no group named %q", name))
	}
	return n
}

// Groups is m.groups(): a string for each group, or nil if it took no part.
func (m *Match) Groups() []any {
	groups := make([]any, m.pattern.groups)
	for i := range groups {
		groups[i] = m.value(i + 1)
	}
	return groups
}

// GroupDict is m.groupdict().
func (m *Match) GroupDict() *py.Dict {
	dict := py.NewDict()
	for n, name := range m.pattern.names {
		if name != "" {
			dict.Set(name, m.value(n))
		}
	}
	return dict
}

// Start is m.start(n), in code points. It is -1 for a group that took no part.
func (m *Match) Start(n int) int { return m.position(m.offsets[2*n]) }

// End is m.end(n), on the terms of [Match.Start].
func (m *Match) End(n int) int { return m.position(m.offsets[2*n+1]) }

// LastIndex is m.lastindex, the group that closed last, or 0 for None.
func (m *Match) LastIndex() int { return m.lastIndex }

// LastGroup is m.lastgroup, the name of that group, or "" for None.
func (m *Match) LastGroup() string { return m.pattern.names[m.lastIndex] }

func (m *Match) value(n int) any {
	if m.offsets[2*n] < 0 {
		return nil
	}
	return m.Group(n)
}

func (m *Match) position(offset int) int {
	switch {
	case offset < 0:
		return -1
	case offset < m.offsets[0]:
		return m.start - py.Len(m.text[offset:m.offsets[0]])
	}
	return m.start + py.Len(m.text[m.offsets[0]:offset])
}
