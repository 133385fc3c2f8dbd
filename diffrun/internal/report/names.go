package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"taidiff/diffrun/internal/side"
)

// State says how far one name of the reference is ported.
type State string

// The states.
const (
	Differs       State = "differs"
	Unbound       State = "unbound"
	AcceptedState State = "accepted"
	Matches       State = "matches"
	Unlisted      State = "unlisted"
)

// States lists the states. A name with several suites has the first state that one of them has.
var States = []State{Differs, Unbound, AcceptedState, Matches, Unlisted}

// maxSuggested is the number of names that are suggested as the next to port.
const maxSuggested = 10

// Name is a function, a class or a constant of the reference.
type Name struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	State State  `json:"state"`
	// Why says why a listed name is unbound.
	Why   string `json:"why,omitempty"`
	Reach *Reach `json:"reach,omitempty"`
	// Place is a file and a line.
	Place string `json:"place,omitempty"`
	// Comparable is set if a suite can call or read it.
	Comparable bool     `json:"comparable"`
	Suites     []string `json:"suites,omitempty"`
	// Uses lists the other names that its code reads.
	Uses []string `json:"uses,omitempty"`
}

// AddNames lists the reference's names. suites holds the names of the suites that call each binding.
func (b *Builder) AddNames(outline []side.Definition, suites map[string][]string) {
	for _, d := range outline {
		name := Name{Name: d.Name, Kind: d.Kind, Comparable: d.Comparable, Uses: d.Uses}
		if d.File != "" {
			name.Place = fmt.Sprintf("%s:%d", b.Project.ShownPath(d.File), d.Line)
		}
		for _, binding := range append(d.Bindings, d.Name) {
			name.Suites = append(name.Suites, suites[binding]...)
		}
		name.Suites = slices.Compact(slices.Sorted(slices.Values(name.Suites)))
		b.Names = append(b.Names, name)
	}
}

// concludeNames gives each name the state of its suites.
func (r *Report) concludeNames() {
	suites := map[string]Suite{}
	for _, s := range r.Suites {
		suites[s.Name] = s
	}
	for i := range r.Names {
		name := &r.Names[i]
		name.State = Unlisted
		for _, suite := range name.Suites {
			if state, why := suites[suite].state(); slices.Index(States, state) < slices.Index(States, name.State) {
				name.State, name.Why, name.Reach = state, why, suites[suite].Reach
			}
		}
	}
}

// state is Matches only if every case was compared, and the cases prove something.
func (s Suite) state() (_ State, why string) {
	switch doubt := s.doubt(); {
	case s.Mismatch+s.Unstable > 0:
		return Differs, ""
	case s.Cases == 0:
		return Unbound, "it has no case"
	case s.NotRun > 0:
		var first string
		for reason := range s.NotRunWhy {
			first = min(cmp.Or(first, reason), reason)
		}
		return Unbound, first
	case doubt != "":
		return Unbound, doubt
	case s.Accepted > 0:
		return AcceptedState, ""
	}
	return Matches, ""
}

// NamesSummary counts the names by their state, or returns "" if there are none.
func (r *Report) NamesSummary() string {
	var parts []string
	for _, state := range States {
		if n := len(r.NamesIn(state)); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf("%s of the reference: %s", plural(len(r.Names), "name"), strings.Join(parts, ", "))
}

// NamesIn returns the names that have a state, in the order of the source.
func (r *Report) NamesIn(state State) []Name {
	return slices.DeleteFunc(slices.Clone(r.Names), func(name Name) bool { return name.State != state })
}

// NamesByState returns all the names, in the order of States.
func (r *Report) NamesByState() []Name {
	var all []Name
	for _, state := range States {
		all = append(all, r.NamesIn(state)...)
	}
	return all
}

// Next returns the functions and classes to port next: those whose callees all match or are accepted.
// The names that most others wait for come first.
func (r *Report) Next() []Name {
	isOpen := map[string]bool{}
	for _, name := range r.Names {
		isOpen[name.Name] = name.Comparable && name.Kind != "constant" && name.State != Matches && name.State != AcceptedState
	}
	waiting := map[string]int{}
	var ready []Name
	for _, name := range r.Names {
		if !isOpen[name.Name] {
			continue
		}
		isReady := name.State != Differs
		for _, used := range name.Uses {
			waiting[used]++
			isReady = isReady && !isOpen[used]
		}
		if isReady {
			ready = append(ready, name)
		}
	}
	slices.SortStableFunc(ready, func(a, b Name) int { return waiting[b.Name] - waiting[a.Name] })
	return ready[:min(len(ready), maxSuggested)]
}

// Reached returns a name's reach for a person, or "" if it has none.
func (n Name) Reached() string {
	if n.Reach == nil {
		return ""
	}
	return fmt.Sprintf("%d of %s", n.Reach.Reached, plural(n.Reach.Lines, "line"))
}
