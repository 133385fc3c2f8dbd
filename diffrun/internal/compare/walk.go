package compare

import (
	"bytes"
	"math/big"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"taidiff/cases"
	"taidiff/cases/wire"
)

const (
	// maxDiffs bounds the differences kept for one channel of one case. Past it, one Diff holds all of each way.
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

	ofCall bool // the answers are to a function call
}

// Channel returns the differences between the two sides on one channel.
func (o Options) Channel(channel cases.Channel, ref, port wire.Value) []Diff {
	if wire.Equal(ref, port) {
		return nil
	}
	if channel == cases.Rows || channel == cases.Audit {
		o.Mode = Exact // A row is no JSON: 1 and 1.0 have different storage classes.
	}
	w := walker{Options: o, channel: channel, calls: map[string]call{}}
	w.inputText = sync.OnceValue(func() string { return string(appendStrings(nil, gjson.ParseBytes(o.Input))) })
	w.lowerInput = sync.OnceValue(func() string { return strings.ToLower(w.inputText()) })
	w.value(spot{}, normal(ref, o.Mode), normal(port, o.Mode), 0)
	return w.diffs
}

type walker struct {
	Options
	channel   cases.Channel
	diffs     []Diff
	explained int             // differences seen so far, masked and repeated ones too
	calls     map[string]call // the calls so far, by their ids
	offered   wire.Array      // the schemas of the tools in the request
	// inputText and lowerInput return the strings of the case, as they are and in lower case.
	inputText, lowerInput func() string
}

// appendStrings appends the strings in a value, a line each. It also reads those that hold JSON, as a call's arguments do.
func appendStrings(text []byte, v gjson.Result) []byte {
	switch {
	case v.Type == gjson.JSON:
		for _, item := range v.ForEach {
			text = appendStrings(text, item)
		}
	case strings.HasPrefix(v.Str, "{") && gjson.Valid(v.Str):
		text = appendStrings(append(text, v.Str+"\n"...), gjson.Parse(v.Str))
	case v.Type == gjson.String:
		text = append(text, v.Str+"\n"...)
	}
	return text
}

func (w *walker) add(s spot, d Diff) {
	if w.hides(s, d.Way) {
		return
	}
	w.explained++
	d.Channel = w.channel
	d.Path, d.MaskPath, d.Place = s.path, s.maskPath, s.place
	w.markTool(s, &d)
	whole := d
	switch first := slices.IndexFunc(w.diffs, d.repeats); {
	case first >= 0:
		w.diffs[first].Repeats = append(w.diffs[first].Repeats, d)
	case len(w.diffs) < maxDetails:
		w.diffs = append(w.diffs, d)
	case len(w.diffs) < maxDiffs:
		d.Detail = "various"
		d.Changes = ""
		w.diffs = Fold(w.diffs, d, whole)
	default:
		way := Way{Kind: TooManyDifferences}
		d = Diff{Channel: w.channel, Path: w.diffs[0].Path, Way: way, Later: true, Ref: d.Ref, Port: d.Port}
		d.Detail = whole.Way.String()
		d.Repeats = []Diff{whole}
		w.diffs = Fold(w.diffs, d, whole)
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
			way := Way{Kind: OtherBool, Ref: strconv.FormatBool(r), Port: strconv.FormatBool(!r)}
			w.add(s, Diff{Way: way, Ref: ref, Port: port})
		default:
			w.number(s, ref, port)
		}
	}
	if w.explained == before {
		w.add(s, Diff{Way: Way{Kind: OtherValue}, Ref: ref, Port: port})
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

// otherType tells a value that has only the wrong type from one whose content is wrong too.
// A rule that accepts null for [], or 1 for 1.0, then accepts no wrong value.
func otherType(ref, port wire.Value) Way {
	content := func(v wire.Value) string {
		if kind, inner := wire.Tag(v); kind != "" {
			v = inner
		}
		if o, isObject := v.(wire.Object); v == nil || isObject && len(o) == 0 {
			return ""
		}
		return wire.String(scalars(nil, normal(v, JSON)))
	}
	way := Way{Kind: OtherType, Ref: typeName(ref), Port: typeName(port)}
	if content(ref) != content(port) {
		way.Kind = OtherTypeAndContent
	}
	return way
}

func (w *walker) number(s spot, ref, port wire.Value) {
	d := Diff{Way: Way{Kind: OtherNumber}, Ref: ref, Port: port}
	a, okA := new(big.Rat).SetString(string(wire.Encode(ref)))
	b, okB := new(big.Rat).SetString(string(wire.Encode(port)))
	if okA && okB && a.Cmp(b) != 0 {
		d.Way.Kind = LargerNumber
		if b.Cmp(a) < 0 {
			d.Way.Kind = SmallerNumber
		}
		d.Detail = "by " + new(big.Float).SetRat(a.Abs(a.Sub(a, b))).Text('g', 6)
	}
	w.add(s, d)
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_$-]*$`)

var fixedFileName = regexp.MustCompile(`^[A-Za-z_.*/:$-]+$`)

// general reports whether a key is part of the answer's shape, as against data that another case would not have.
func (w *walker) general(s spot, key string) bool {
	switch {
	case s.path == "" && w.ofCall && w.channel != cases.Result: // A function often names a file after its argument.
		stem, _, _ := strings.Cut(strings.ToLower(path.Base(key)), ".")
		fromInput := stem != "" && bytes.Contains(bytes.ToLower(w.Input), []byte(stem))
		return fixedFileName.MatchString(key) && !fromInput
	case s.path == "" && w.channel == cases.Files:
		name := path.Base(key)
		return !bytes.Contains(w.Input, bytes.Trim(wire.Encode(name), `"`)) && !strings.Contains(w.inputText(), name)
	case s.path == "" || w.channel != cases.Result:
		return true
	}
	return identifier.MatchString(key) &&
		!bytes.Contains(w.Input, []byte(`"`+key+`"`)) && !bytes.Contains(w.Input, []byte(`"`+key+`\"`))
}

