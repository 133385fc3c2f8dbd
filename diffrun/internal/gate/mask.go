package gate

import (
	"slices"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// SuggestMask returns the narrowest entries for the project file that hide a difference between two runs of one side.
// It returns "" for a failure, which no mask can hide, and a comment if a mask would hide too much.
func SuggestMask(s suite.Suite, d compare.Diff) string {
	entry := func(way, pattern string) string {
		lines := []string{"[[mask]]"}
		add := func(key, value string) {
			if value != "" || key == "where" {
				lines = append(lines, key+" = "+string(wire.Encode(value)))
			}
		}
		add("suite", s.Plan().MaskScope)
		add("channel", string(d.Channel))
		add("where", d.MaskPath)
		add("way", way)
		add("pattern", pattern)
		add("reason", "it differs from run to run")
		return strings.Join(lines, "\n")
	}
	a, isText := d.Ref.(string)
	b, bothText := d.Port.(string)
	kind := d.Way.Kind
	switch {
	case d.Channel.Failure():
		return ""
	case kind.IsOrder():
		return entry(d.Way.String(), "")
	case kind == compare.OtherName:
		return entry(d.Way.String(), compare.NamePattern(d.Channel, a, b))
	case kind.OfShape() && !d.WholeAnswer: // Chance decides which side has which, so both ways need an entry.
		return entry(d.Way.String(), "") + "\n" + entry(reversed(d.Way).String(), "")
	case isText && bothText:
		pattern, found := compare.VaryingPart(a, b)
		if !found {
			return "# None: no pattern was found for only the part that varies."
		}
		if pattern != "" {
			return entry("", pattern)
		}
	}
	if d.WholeAnswer {
		return "# None: it would hide the whole answer, which depends on chance or on earlier calls."
	}
	return entry("", "")
}

// reversed returns the way of the same difference with the sides changed over.
func reversed(w compare.Way) compare.Way {
	w.Ref, w.Port = w.Port, w.Ref
	pairs := []compare.Kind{compare.MissingKey, compare.ExtraKey, compare.MissingEmptyKey, compare.ExtraEmptyKey}
	if i := slices.Index(pairs, w.Kind); i >= 0 {
		w.Kind = pairs[i^1]
	}
	return w
}
