// Package compare finds every place where two answers differ, and says in what way.
//
// Equality is decided by wire.Equal alone. The rest of the package only explains: wherever two values are not equal
// and no mask applies, at least one Diff comes out.
package compare

import (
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
	// Later marks a further difference in a string that has an earlier one.
	Later bool
	// WholeAnswer marks a difference in all that a function returned or raised, and not in a part of it.
	WholeAnswer bool

	// Ref and Port are the values at Path. A side that has none has Absent.
	Ref, Port wire.Value
	// RefByte and PortByte are the offsets of the difference, if both values are strings.
	RefByte, PortByte int
}

// Absent stands for a value that one side does not have.
var Absent = wire.Tagged("absent", nil)

// Alike reports whether two differences have the same channel, place and way.
func (d Diff) Alike(other Diff) bool {
	return d.Channel == other.Channel && d.Place == other.Place && d.Way == other.Way
}

// Within reports whether d is like other, and involves no other class of character.
func (d Diff) Within(other Diff) bool {
	return d.Alike(other) && d.RefOnly.Within(other.RefOnly) && d.PortOnly.Within(other.PortOnly)
}

// Leading drops each Later difference that has an earlier one in the same string.
// After a first difference the two texts may be out of step, so later ones count only once it is mended or accepted.
func Leading(diffs []Diff) []Diff {
	var out []Diff
	for _, d := range diffs {
		sameString := func(other Diff) bool { return other.Channel == d.Channel && other.Path == d.Path }
		if !d.Later || !slices.ContainsFunc(out, sameString) {
			out = append(out, d)
		}
	}
	return out
}

var varying = regexp.MustCompile(`(?s)'.*'|".*"|0x[0-9a-f]+|[0-9]+`)

// Template returns a message without its quotations and numbers, which vary with the input.
func Template(message string) string {
	runes := []rune(varying.ReplaceAllString(message[:min(len(message), 4096)], "_"))
	return string(runes[:min(len(runes), 100)])
}

// spot is a position in both answers, in the three spellings of a Diff.
type spot struct{ path, maskPath, place string }

func join(path, part string) string {
	if path == "" || part == "" {
		return path + part
	}
	return path + "." + part
}

// key steps into a member. The key joins the place only if it is general: part of the shape, and not data.
func (s spot) key(name string, general bool) spot {
	escaped := gjson.Escape(name)
	next := spot{join(s.path, escaped), join(s.maskPath, name), s.place}
	if general {
		next.place = join(s.place, name)
	}
	return next
}

func (s spot) item(index, label string) spot {
	next := spot{join(s.path, index), join(s.maskPath, "#"+label), s.place}
	if label != "" {
		next.place = join(s.place, "#"+label)
	}
	return next
}

// inside steps into a string that holds JSON.
func (s spot) inside() spot { return spot{join(s.path, "@fromstr"), s.maskPath, s.place} }

// under reports whether the spot is a member with this key.
func (s spot) under(key string) bool {
	return s.maskPath == key || strings.HasSuffix(s.maskPath, "."+key)
}