func (w *walker) object(s spot, ref, port wire.Object, depth int) {
	w.noteOffered(s, ref)
	refAt, portAt := positions(ref), positions(port)
	if len(refAt) < len(ref) || len(portAt) < len(port) {
		w.add(s, Diff{Way: Way{Kind: RepeatedKey}, Ref: ref, Port: port})
		return
	}
	if len(unshared(ref, port)) > 0 && len(unshared(port, ref)) > 0 {
		ref, port = w.pairNames(s, ref, port)
		refAt, portAt = positions(ref), positions(port)
	}
	last := -1
	ordered := true
	for _, m := range ref {
		i, shared := portAt[m.Key]
		if shared {
			ordered = ordered && i > last
			last = i
		}
		switch {
		case !shared:
			way := unsharedKey(m.Value, MissingKey, MissingEmptyKey)
			w.add(s.key(m.Key, w.general(s, m.Key)), Diff{Way: way, Ref: m.Value, Port: Absent})
		case !wire.Equal(m.Value, port[i].Value):
			w.value(s.key(m.Key, w.general(s, m.Key)), m.Value, port[i].Value, depth+1)
		}
	}
	for _, m := range port {
		if _, shared := refAt[m.Key]; !shared {
			way := unsharedKey(m.Value, ExtraKey, ExtraEmptyKey)
			w.add(s.key(m.Key, w.general(s, m.Key)), Diff{Way: way, Ref: Absent, Port: m.Value})
		}
	}
	if !ordered {
		// An encoder that sorts keys does so everywhere. Without a place, that is one finding.
		s.place = ""
		w.add(s, Diff{Way: Way{Kind: KeyOrder}, Ref: keys(ref), Port: keys(port)})
	}
}

// unsharedKey tells a key that omitempty would drop from one whose value is lost.
func unsharedKey(v wire.Value, full, empty Kind) Way {
	if isEmpty(v) {
		return Way{Kind: empty}
	}
	return Way{Kind: full}
}

func isEmpty(v wire.Value) bool {
	switch v := v.(type) {
	case wire.Array:
		return len(v) == 0
	case wire.Object:
		return len(v) == 0
	}
	return slices.Contains([]wire.Value{nil, false, "", wire.Int("0"), 0.0}, v)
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
