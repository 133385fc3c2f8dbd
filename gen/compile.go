package gen

import (
	"fmt"
	"maps"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// compiler turns the specs of a project file into generators.
type compiler struct {
	earlier      []spec   // the positional arguments that a spec may refer to
	conversation bool     // whether the specs that need a workspace are available
	tools        []string // the tools that arguments_of may name
}

// formKeys gives, for the key that says what a table is, the other keys that it may have.
var formKeys = map[string][]string{
	"gen": {"min", "max"}, "const": nil, "json": nil, "choice": nil, "one_of": {"weights"},
	"list": {"min", "max", "tag"}, "tuple": {"tag"}, "object": nil, "dict": {"keys", "min", "max"},
	"concat": nil, "join": {"sep", "min", "max"}, "pattern": nil, "json_of": nil, "bytes_of": nil,
	"piece_of": {"min", "max"}, "glob_of": nil, "index_of": {"min", "max"}, "schema": nil,
	"pool": {"of"}, "arguments_of": nil,
}

// plainNames are the generators that take no bounds.
var plainNames = map[string]spec{
	"bool": boolSpec, "null": nullSpec, "slice": sliceSpec(), "value": valueSpec(false), "any-value": valueSpec(true),
}

func (c compiler) decoded(place string, raw any) (spec, error) {
	v, err := wire.From(raw)
	if err != nil {
		return spec{}, fmt.Errorf("%s: %w", place, err)
	}
	return c.compile(place, v)
}

func (c compiler) compile(place string, v wire.Value) (spec, error) {
	if name, ok := v.(string); ok {
		return c.named(table{place: place}, name)
	}
	members, ok := v.(wire.Object)
	if !ok {
		return spec{}, fmt.Errorf("%s: got %s, want a generator's name or a table; a literal is written { const = ... }",
			place, wire.Encode(v))
	}
	t := table{place, members}
	form, err := t.form()
	if err != nil {
		return spec{}, err
	}
	return c.form(t, form)
}

// form returns the key that says what the table is, and checks the other keys.
func (t table) form() (string, error) {
	forms := slices.Sorted(maps.Keys(formKeys))
	at := slices.IndexFunc(t.Object, func(m wire.Member) bool { return slices.Contains(forms, m.Key) })
	if at < 0 {
		for _, m := range t.Object {
			if !slices.Contains([]string{"min", "max", "weights", "tag", "keys", "sep", "of"}, m.Key) {
				return "", t.errorf("", "unknown key %q; %s", m.Key, cases.Suggest(m.Key, forms))
			}
		}
		return "", t.errorf("", `the table does not say what to generate; add a key such as gen = "int"`)
	}
	form := t.Object[at].Key
	for _, m := range t.Object {
		known := append([]string{form, "optional"}, formKeys[form]...)
		switch {
		case m.Key == "optional":
			return "", t.errorf(m.Key, "only a positional argument can be optional; an object's optional key ends in ?")
		case slices.Contains(known, m.Key):
		case slices.Contains(forms, m.Key):
			return "", t.errorf("", "%s and %s cannot share a table; nest one in the other", form, m.Key)
		default:
			return "", t.errorf("", "unknown key %q beside %s; %s", m.Key, form, cases.Suggest(m.Key, known))
		}
	}
	return form, nil
}

func (c compiler) named(t table, name string) (spec, error) {
	switch name {
	case "int":
		r, err := t.intRange("min", "max")
		return r.spec(), err
	case "float", "any-float":
		r, err := t.floatRange("min", "max")
		r.special = name == "any-float"
		return r.spec(), err
	}
	b, err := t.bounds("min", "max")
	if err != nil {
		return spec{}, err
	}
	if kind, ok := textKinds[name]; ok {
		if b == unbounded {
			return kind.spec(b), nil
		}
		_, err := t.filtered(kind.spec(b))
		return kind.spec(b), err
	}
	switch name {
	case "bytes":
		return bytesSpec(b), nil
	case "lines":
		line := textKinds["line"].spec(unbounded)
		return list(oneOf([]spec{line, plainText.spec(unbounded)}, []int{7, 1}), b), nil
	}
	found, ok := plainNames[name]
	if draw, inWorld := worldNames[name]; inWorld {
		if !c.conversation {
			return spec{}, t.errorf("", "%s is only for tools and scenes, which have a workspace", name)
		}
		found, ok = spec{draw: func(s *source) wire.Value { return draw(s) }, allows: isString}, true
	}
	switch {
	case !ok:
		return spec{}, t.errorf("", "unknown generator %q; %s", name, cases.Suggest(name, c.names()))
	case b != unbounded:
		return spec{}, t.errorf("", "%s takes no min or max", name)
	}
	return found, nil
}

func (c compiler) names() []string {
	names := []string{"int", "float", "any-float", "bytes", "lines"}
	names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(textKinds)), maps.Keys(plainNames))
	if c.conversation {
		names = slices.AppendSeq(names, maps.Keys(worldNames))
	}
	slices.Sort(names)
	return names
}
