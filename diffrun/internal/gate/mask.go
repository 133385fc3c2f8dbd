package gate

import (
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/suite"
)

// SuggestMask returns the narrowest entry for the project file that hides a difference between two runs of one side.
// It returns "" for a failure, which no mask can hide.
func SuggestMask(s suite.Suite, d compare.Diff) string {
	if d.Channel.Failure() {
		return ""
	}
	lines := []string{"[[mask]]"}
	add := func(key, value string) { lines = append(lines, key+" = "+string(wire.Encode(value))) }
	if scope := s.Plan().MaskScope; scope != "" {
		add("suite", scope)
	}
	add("channel", string(d.Channel))
	add("where", d.MaskPath)
	switch pattern := compare.VaryingPart(d); {
	case pattern != "":
		add("pattern", pattern)
	case d.Way.Kind.IsOrder():
		add("way", d.Way.String())
	case d.WholeAnswer:
		return "# None: it would hide the whole answer, which depends on chance or on earlier calls."
	}
	add("reason", "it differs from run to run")
	return strings.Join(lines, "\n")
}
