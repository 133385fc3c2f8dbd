package search

import (
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// maxNodes bounds the parts of an input that can be edited.
const maxNodes = 400

// node is one part of an input: an argument, an item, a key, or a value within JSON text.
type node struct {
	value wire.Value
	// place is the path to it. The items of a list have one place, so like parts of two inputs can be paired.
	place string
	isKey bool
	// with returns the input with another value here.
	with func(wire.Value) wire.Object
}

type walker struct {
	nodes     []node
	readsJSON bool
}

// nodesOf returns the parts of an input. If readsJSON is set, they include those of any JSON within its strings.
func nodesOf(input wire.Object, readsJSON bool) []node {
	w := walker{readsJSON: readsJSON}
	for _, m := range input {
		with := func(v wire.Value) wire.Object { return input.With(m.Key, v) }
		items, isArray := m.Value.(wire.Array)
		if !isArray || m.Key != "args" && m.Key != "calls" {
			w.walk(m.Value, m.Key, with)
			continue
		}
		w.nodes = append(w.nodes, node{value: items, place: m.Key, with: with})
		for i, item := range items {
			if call, ok := item.(wire.Object); ok && m.Key == "calls" {
				w.methodCall(call, withItem(items, i, with))
			} else {
				w.walk(item, m.Key+string(wire.IntOf(i)), withItem(items, i, with))
			}
		}
	}
	return w.nodes
}

// methodCall walks the arguments of one call in an object's case, but for those that stand for an earlier result.
func (w *walker) methodCall(call wire.Object, with func(wire.Value) wire.Object) {
	method, _ := call.Get("method").(string)
	argument := func(v wire.Value, name string, with func(wire.Value) wire.Object) {
		if _, isResult := cases.AsEarlierResult(v); !isResult {
			w.walk(v, method+"("+name+")", with)
		}
	}
	args, _ := call.Get("args").(wire.Array)
	withArgs := func(v wire.Value) wire.Object { return with(call.With("args", v)) }
	for i, v := range args {
		argument(v, string(wire.IntOf(i)), withItem(args, i, withArgs))
	}
	kwargs, _ := call.Get("kwargs").(wire.Object)
	for _, m := range kwargs {
		argument(m.Value, m.Key, func(v wire.Value) wire.Object { return with(call.With("kwargs", kwargs.With(m.Key, v))) })
	}
}

func withItem(items wire.Array, i int, with func(wire.Value) wire.Object) func(wire.Value) wire.Object {
	return func(v wire.Value) wire.Object {
		out := slices.Clone(items)
		out[i] = v
		return with(out)
	}
}

func (w *walker) walk(v wire.Value, place string, with func(wire.Value) wire.Object) {
	if len(w.nodes) >= maxNodes {
		return
	}
	if kind, inner := wire.Tag(v); kind != "" {
		w.walk(inner, place+"$"+kind, func(v wire.Value) wire.Object {
			if text, ok := v.(string); ok && kind == "bytes" {
				v = asLatin1(text)
			}
			return with(wire.Tagged(kind, v))
		})
		return
	}
	w.nodes = append(w.nodes, node{value: v, place: place, with: with})
	switch v := v.(type) {
	case wire.Array:
		for i, item := range v {
			w.walk(item, place+"[]", withItem(v, i, with))
		}
	case wire.Object:
		w.members(v, place, with)
	case string:
		if w.readsJSON {
			w.documents(v, place, with)
		}
	}
}

func (w *walker) members(o wire.Object, place string, with func(wire.Value) wire.Object) {
	for i, m := range o {
		w.walk(m.Value, place+"."+m.Key, func(v wire.Value) wire.Object { return with(o.With(m.Key, v)) })
		if place == "kwargs" || len(w.nodes) >= maxNodes {
			continue
		}
		w.nodes = append(w.nodes, node{value: m.Key, place: place + "{}", isKey: true, with: func(v wire.Value) wire.Object {
			out := slices.Clone(o)
			out[i].Key, _ = v.(string)
			return with(out)
		}})
	}
}

// documents walks each JSON object or array within a text.
func (w *walker) documents(text, place string, with func(wire.Value) wire.Object) {
	const maxFailures = 8
	for from, failures := 0, 0; failures < maxFailures; {
		skip := strings.IndexAny(text[from:], "{[")
		if skip < 0 {
			return
		}
		begin := from + skip
		end := begin + bracketed(text[begin:])
		v, err := wire.Parse([]byte(text[begin:end]))
		if err != nil {
			from = begin + 1
			failures++
			continue
		}
		w.walk(v, place+"<>", func(v wire.Value) wire.Object { return with(text[:begin] + string(wire.Encode(v)) + text[end:]) })
		from = end
	}
}

// bracketed returns the length of the text up to the bracket that closes its first one, or 0.
func bracketed(text string) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// asLatin1 spells each character that is no byte as its UTF-8 bytes.
func asLatin1(text string) string {
	var out []rune
	for _, r := range text {
		if r <= 0xFF {
			out = append(out, r)
			continue
		}
		for _, b := range []byte(string(r)) {
			out = append(out, rune(b))
		}
	}
	return string(out)
}
