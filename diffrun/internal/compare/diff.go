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

	"taidiff/cases/wire"
)

// Diff is one difference.
type Diff struct {
	Channel string
	// Path is the gjson path within the channel. @fromstr steps into a string that holds JSON.
	Path string
	// Where is Path for any case: # stands for an index, followed by the item's role or name if it has one.
	Where string
	// Place is Where without what depends on the case, such as keys that come from the input.
	Place string
	// Way says how the port departs from the reference there.
	Way string
	// RefOnly and PortOnly are the classes of the characters that only one side has.
	RefOnly, PortOnly Classes
	// Detail is the difference itself, in short: the characters, or the distance between two numbers.
	Detail string
	// Later marks a further difference in a string that has an earlier one.
	Later bool

	// Ref and Port are the values at Path. A side that has none has Absent.
	Ref, Port wire.Value
	// RefByte and PortByte are the offsets of the difference, if both values are strings.
	RefByte, PortByte int
}

// Absent stands for a value that one side does not have.
var Absent = wire.Tagged("absent", nil)

// SameKind reports whether two differences are in the same place and of the same way.
func (d Diff) SameKind(other Diff) bool {
	return d.Channel == other.Channel && d.Place == other.Place && d.Way == other.Way
}

// Within reports whether d is of other's kind and involves no other class of character.
func (d Diff) Within(other Diff) bool {
	return d.SameKind(other) && d.RefOnly.Within(other.RefOnly) && d.PortOnly.Within(other.PortOnly)
}

// Leading drops each Later difference that has one before it in the same string. After a first difference the
// two texts may be out of step, so the later ones count only once that one is dealt with.
func Leading(diffs []Diff) []Diff {
	var out []Diff
	for _, d := range diffs {
		if !d.Later || !slices.ContainsFunc(out, func(o Diff) bool { return o.Channel == d.Channel && o.Path == d.Path }) {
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
type spot struct{ path, where, place string }

func join(path, part string) string {
	if path == "" || part == "" {
		return path + part
	}
	return path + "." + part
}

func (s spot) key(name string, general bool) spot {
	escaped := gjson.Escape(name)
	next := spot{join(s.path, escaped), join(s.where, name), s.place}
	if general {
		next.place = join(s.place, name)
	}
	return next
}

func (s spot) item(index, label string, general bool) spot {
	next := spot{join(s.path, index), join(s.where, "#"+label), s.place}
	if general && label != "" {
		next.place = join(s.place, "#"+label)
	}
	return next
}

func (s spot) inside() spot { return spot{join(s.path, "@fromstr"), s.where, s.place} }

// under reports whether the spot is a member with this key.
func (s spot) under(key string) bool { return s.where == key || strings.HasSuffix(s.where, "."+key) }
