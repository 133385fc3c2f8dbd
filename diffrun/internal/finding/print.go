// Package finding groups mismatches into findings, and holds the rules that accept known ones.
package finding

import (
	"encoding/json"
	"slices"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// Print is the fingerprint of a difference: where it is, its way, and what the input needs to show it.
type Print struct {
	Channel string `toml:"channel" json:"channel"`
	Place   string `toml:"place" json:"place"`
	Way     string `toml:"way" json:"way"`
	// RefOnly and PortOnly are the classes of character that only one side may have.
	RefOnly  []string `toml:"ref_only,omitempty" json:"ref_only,omitempty"`
	PortOnly []string `toml:"port_only,omitempty" json:"port_only,omitempty"`
	// Detail is set if it was the same in every case.
	Detail string   `toml:"detail,omitempty" json:"detail,omitempty"`
	Needs  []string `toml:"needs,omitempty" json:"needs,omitempty"`
}

// PrintOf returns the narrowest print that covers a difference in a case.
func PrintOf(d compare.Diff, t Traits) Print {
	return Print{d.Channel, d.Place, d.Way, d.RefOnly.Names(), d.PortOnly.Names(), d.Detail, t.Needs()}
}

// Covers reports whether a difference, in a case with these traits, is the one that p describes.
func (p Print) Covers(d compare.Diff, t Traits) bool {
	return (p.Detail == "" || p.Detail == d.Detail) && p.explains(d, t)
}

// explains is Covers whatever the Detail.
func (p Print) explains(d compare.Diff, t Traits) bool {
	return p.kindOf(d) && d.RefOnly.Within(classes(p.RefOnly)) && d.PortOnly.Within(classes(p.PortOnly)) && t.HasAll(p.Needs)
}

func (p Print) placeOf(d compare.Diff) bool { return p.Channel == d.Channel && p.Place == d.Place }
func (p Print) kindOf(d compare.Diff) bool  { return p.placeOf(d) && p.Way == d.Way }

// widened returns the narrowest print that covers what p does, and this difference of the same kind.
func (p Print) widened(d compare.Diff, t Traits) Print {
	p.RefOnly, p.PortOnly = (classes(p.RefOnly) | d.RefOnly).Names(), (classes(p.PortOnly) | d.PortOnly).Names()
	if p.Detail != d.Detail {
		p.Detail = ""
	}
	p.Needs = slices.DeleteFunc(slices.Clone(p.Needs), func(need string) bool { return !t.Has(need) })
	return p
}

// likeness is the share of their features that two prints of one kind have in common.
func (p Print) likeness(other Print) float64 {
	shared, all := 0, 0
	for _, pair := range [][2][]string{{p.RefOnly, other.RefOnly}, {p.PortOnly, other.PortOnly}, {p.Needs, other.Needs}} {
		all += len(pair[0]) + len(pair[1])
		for _, feature := range pair[0] {
			if slices.Contains(pair[1], feature) {
				shared += 2
			}
		}
	}
	return float64(shared+1) / float64(all+1)
}

func classes(names []string) compare.Classes {
	var c compare.Classes
	for _, name := range names {
		c |= compare.ClassNamed(name)
	}
	return c
}

// Encode returns prints as a saved case holds them.
func Encode(prints []Print) wire.Array {
	data, _ := json.Marshal(prints) // Strings always marshal.
	v, _ := wire.Parse(data)
	out, _ := v.(wire.Array)
	return out
}

// Decode undoes Encode. What is damaged is left out, as a saved case is whole without it.
func Decode(saved wire.Array) []Print {
	var prints []Print
	for _, item := range saved {
		var p Print
		if json.Unmarshal(wire.Encode(item), &p) == nil && p.Channel != "" {
			prints = append(prints, p)
		}
	}
	return prints
}
