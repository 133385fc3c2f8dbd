// Package fingerprint describes a difference in a form that other cases can share.
// A finding has one for each form that its cause took, and accept rules and saved cases store them.
package fingerprint

import (
	"encoding/json"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

// AnyWay is the Way that covers all ways. With the name of a family after it, as in "any text", it covers those.
const AnyWay = "any"

// Fingerprint says where a difference is, in what way the sides differ, and what an input needs to show it.
// Of Detail, Changes, Trigger and Outcome, one that is empty covers any.
type Fingerprint struct {
	Channel cases.Channel `toml:"channel" json:"channel"`
	Place   string        `toml:"place" json:"place"`
	// Below is set if the places below Place are covered too.
	Below bool   `toml:"below,omitempty" json:"below,omitempty"`
	Way   string `toml:"way" json:"way"`
	// RefOnly and PortOnly are the classes of character that only one side may have.
	RefOnly  []string `toml:"ref_only,omitempty" json:"ref_only,omitempty"`
	PortOnly []string `toml:"port_only,omitempty" json:"port_only,omitempty"`
	Detail   string   `toml:"detail,omitempty" json:"detail,omitempty"`
	Changes  string   `toml:"changes,omitempty" json:"changes,omitempty"`
	Trigger  string   `toml:"after,omitempty" json:"after,omitempty"`
	Outcome  string   `toml:"outcome,omitempty" json:"outcome,omitempty"`
	Needs    []string `toml:"needs,omitempty" json:"needs,omitempty"`
	// Echoes lists the channels on which a case with this difference may differ because of it.
	Echoes []cases.Channel `toml:"echoes,omitempty" json:"echoes,omitempty"`

	family string // of Way, if that is one way and its family is known
}

// Of returns the narrowest fingerprint that covers a difference in a case with these needs.
func Of(d compare.Diff, needs []string) Fingerprint {
	return Fingerprint{
		Channel: d.Channel, Place: d.Place, Way: d.Way.String(), family: d.Way.Kind.Family(),
		RefOnly: d.RefOnly.Names(), PortOnly: d.PortOnly.Names(),
		Detail: d.Detail, Changes: d.Changes, Trigger: d.After(), Outcome: d.Outcome, Needs: needs,
	}
}

// Covers reports whether a difference, in a case with these traits, is the one that f describes.
func (f Fingerprint) Covers(d compare.Diff, t Traits) bool {
	fits := func(want, got string) bool { return want == "" || want == got }
	return f.Channel == d.Channel && (f.coversPlace(d.Place) || f.namesFileOf(d)) &&
		(f.Way == AnyWay || f.Way == anyOf(d.Way.Kind.Family()) || f.Way == d.Way.String()) &&
		d.RefOnly.Within(compare.ClassesNamed(f.RefOnly)) && d.PortOnly.Within(compare.ClassesNamed(f.PortOnly)) &&
		fits(f.Detail, d.Detail) && fits(f.Changes, d.Changes) && fits(f.Outcome, d.Outcome) &&
		(fits(f.Trigger, d.Trigger) || f.Trigger == d.BadCall) && t.HasAll(f.Needs)
}

// namesFileOf reports whether f's place names a difference's file. That one's place lacks the name if the script has it.
// A rule of format 1 has a narrow Way, and keeps its meaning: it was made without regard to names that JSON escapes.
func (f Fingerprint) namesFileOf(d compare.Diff) bool {
	isEscaped := func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
	return d.Channel == cases.Files && f.Place == d.MaskPath &&
		(strings.HasPrefix(f.Way, AnyWay) || strings.ContainsFunc(f.Place, isEscaped))
}

// Echoed reports whether d may follow from the difference that f describes, in a case that has that one.
func (f Fingerprint) Echoed(d compare.Diff) bool {
	return slices.Contains(f.Echoes, d.Channel) && d.MayEcho()
}

func (f Fingerprint) coversPlace(place string) bool {
	return f.Place == place || f.Below && (f.Place == "" || strings.HasPrefix(place, f.Place+"."))
}

func anyOf(family string) string { return strings.TrimSpace(AnyWay + " " + family) }

// wayFamily returns the Way that covers the family of f's way.
func (f Fingerprint) wayFamily() string {
	if strings.HasPrefix(f.Way, AnyWay+" ") {
		return f.Way
	}
	return anyOf(f.family)
}

// Join returns the narrowest fingerprint that covers all that two of one channel do.
func (f Fingerprint) Join(other Fingerprint) Fingerprint {
	for !f.coversPlace(other.Place) {
		if f.Below {
			f.Place = f.Place[:max(0, strings.LastIndex(f.Place, "."))]
		}
		f.Below = true
	}
	f.Below = f.Below || other.Below
	switch {
	case f.Way == other.Way:
	case f.wayFamily() == other.wayFamily():
		f.Way = f.wayFamily()
	default:
		f.Way, f.family = AnyWay, ""
	}
	f.RefOnly = classNames(compare.ClassesNamed(f.RefOnly) | compare.ClassesNamed(other.RefOnly))
	f.PortOnly = classNames(compare.ClassesNamed(f.PortOnly) | compare.ClassesNamed(other.PortOnly))
	shared := func(a, b string) string {
		if a != b {
			return ""
		}
		return a
	}
	f.Detail = shared(f.Detail, other.Detail)
	f.Changes = shared(f.Changes, other.Changes)
	f.Trigger = shared(f.Trigger, other.Trigger)
	f.Outcome = shared(f.Outcome, other.Outcome)
	f.Needs = slices.DeleteFunc(slices.Clone(f.Needs), func(need string) bool { return !slices.Contains(other.Needs, need) })
	f.Echoes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Echoes, other.Echoes))))
	return f
}

// maxClasses is the number of classes past which they only show what text happened to be in the input.
const maxClasses = 6

func classNames(c compare.Classes) []string {
	if names := c.Names(); len(names) <= maxClasses {
		return names
	}
	return []string{compare.AnyClass}
}

// Loosened leaves out what a few cases may share by chance: the exact way, and the text that differs.
func (f Fingerprint) Loosened() Fingerprint {
	if f.wayFamily() != AnyWay {
		f.Way = f.wayFamily()
	}
	f.Changes = ""
	if f.Channel != cases.Crash {
		f.Detail = ""
	}
	if len(f.RefOnly)+len(f.PortOnly) > 0 || f.Way == anyOf("text") {
		f.RefOnly, f.PortOnly = []string{compare.AnyClass}, []string{compare.AnyClass}
	}
	return f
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
