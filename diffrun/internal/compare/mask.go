package compare

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"taidiff/cases"
)

// Mask hides what differs from run to run, such as a clock that a side reads for itself.
type Mask struct {
	Suite   string        `toml:"suite" json:"suite,omitempty"`
	Channel cases.Channel `toml:"channel" json:"channel"`
	Where   string        `toml:"where" json:"where"`
	Way     string        `toml:"way" json:"way,omitempty"`
	Pattern string        `toml:"pattern" json:"pattern,omitempty"`
	Reason  string        `toml:"reason" json:"reason"`

	where, pattern *regexp.Regexp
	hits           atomic.Int64
}

// Compile checks the mask and readies it for use.
func (m *Mask) Compile() error {
	if strings.TrimSpace(m.Reason) == "" {
		return errors.New(`it needs a reason = "..."`)
	}
	m.where = Glob(m.Where)
	if m.Pattern == "" {
		return nil
	}
	var err error
	if m.pattern, err = regexp.Compile(m.Pattern); err != nil {
		return fmt.Errorf("pattern: %w", err)
	}
	return nil
}

// Hits is the number of differences that the mask has hidden.
func (m *Mask) Hits() int { return int(m.hits.Load()) }

// Glob compiles a pattern in which * is any text and ? any one character.
func Glob(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	return regexp.MustCompile("(?s)^" + wildcards.Replace(quoted) + "$")
}

// MatchesAny reports whether a name matches one of the patterns, as Glob reads them.
func MatchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Glob(pattern).MatchString(name) })
}

func (m *Mask) at(channel cases.Channel, s spot) bool {
	return m.Channel == channel && (m.where.MatchString(s.maskPath) || m.where.MatchString(s.path))
}

// pairsNames reports whether the mask's pattern is for the keys of an object, and not for a string.
func (m *Mask) pairsNames() bool { return m.pattern != nil && m.Way == kindNames[OtherName] }

// OfShape reports whether the difference is in a value's presence or type. A mask hides that only by naming its way.
func (k Kind) OfShape() bool {
	return slices.Contains([]Kind{
		MissingKey, MissingEmptyKey, ExtraKey, ExtraEmptyKey, OtherName,
		OtherType, OtherTypeAndContent, ResultForError, ErrorForResult,
	}, k)
}

// hides reports whether a mask without a pattern covers a difference.
func (w *walker) hides(s spot, way Way) bool {
	isNumber := func(name string) bool { return name == "int" || name == "float" }
	ofValue := !way.Kind.OfShape() || w.Mode != Exact && isNumber(way.Ref) && isNumber(way.Port)
	for _, m := range w.Masks {
		if m.pattern == nil && m.at(w.channel, s) && (m.Way == "" && ofValue || m.Way == way.String()) {
			w.hit(m)
			return true
		}
	}
	return false
}

// blank replaces what the patterns at this spot match, in two strings that differ.
func (w *walker) blank(s spot, ref, port string) (string, string) {
	for _, m := range w.Masks {
		if m.pattern == nil || m.pairsNames() || ref == port || !m.at(w.channel, s) {
			continue
		}
		if m.pattern.MatchString(ref) && m.pattern.MatchString(port) {
			ref = m.pattern.ReplaceAllLiteralString(ref, "<masked>")
			port = m.pattern.ReplaceAllLiteralString(port, "<masked>")
			w.hit(m)
		}
	}
	return ref, port
}

func (w *walker) hit(m *Mask) {
	w.explained++
	if w.CountHits {
		m.hits.Add(1)
	}
}
