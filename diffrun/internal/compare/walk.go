package compare

import (
	"bytes"
	"fmt"
	"math/big"
	"path"
	"regexp"
	"slices"

	"taidiff/cases/wire"
)

const (
	// maxDiffs bounds the differences kept for one channel of one case. Past it, one last Diff says so.
	maxDiffs = 256
	// maxDetails is the number after which differences that differ only in their Detail are one.
	maxDetails = 32
	// maxWalk is the depth below which a subtree is reported whole. It keeps the walk's cost linear.
	maxWalk = 48
)

// Options says how to compare one case's answers.
type Options struct {
	Mode  Mode
	Masks []*Mask
	// Input is the encoded case. Keys that come from it are left out of a Diff's Place.
	Input []byte
	// CountHits is set for a case's first run, so that shrinking does not count towards a mask's hits.
	CountHits bool
}

// Channel returns the differences between the two sides on one channel.
func (o Options) Channel(channel string, ref, port wire.Value) []Diff {
	if wire.Equal(ref, port) {
		return nil
	}
	w := walker{Options: o, channel: channel}
	w.value(spot{}, normal(ref, o.Mode), normal(port, o.Mode), 0)
	return w.diffs
}

type walker struct {
	Options
	channel   string
	diffs     []Diff
	explained int // differences seen so far, masked and repeated ones too
}

func (w *walker) add(s spot, d Diff) {
	if w.hides(s, d.Way) {
		return
	}
	w.explained++
	d.Channel, d.Path, d.Where, d.Place = w.channel, s.path, s.where, s.place
	if len(w.diffs) >= maxDiffs {
		d = Diff{Channel: w.channel, Path: w.diffs[0].Path, Way: "too many differences to list", Later: true, Ref: d.Ref, Port: d.Port}
	} else if len(w.diffs) >= maxDetails {
		d.Detail = "various"
	}
	if !slices.ContainsFunc(w.diffs, func(o Diff) bool { return d.Within(o) && d.Detail == o.Detail && d.Later == o.Later }) {
		w.diffs = append(w.diffs, d)
	}
}

func (w *walker) value(s spot, ref, port wire.Value, depth int) {
	if wire.Equal(ref, port) {
		return
	}
	before := w.explained
	switch {
	case typeName(ref) != typeName(port):
		w.add(s, Diff{Way: otherType(ref, port), Ref: ref, Port: port})
	case depth < maxWalk:
		switch r := ref.(type) {
		case wire.Object:
			w.object(s, r, port.(wire.Object), depth)
		case wire.Array:
			w.array(s, r, port.(wire.Array), depth)
		case string:
			w.text(s, r, port.(string), depth)
		case bool:
			w.add(s, Diff{Way: fmt.Sprint(port, " for ", ref), Ref: ref, Port: port})
		default:
			w.number(s, ref, port)
		}
	}
	if w.explained == before {
		w.add(s, Diff{Way: "another value", Ref: ref, Port: port})
	}
}

func typeName(v wire.Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "bool"
	case wire.Int:
		return "int"
	case float64:
		return "float"
	case string:
		return "string"
	case wire.Array:
		return "list"
	}
	if kind, _ := wire.Tag(v); kind != "" {
		return kind
	}
	return "object"
}

// otherType tells a value that only has the wrong type from one that is wrong too, so that accepting a nil slice,
// or a float written as 1, accepts no more than that.
func otherType(ref, port wire.Value) string {
	content := func(v wire.Value) string {
		if kind, inner := wire.Tag(v); kind != "" {
			v = inner
		}
		if o, isObject := v.(wire.Object); v == nil || isObject && len(o) == 0 {
			return ""
		}
		return wire.String(scalars(nil, normal(v, JSON)))
	}
	way := typeName(port) + " for " + typeName(ref)
	if content(ref) != content(port) {
		way += ", with other content"
	}
	return way
}

func (w *walker) number(s spot, ref, port wire.Value) {
	d := Diff{Way: "another number", Ref: ref, Port: port}
	a, okA := new(big.Rat).SetString(string(wire.Encode(ref)))
	b, okB := new(big.Rat).SetString(string(wire.Encode(port)))
	if okA && okB && a.Cmp(b) != 0 {
		d.Way = map[int]string{1: "a smaller number", -1: "a larger number"}[a.Cmp(b)]
		d.Detail = "by " + new(big.Float).SetRat(a.Abs(a.Sub(a, b))).Text('g', 6)
	}
	w.add(s, d)
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_$-]*$`)

// general reports whether a key is part of the answer's shape, as against data that another case would not have.
func (w *walker) general(s spot, key string) bool {
	switch {
	case s.path == "" && w.channel == "files":
		return !bytes.Contains(w.Input, bytes.Trim(wire.Encode(path.Base(key)), `"`))
	case s.path == "" || w.channel != "result":
		return true
	}
	return identifier.MatchString(key) &&
		!bytes.Contains(w.Input, []byte(`"`+key+`"`)) && !bytes.Contains(w.Input, []byte(`"`+key+`\"`))
}

func (w *walker) object(s spot, ref, port wire.Object, depth int) {
	refAt, portAt := positions(ref), positions(port)
	if len(refAt) < len(ref) || len(portAt) < len(port) {
		w.add(s, Diff{Way: "a repeated key", Ref: ref, Port: port})
		return
	}
	last, ordered := -1, true
	for _, m := range ref {
		i, shared := portAt[m.Key]
		if shared {
			ordered, last = ordered && i > last, i
		}
		switch {
		case !shared:
			w.add(s.key(m.Key, w.general(s, m.Key)), Diff{Way: "missing" + emptiness(m.Value), Ref: m.Value, Port: Absent})
		case !wire.Equal(m.Value, port[i].Value):
			w.value(s.key(m.Key, w.general(s, m.Key)), m.Value, port[i].Value, depth+1)
		}
	}
	for _, m := range port {
		if _, shared := refAt[m.Key]; !shared {
			w.add(s.key(m.Key, w.general(s, m.Key)), Diff{Way: "extra" + emptiness(m.Value), Ref: Absent, Port: m.Value})
		}
	}
	if !ordered {
		// One encoder that sorts keys does so everywhere, and is one finding.
		w.add(spot{s.path, s.where, ""}, Diff{Way: "key order", Ref: keys(ref), Port: keys(port)})
	}
}

// emptiness tells a key that omitempty would drop from one whose loss loses something.
func emptiness(v wire.Value) string {
	switch v := v.(type) {
	case wire.Array:
		if len(v) > 0 {
			return ""
		}
	case wire.Object:
		if len(v) > 0 {
			return ""
		}
	default:
		if !slices.Contains([]wire.Value{nil, false, "", wire.Int("0"), 0.0}, v) {
			return ""
		}
	}
	return " empty value"
}

func positions(o wire.Object) map[string]int {
	at := make(map[string]int, len(o))
	for i, m := range o {
		at[m.Key] = i
	}
	return at
}

func keys(o wire.Object) wire.Array {
	out := make(wire.Array, len(o))
	for i, m := range o {
		out[i] = m.Key
	}
	return out
}
