// Package compare finds every place where two answers differ, and says in what way.
//
// Equality is decided by wire.Equal alone. The rest of the package only explains: wherever two values are not equal
// and no mask applies, at least one Diff comes out.
package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Diff is one difference.
type Diff struct {
	Channel cases.Channel
	// Path is the gjson path within the channel. @fromstr steps into a string that holds JSON.
	Path string
	// MaskPath is Path as a mask's `where` spells it: # stands for an index, followed by the item's role or type.
	MaskPath string
	// Place is MaskPath without the parts that depend on the case, such as keys that come from the input.
	Place string
	Way   Way
	// RefOnly and PortOnly are the classes of the characters that only one side has.
	RefOnly, PortOnly Classes
	// Detail is the difference itself, in short: the characters, or the distance between two numbers.
	Detail string
	// Later marks a further difference in a part of a string that has an earlier one.
	Later bool
	// Changes is a hash of all the text that differs in that part. For two lists of tools, it names the odd ones.
	Changes string
	// Trigger names what the model did to bring the difference about, if that is plain: "tool:read" or "status:500".
	Trigger string
	// BadCall is UnknownTool or BadArguments, if a side refused the call whose result differs and that may be why.
	BadCall string
	// Outcome says which sides' tool failed, such as `"Error" for a result`.
	Outcome string
	// ShownPath is set in a message that answers a call. It is Path with the tool's name in place of the index.
	ShownPath string
	// WholeAnswer marks a difference in all that a function returned or raised, and not in a part of it.
	WholeAnswer bool

	// Ref and Port are the values at Path. A side that has none has Absent.
	Ref, Port wire.Value
	// RefByte and PortByte are the offsets of the difference, if both values are strings.
	RefByte, PortByte int
	// RefEnd and PortEnd are the offsets at which the two strings agree again, for a stretch that differs.
	RefEnd, PortEnd int

	// Alone is set for a difference in items or in spelling. It holds each side's items or spellings, without
	// what another difference is about.
	Alone Both[wire.Array]

	// Repeats holds the differences at other paths that look just like this one.
	Repeats []Diff
}

// Absent stands for a value that one side does not have.
var Absent = wire.Tagged("absent", nil)

// After names what brought the difference about. All bad calls of one kind count as the same, whatever their tool.
func (d Diff) After() string { return cmp.Or(d.BadCall, d.Trigger) }

// Alike reports whether two differences have the same channel, place and way.
func (d Diff) Alike(other Diff) bool {
	return d.Channel == other.Channel && d.Place == other.Place && d.Way == other.Way
}

// Within reports whether d is like other, and involves no other class of character.
func (d Diff) Within(other Diff) bool {
	return d.Alike(other) && d.RefOnly.Within(other.RefOnly) && d.PortOnly.Within(other.PortOnly)
}

// Leading drops each Later difference that has an earlier one in the same part of a string.
// After a first difference the two texts may be out of step, so later ones count only once it is mended or accepted.
func Leading(diffs []Diff) []Diff {
	var out []Diff
	for _, d := range diffs {
		if !d.Later || !slices.ContainsFunc(out, d.SamePart) {
			out = append(out, d)
		}
	}
	return out
}

// Fold appends d to diffs, unless one of them looks like it. That one then gets repeat among its Repeats.
func Fold(diffs []Diff, d, repeat Diff) []Diff {
	first := slices.IndexFunc(diffs, d.repeats)
	if first < 0 {
		return append(diffs, d)
	}
	diffs[first].Repeats = append(diffs[first].Repeats, repeat)
	return diffs
}

func (d Diff) repeats(other Diff) bool {
	return d.Within(other) && d.Detail == other.Detail && d.Later == other.Later &&
		d.Trigger == other.Trigger && d.BadCall == other.BadCall && d.Outcome == other.Outcome &&
		(d.Later || d.Changes == other.Changes)
}

// WithRepeats returns the difference and its Repeats, as differences that have none.
func (d Diff) WithRepeats() []Diff {
	repeats := d.Repeats
	d.Repeats = nil
	return append([]Diff{d}, repeats...)
}

// Texts returns the stretch of each side's string that differs. Both are "" for any other difference.
func (d Diff) Texts() Both[string] {
	ref, _ := d.Ref.(string)
	port, _ := d.Port.(string)
	if d.RefEnd+d.PortEnd == 0 {
		return Both[string]{}
	}
	return Both[string]{ref[d.RefByte:d.RefEnd], port[d.PortByte:d.PortEnd]}
}

// SamePart reports whether two differences lie in the same part of one string.
func (d Diff) SamePart(other Diff) bool {
	return d.Channel == other.Channel && d.Path == other.Path && d.Changes == other.Changes
}

var varying = regexp.MustCompile(`(?s)'.*'|".*"|0x[0-9a-f]+|[0-9]+`)

// Template returns a message without its quotations and numbers, which vary with the input.
func Template(message string) string {
	runes := []rune(varying.ReplaceAllString(message[:min(len(message), 4096)], "_"))
	return string(runes[:min(len(runes), 100)])
}

// spot is a position in both answers, in the spellings of a Diff.
type spot struct {
	path, shownPath, maskPath, place string
	// call is set within a message that answers one, and inResult within the result itself.
	call
	inResult bool
}

func join(path, part string) string {
	if path == "" || part == "" {
		return path + part
	}
	return path + "." + part
}

// key steps into a member. The key joins the place only if it is general: part of the shape, and not data.
func (s spot) key(name string, general bool) spot {
	escaped := gjson.Escape(name)
	s.path = join(s.path, escaped)
	s.shownPath = join(s.shownPath, escaped)
	s.maskPath = join(s.maskPath, name)
	if general {
		s.place = join(s.place, name)
	}
	s.inResult = s.inResult || s.tool != "" && slices.Contains(resultKeys, name)
	return s
}

// item steps into an item of a list. The call is the one that the item answers, or zero.
func (s spot) item(index, label string, answered call) spot {
	s.path = join(s.path, index)
	s.maskPath = join(s.maskPath, "#"+label)
	if label != "" {
		s.place = join(s.place, "#"+label)
	}
	if answered.tool != "" && s.tool == "" {
		s.call = answered
		index = "(" + s.tool + ")"
	}
	s.shownPath = join(s.shownPath, index)
	return s
}

// inside steps into a string that holds JSON.
func (s spot) inside() spot {
	s.path = join(s.path, "@fromstr")
	s.shownPath = join(s.shownPath, "@fromstr")
	return s
}

// under reports whether the spot is a member with this key.
func (s spot) under(key string) bool {
	return s.maskPath == key || strings.HasSuffix(s.maskPath, "."+key)
}
