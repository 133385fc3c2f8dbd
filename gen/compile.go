package gen

import (
	"fmt"
	"maps"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// compiler turns what a project file says into specs. Each error begins with the place of the mistake.
type compiler struct {
	earlier      []spec   // A spec may refer to these positional arguments.
	conversation bool     // The specs that need a workspace are available.
	tools        []string // The form arguments_of may name these.
	strict       bool     // The specs are for Function.Edits.
}

// decoded compiles a spec as the TOML library decoded it.
func (c compiler) decoded(place string, raw any) (spec, error) {
	v, err := wire.From(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	return c.compile(place, v)
}

func (c compiler) compile(place string, v wire.Value) (spec, error) {
	switch v := v.(type) {
	case string:
		return c.named(table{place: place}, v)
	case wire.Object:
		t := table{place, v}
		found, err := t.form()
		if err != nil {
			return nil, err
		}
		compiled, err := found.compile(c, t)
		if c.strict {
			compiled = stricter(compiled)
		}
		return compiled, err
	}
	return nil, fmt.Errorf("%s: got %s, want a generator's name or a table; a literal is written { const = ... }",
		place, wire.Encode(v))
}

// form returns the form that a table has, and checks its other keys.
func (t table) form() (form, error) {
	all := forms()
	formKeys := slices.Sorted(maps.Keys(all))
	at := slices.IndexFunc(t.Object, func(m wire.Member) bool { return slices.Contains(formKeys, m.Key) })
	if at < 0 {
		return form{}, t.noForm(formKeys)
	}
	key := t.Object[at].Key
	known := append([]string{key, "optional"}, all[key].otherKeys...)
	for _, m := range t.Object {
		switch {
		case m.Key == "optional":
			return form{}, t.errorf(m.Key,
				"only a positional argument can be optional; an object's optional key ends in ?")
		case slices.Contains(known, m.Key):
		case slices.Contains(formKeys, m.Key):
			return form{}, t.errorf("", "%s and %s cannot share a table; nest one in the other", key, m.Key)
		default:
			return form{}, t.errorf("", "unknown key %q beside %s; %s", m.Key, key, cases.Suggest(m.Key, known))
		}
	}
	return all[key], nil
}

// noForm returns the error for a table in which no key names a form.
func (t table) noForm(formKeys []string) error {
	var otherKeys []string
	for _, f := range forms() {
		otherKeys = append(otherKeys, f.otherKeys...)
	}
	for _, m := range t.Object {
		if !slices.Contains(otherKeys, m.Key) {
			return t.errorf("", "unknown key %q; %s", m.Key, cases.Suggest(m.Key, formKeys))
		}
	}
	return t.errorf("", `the table does not say what to generate; add a key such as gen = "int"`)
}

// named compiles a name, with the bounds that t gives.
func (c compiler) named(t table, name string) (spec, error) {
	found, ok := names[name]
	switch {
	case !ok:
		return nil, t.errorf("", "unknown generator %q; %s", name, cases.Suggest(name, c.names()))
	case found.conversationOnly && !c.conversation:
		return nil, t.errorf("", "%s is only for tools and scenes, which have a workspace", name)
	}
	return found.compile(t, name)
}

// names returns the names that are available here, sorted.
func (c compiler) names() []string {
	all := slices.Sorted(maps.Keys(names))
	return slices.DeleteFunc(all, func(name string) bool { return names[name].conversationOnly && !c.conversation })
}

// fixedName returns the name of a spec that takes no bounds.
func fixedName(of spec) name {
	return name{compile: func(t table, name string) (spec, error) {
		b, err := t.bounds("min", "max")
		if b != unbounded {
			return nil, t.errorf("", "%s takes no min or max", name)
		}
		return of, err
	}}
}

func workspaceName(draw func(*source) string) name {
	fixed := fixedName(workspaceSpec(draw))
	fixed.conversationOnly = true
	return fixed
}

func textName(kind textKind) name {
	return name{compile: func(t table, _ string) (spec, error) {
		b, err := t.bounds("min", "max")
		if err == nil && b != unbounded {
			_, err = t.filtered(textSpec{kind, b}) // This only checks that the bounds leave a value.
		}
		return textSpec{kind, b}, err
	}}
}

func compileLines(t table, _ string) (spec, error) {
	b, err := t.bounds("min", "max")
	line := oneOf([]spec{textSpec{lineText, unbounded}, textSpec{plainText, unbounded}}, []int{7, 1})
	return listSpec{line, b}, err
}

func compileBytes(t table, _ string) (spec, error) {
	b, err := t.bounds("min", "max")
	return bytesSpec{b}, err
}

func compileInt(t table, _ string) (spec, error) { return t.intSpec("min", "max") }

func compileFloat(t table, name string) (spec, error) {
	floats, err := t.floatSpec("min", "max")
	floats.nonFinite = name == "any-float"
	return floats, err
}
