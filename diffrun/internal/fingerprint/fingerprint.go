// Package fingerprint describes a difference in a form that other cases can share.
// Findings are grouped by fingerprints, and accept rules and saved cases store them.
package fingerprint

import (
	"encoding/json"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// Fingerprint says where a difference is, in what way the sides differ, and what an input needs to show it.
type Fingerprint struct {
	Channel cases.Channel `toml:"channel" json:"channel"`
	Place   string        `toml:"place" json:"place"`
	Way     string        `toml:"way" json:"way"`
	// RefOnly and PortOnly are the classes of character that only one side may have.
	RefOnly  []string `toml:"ref_only,omitempty" json:"ref_only,omitempty"`
	PortOnly []string `toml:"port_only,omitempty" json:"port_only,omitempty"`
	// Detail is set if it was the same in every case.
	Detail string   `toml:"detail,omitempty" json:"detail,omitempty"`
	Needs  []string `toml:"needs,omitempty" json:"needs,omitempty"`
}

// Of returns the narrowest fingerprint that covers a difference in a case with these traits.
func Of(d compare.Diff, t Traits) Fingerprint {
	return Fingerprint{d.Channel, d.Place, d.Way.String(), d.RefOnly.Names(), d.PortOnly.Names(), d.Detail, t.Needs()}
}

// Covers reports whether a difference, in a case with these traits, is the one that f describes.
func (f Fingerprint) Covers(d compare.Diff, t Traits) bool {
	return (f.Detail == "" || f.Detail == d.Detail) && f.Explains(d, t)
}

// Explains is like Covers, but ignores the Detail.
func (f Fingerprint) Explains(d compare.Diff, t Traits) bool {
	return f.Alike(d) &&
		d.RefOnly.Within(compare.ClassesNamed(f.RefOnly)) &&
		d.PortOnly.Within(compare.ClassesNamed(f.PortOnly)) &&
		t.HasAll(f.Needs)
}

// SamePlace reports whether a difference has the fingerprint's channel and place.
func (f Fingerprint) SamePlace(d compare.Diff) bool {
	return f.Channel == d.Channel && f.Place == d.Place
}

// Alike reports whether a difference has the fingerprint's channel, place and way.
func (f Fingerprint) Alike(d compare.Diff) bool { return f.SamePlace(d) && f.Way == d.Way.String() }

// Widened returns the narrowest fingerprint that covers all that f does, and a difference that is like it.
func (f Fingerprint) Widened(d compare.Diff, t Traits) Fingerprint {
	f.RefOnly = (compare.ClassesNamed(f.RefOnly) | d.RefOnly).Names()
	f.PortOnly = (compare.ClassesNamed(f.PortOnly) | d.PortOnly).Names()
	if f.Detail != d.Detail {
		f.Detail = ""
	}
	f.Needs = slices.DeleteFunc(slices.Clone(f.Needs), func(need string) bool { return !t.Has(need) })
	return f
}

// Likeness returns the share of their classes and needs that two fingerprints have in common.
func (f Fingerprint) Likeness(other Fingerprint) float64 {
	shared, all := 0, 0
	for _, pair := range [][2][]string{{f.RefOnly, other.RefOnly}, {f.PortOnly, other.PortOnly}, {f.Needs, other.Needs}} {
		all += len(pair[0]) + len(pair[1])
		for _, feature := range pair[0] {
			if slices.Contains(pair[1], feature) {
				shared += 2
			}
		}
	}
	return float64(shared+1) / float64(all+1)
}

// Encode returns fingerprints as a saved case holds them.
func Encode(all []Fingerprint) wire.Array {
	data, _ := json.Marshal(all) // Strings always marshal.
	v, _ := wire.Parse(data)
	out, _ := v.(wire.Array)
	return out
}

// Decode undoes Encode. It leaves out a damaged fingerprint, because a saved case can be run without it.
func Decode(saved wire.Array) []Fingerprint {
	var all []Fingerprint
	for _, item := range saved {
		var f Fingerprint
		if json.Unmarshal(wire.Encode(item), &f) == nil && f.Channel != "" {
			all = append(all, f)
		}
	}
	return all
}
