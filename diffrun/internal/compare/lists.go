package compare

import (
	"slices"
	"strconv"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// label tells the items of a list apart: a message by its role, a block by its type, an event by its name.
func (w *walker) label(item wire.Value) string {
	if w.channel == cases.Result {
		return ""
	}
	var label string
	switch item := item.(type) {
	case wire.Object:
		label, _ = item.Get("role").(string)
		if label == "" {
			label, _ = item.Get("type").(string)
		}
	case wire.Array:
		if len(item) > 0 && w.channel == cases.Events {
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
		w.value(s.item(strconv.Itoa(i), w.label(ref[i]), w.sharedCall(ref[i], port[j])), ref[i], port[j], depth+1)
	}
	if w.channel == cases.Requests || w.channel == cases.Messages {
		w.noteCalls(ref)
	}
	refNames, portNames := toolNames(ref), toolNames(port)
	if refNames != nil && portNames != nil && !wire.Equal(refNames, portNames) {
		d := w.items(refNames, portNames)
		d.Changes = oddNames(refNames, portNames)
		d.Alone.Port = slices.Clone(portNames)
		for j, name := range portNames {
			if !slices.Contains(refNames, name) { // No other difference is about an extra tool's schema.
				d.Alone.Port[j] = port[j]
			}
		}
		w.add(s, d)
		// A missing tool must not hide that the others are out of order.
		a, b := shared(refNames, portNames), shared(portNames, refNames)
		if len(a) < max(len(refNames), len(portNames)) && !wire.Equal(a, b) {
			w.add(s, w.items(a, b))
		}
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
	if len(ref) == len(port) || w.channel == cases.Result {
		w.add(s, w.items(ref, port))
		return
	}
	// The items that line up are compared too, so that a known difference in their number hides no other.
	pairs := w.align(ref, port)
	var odd []string
	for side, items := range []wire.Array{ref, port} {
		paired := map[int]bool{}
		for _, p := range pairs {
			paired[p[side]] = true
		}
		for i, item := range items {
			if !paired[i] && w.label(item) != "" {
				odd = append(odd, w.label(item))
			}
		}
	}
	slices.Sort(odd)
	d := w.items(ref, port)
	d.Way.Labels = strings.Join(slices.Compact(odd), ", ")
	d.Alone.Port = slices.Clone(port)
	for _, p := range pairs {
		d.Alone.Port[p[1]] = ref[p[0]]
	}
	w.add(s, d)
	for _, p := range pairs {
		pair(p[0], p[1])
	}
}

// maxAlign bounds the table of align. Longer lists are paired by position.
const maxAlign = 1 << 20

// align pairs the items of two lists in order: equal ones above all, and otherwise those with the same label.
func (w *walker) align(ref, port wire.Array) (pairs [][2]int) {
	if len(ref)*len(port) > maxAlign {
		for i := range min(len(ref), len(port)) {
			pairs = append(pairs, [2]int{i, i})
		}
		return pairs
	}
	ids := map[string]int{}
	describe := func(items wire.Array) (out [][2]int) {
		for _, item := range items {
			var both [2]int
			for n, text := range []string{string(wire.Encode(item)), " " + w.label(item)} {
				if ids[text] == 0 {
					ids[text] = len(ids) + 1
				}
				both[n] = ids[text]
			}
			out = append(out, both)
		}
		return out
	}
	a, b := describe(ref), describe(port)
	worth := func(i, j int) int32 {
		switch {
		case a[i][0] == b[j][0]:
			return 3
		case a[i][1] == b[j][1]:
			return 1
		}
		return -1
	}
	width := len(b) + 1
	best := make([]int32, (len(a)+1)*width) // of the items from i and j on
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			best[i*width+j] = max(best[(i+1)*width+j], best[i*width+j+1], best[(i+1)*width+j+1]+worth(i, j))
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch best[i*width+j] {
		case best[(i+1)*width+j+1] + worth(i, j):
			pairs = append(pairs, [2]int{i, j})
			i++
			j++
		case best[(i+1)*width+j]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// items describes two lists that differ in their order or in which items they have.
func (w *walker) items(ref, port wire.Array) Diff {
	d := Diff{Way: Way{Kind: OtherItems}, Ref: ref, Port: port, Alone: Both[wire.Array]{ref, port}}
	inResult := w.channel == cases.Result
	switch {
	case len(port) < len(ref):
		d.Way.Kind = FewerItems
		d.Detail = "by " + strconv.Itoa(len(ref)-len(port))
		if inResult && !subsequence(port, ref, wire.Equal) {
			d.Way.Kind = FewerAndOtherItems
		}
	case len(port) > len(ref):
		d.Way.Kind = MoreItems
		d.Detail = "by " + strconv.Itoa(len(port)-len(ref))
		if inResult && !subsequence(ref, port, wire.Equal) {
			d.Way.Kind = MoreAndOtherItems
		}
	case sameItems(ref, port):
		d.Way.Kind = ItemOrder
	}
	if inResult && d.Way.Kind != ItemOrder {
		d.RefOnly, d.PortOnly, _ = surplus(scalars(nil, ref), scalars(nil, port))
	}
	return d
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

// ToolName returns the name in a tool's schema, in any API's shape.
func ToolName(schema wire.Value) string {
	name, _ := toolOf(schema).Get("name").(string)
	return name
}

// toolOf returns the part of a schema that holds the name and the parameters.
func toolOf(schema wire.Value) wire.Object {
	o, _ := schema.(wire.Object)
	if function, ok := o.Get("function").(wire.Object); ok {
		return function
	}
	return o
}

// toolNames returns the items' names if they are tool schemas, each with a name of its own. Otherwise it returns nil.
func toolNames(items wire.Array) wire.Array {
	var out wire.Array
	seen := map[string]bool{}
	for _, item := range items {
		o, name := toolOf(item), ToolName(item)
		if name == "" || seen[name] || o.Get("parameters") == nil && o.Get("input_schema") == nil {
			return nil
		}
		seen[name] = true
		out = append(out, name)
	}
	return out
}

// shared returns those names that others has too.
func shared(names, others wire.Array) wire.Array {
	return slices.DeleteFunc(slices.Clone(names), func(name wire.Value) bool { return !slices.Contains(others, name) })
}

// oddNames lists the names that the port lacks, and those that it adds, as in "-read +view".
func oddNames(ref, port wire.Array) string {
	var odd []string
	for _, name := range slices.Concat(ref, port) {
		text, _ := name.(string)
		if !slices.Contains(port, name) {
			odd = append(odd, "-"+text)
		} else if !slices.Contains(ref, name) {
			odd = append(odd, "+"+text)
		}
	}
	return strings.Join(odd, " ")
}

func sameItems(a, b wire.Array) bool {
	count := map[string]int{}
	for _, item := range a {
		count[string(wire.Encode(item))]++
	}
	for _, item := range b {
		key := string(wire.Encode(item))
		count[key]--
		if count[key] < 0 {
			return false
		}
	}
	return len(a) == len(b)
}
