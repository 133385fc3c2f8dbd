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

// hides reports whether a mask without a pattern covers a difference.
func (w *walker) hides(s spot, way Way) bool {
	for _, m := range w.Masks {
		if m.pattern == nil && m.at(w.channel, s) && (m.Way == "" || m.Way == way.String()) {
			w.hit(m)
			return true
		}
	}
	return false
}

// blank replaces what the patterns at this spot match, in two strings that differ.
func (w *walker) blank(s spot, ref, port string) (string, string) {
	for _, m := range w.Masks {
		if m.pattern == nil || ref == port || !m.at(w.channel, s) {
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

// varyingShapes are what usually changes from run to run, the narrowest first. A common shape is masked only after
// the word that stands before it, or it would hide every number in the text.
var varyingShapes = []struct {
	*regexp.Regexp
	common bool
}{
	{regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`), false},
	{regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?`), false},
	{regexp.MustCompile(`\d+(?:\.\d+)?`), true},
	{regexp.MustCompile(`[0-9a-f]{6,}`), true},
}

var leadingWord = regexp.MustCompile(`[A-Za-z_]{0,16}[ -/:-@\[-^{-~\n]{0,4}$`)

// VaryingPart returns a pattern that covers all that differs between the two strings of d, or "". A mask with it
// leaves the rest of the text to be compared.
func VaryingPart(d Diff) string {
	a, _ := d.Ref.(string)
	b, _ := d.Port.(string)
	for _, shape := range varyingShapes {
		if a == b || !slices.Equal(shape.Split(a, -1), shape.Split(b, -1)) {
			continue
		}
		if !shape.common {
			return shape.String()
		}
		var leads []string
		others := shape.FindAllString(b, -1)
		for i, at := range shape.FindAllStringIndex(a, -1) {
			lead := regexp.QuoteMeta(leadingWord.FindString(a[max(0, at[0]-20):at[0]]))
			if at[0] == 0 {
				lead = "^"
			}
			if a[at[0]:at[1]] != others[i] && !slices.Contains(leads, lead) {
				leads = append(leads, lead)
			}
		}
		return "(?:" + strings.Join(leads, "|") + ")" + shape.String()
	}
	return ""
}
