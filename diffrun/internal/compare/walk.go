package compare

import (
	"bytes"
	"fmt"
	"math/big"
	"path"
	"regexp"
	"slices"
	"strconv"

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
			w.add(s.key(m.Key, w.general(s, m.Key)), Diff{Way: "missing", Ref: m.Value, Port: Absent})
		case !wire.Equal(m.Value, port[i].Value):
			w.value(s.key(m.Key, w.general(s, m.Key)), m.Value, port[i].Value, depth+1)
		}
	}
	for _, m := range port {
		if _, shared := refAt[m.Key]; !shared {
			w.add(s.key(m.Key, w.general(s, m.Key)), Diff{Way: "extra", Ref: Absent, Port: m.Value})
		}
	}
	if !ordered {
		// One encoder that sorts keys does so everywhere, and is one finding.
		w.add(spot{s.path, s.where, ""}, Diff{Way: "key order", Ref: keys(ref), Port: keys(port)})
	}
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

// label tells the items of a list apart: a message by its role, a block by its type, an event by its name.
func (w *walker) label(item wire.Value) string {
	if w.channel == "result" {
		return ""
	}
	var label string
	switch item := item.(type) {
	case wire.Object:
		if label, _ = item.Get("role").(string); label == "" {
			label, _ = item.Get("type").(string)
		}
	case wire.Array:
		if len(item) > 0 && w.channel == "events" {
			label, _ = item[0].(string)
		}
	}
	if !identifier.MatchString(label) {
		return ""
	}
	return label
}

func (w *walker) array(s spot, ref, port wire.Array, depth int) {
	pair := func(i, j int) {
		w.value(s.item(strconv.Itoa(i), w.label(ref[i]), true), ref[i], port[j], depth+1)
	}
	if refNames, portNames := names(ref), names(port); refNames != nil && portNames != nil && !wire.Equal(refNames, portNames) {
		w.items(s, refNames, portNames)
		for i, name := range refNames {
			if j := slices.Index(portNames, name); j >= 0 {
				pair(i, j)
			}
		}
		return
	}
	if len(ref) == len(port) && !sameItems(ref, port) {
		for i := range ref {
			pair(i, i)
		}
		return
	}
	w.items(s, ref, port)
	// Records that still line up are compared too, so that a known difference in their number hides no other.
	for i := 0; len(ref) != len(port) && i < min(len(ref), len(port)); i++ {
		if typeName(ref[i]) != "object" || w.label(ref[i]) != w.label(port[i]) || w.channel == "result" ||
			slices.ContainsFunc(ref[i+1:min(len(ref), i+9)], func(v wire.Value) bool { return wire.Equal(v, port[i]) }) ||
			slices.ContainsFunc(port[i+1:min(len(port), i+9)], func(v wire.Value) bool { return wire.Equal(v, ref[i]) }) {
			break
		}
		pair(i, i)
	}
}

// items reports two lists that differ in their order or in which items they have.
func (w *walker) items(s spot, ref, port wire.Array) {
	d := Diff{Way: "other items", Ref: ref, Port: port}
	switch {
	case len(port) < len(ref):
		d.Way, d.Detail = "fewer items", "by "+strconv.Itoa(len(ref)-len(port))
	case len(port) > len(ref):
		d.Way, d.Detail = "more items", "by "+strconv.Itoa(len(port)-len(ref))
	case sameItems(ref, port):
		d.Way = "order"
	}
	if d.Way != "order" && w.channel == "result" {
		if len(ref) != len(port) && !subsequence(ref, port, wire.Equal) && !subsequence(port, ref, wire.Equal) {
			d.Way += ", and others"
		}
		d.RefOnly, d.PortOnly, _ = surplus(scalars(nil, ref), scalars(nil, port))
	}
	w.add(s, d)
}

// scalars appends the text of every leaf of v.
func scalars(out []rune, v wire.Value) []rune {
	switch v := v.(type) {
	case string:
		return append(out, wire.Runes(v)...)
	case wire.Array:
		for _, item := range v {
			out = scalars(out, item)
		}
		return out
	}
	return append(out, wire.Runes(string(wire.Encode(v)))...)
}

// names returns the items' names if each has its own, as tool schemas do.
func names(items wire.Array) wire.Array {
	var out wire.Array
	seen := map[string]bool{}
	for _, item := range items {
		o, _ := item.(wire.Object)
		if function, ok := o.Get("function").(wire.Object); ok {
			o = function
		}
		name, _ := o.Get("name").(string)
		if name == "" || seen[name] || o.Get("parameters") == nil && o.Get("input_schema") == nil {
			return nil
		}
		seen[name], out = true, append(out, name)
	}
	return out
}

func sameItems(a, b wire.Array) bool {
	count := map[string]int{}
	for _, item := range a {
		count[string(wire.Encode(item))]++
	}
	for _, item := range b {
		key := string(wire.Encode(item))
		if count[key]--; count[key] < 0 {
			return false
		}
	}
	return len(a) == len(b)
}
