package gen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// maxSchemaNodes bounds a schema once its references are expanded.
const maxSchemaNodes = 20_000

var (
	annotations = strings.Fields("title description default examples deprecated readOnly writeOnly $schema $id " +
		"$comment $defs definitions discriminator")
	// typeKeywords gives the constraints of each type. A schema with no type gets those that its keywords imply.
	typeKeywords = map[string][]string{
		"null": nil, "boolean": nil, "integer": nil,
		"number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"},
		"string": {"minLength", "maxLength", "pattern", "format"},
		"array":  {"items", "prefixItems", "minItems", "maxItems", "uniqueItems"},
		"object": {"properties", "required", "additionalProperties"},
	}
	schemaKeywords = slices.Concat(strings.Fields("type enum const anyOf oneOf allOf nullable $ref"),
		typeKeywords["number"], typeKeywords["string"], typeKeywords["array"], typeKeywords["object"])
)

// schemaCompiler compiles one JSON Schema, or parts of one.
type schemaCompiler struct {
	root        wire.Value
	open        []*refSpec // These references are being compiled, outermost first.
	nesting     int        // So many containers enclose the schema being compiled.
	nodes       int
	filters     []placedFilter // These cannot be probed until every reference is resolved.
	holdsString bool           // A value can hold a string that the schema does not spell out.
}

// placedFilter is a filter with the table that its errors name.
type placedFilter struct {
	*filterSpec
	table table
}

// probe makes what has been compiled ready to draw from.
func (c *schemaCompiler) probe() error {
	for _, filter := range c.filters {
		if err := filter.probe(); err != nil {
			return filter.table.errorf("", "%w", err)
		}
	}
	return nil
}

func (c *schemaCompiler) filter(t table, inner spec, keep func(wire.Value) bool) spec {
	filter := &filterSpec{inner: inner, keep: keep}
	c.filters = append(c.filters, placedFilter{filter, t})
	return filter
}

// constraints returns a schema without its annotations.
func constraints(place string, v wire.Value) (table, error) {
	members, ok := v.(wire.Object)
	t := table{place: place}
	if !ok && v != true {
		return t, t.errorf("", "got %s, want a JSON Schema", wire.Encode(v))
	}
	for _, m := range members {
		switch {
		case slices.Contains(schemaKeywords, m.Key):
			t.Object = append(t.Object, m)
		case !slices.Contains(annotations, m.Key) && !strings.HasPrefix(m.Key, "x-"):
			return t, t.errorf("", "the keyword %q is not supported; %s", m.Key, cases.Suggest(m.Key, schemaKeywords))
		}
	}
	return t, nil
}

func (t table) without(key string) table { return table{t.place, t.Without(key)} }

func (c *schemaCompiler) compile(place string, v wire.Value) (spec, error) {
	t, err := constraints(place, v)
	c.nodes++
	if c.nodes > maxSchemaNodes {
		err = fmt.Errorf("%.60s: the schema has over %d parts once $ref is expanded", place, maxSchemaNodes)
	}
	switch {
	case err != nil:
		return nil, err
	case t.has("nullable"):
		inner, err := c.compile(place, t.Without("nullable"))
		if err != nil || t.Get("nullable") != true {
			return inner, err
		}
		return oneOf([]spec{inner, nullSpec}, []int{4, 1}), nil
	case t.has("$ref"):
		return c.reference(t)
	case t.has("allOf"):
		return c.allOf(t)
	case t.has("const"):
		return c.enum(t.without("const"), wire.Array{t.Get("const")})
	case t.has("enum"):
		values, err := t.items("enum")
		if err != nil {
			return nil, err
		}
		return c.enum(t.without("enum"), values)
	case t.has("anyOf"):
		return c.branches(t, "anyOf")
	case t.has("oneOf"):
		return c.branches(t, "oneOf")
	}
	return c.typed(t)
}

// enum compiles a choice among the values that fit the rest of the schema.
func (c *schemaCompiler) enum(rest table, values wire.Array) (spec, error) {
	if len(rest.Object) == 0 {
		return choiceSpec(values), nil
	}
	before := c.holdsString
	others, err := c.compile(rest.place, rest.Object)
	c.holdsString = before
	if err != nil {
		return nil, err
	}
	return c.filter(rest, choiceSpec(values), others.allows), nil
}

// merge returns one schema that means both. It refuses what would take more than joining their keys.
func merge(t table, other wire.Value) (wire.Object, error) {
	more, err := constraints(t.place, other)
	out := t.Object
	for _, m := range more.Object {
		old, clash := out.Lookup(m.Key)
		oldKeys, _ := old.(wire.Array)
		newKeys, isArray := m.Value.(wire.Array)
		switch {
		case isArray && m.Key == "required":
			m.Value = slices.Concat(oldKeys, newKeys)
		case clash && !wire.Equal(old, m.Value):
			return nil, t.errorf(m.Key, "two schemas that both set this cannot be combined; write them as one")
		}
		out = out.With(m.Key, m.Value)
	}
	return out, err
}

func (c *schemaCompiler) allOf(t table) (spec, error) {
	parts, err := t.items("allOf")
	t = t.without("allOf")
	for _, part := range parts {
		if err == nil {
			t.Object, err = merge(t, part)
		}
	}
	if err != nil {
		return nil, err
	}
	return c.compile(t.place, t.Object)
}

// branches compiles anyOf or oneOf. A value of oneOf must fit exactly one branch.
func (c *schemaCompiler) branches(t table, key string) (spec, error) {
	items, err := t.items(key)
	if err != nil {
		return nil, err
	}
	specs := make([]spec, len(items))
	for i, item := range items {
		rest := table{fmt.Sprintf("%s[%d]", t.at(key), i), t.Without(key)}
		merged, err := merge(rest, item)
		if err != nil {
			return nil, err
		}
		if specs[i], err = c.compile(rest.place, merged); err != nil {
			return nil, err
		}
	}
	if key == "anyOf" {
		return oneOf(specs, nil), nil
	}
	return c.filter(t, oneOf(specs, nil), func(v wire.Value) bool {
		fitting := 0
		for _, branch := range specs {
			if branch.allows(v) {
				fitting++
			}
		}
		return fitting == 1
	}), nil
}

// typed compiles a schema by its types.
func (c *schemaCompiler) typed(t table) (spec, error) {
	known := slices.Sorted(maps.Keys(typeKeywords))
	types, isList := t.Get("type").(wire.Array)
	if t.has("type") && (!isList || len(types) == 0) {
		types = wire.Array{t.Get("type")}
	}
	for _, name := range known {
		if !t.has("type") && slices.ContainsFunc(typeKeywords[name], t.has) {
			types = append(types, name)
		}
	}
	if len(types) == 0 {
		c.holdsString = true
		return plainValues, nil
	}
	specs := make([]spec, len(types))
	for i, v := range types {
		name := asText(v)
		if !slices.Contains(known, name) {
			return nil, t.errorf("type", "unknown type %q; %s", name, cases.Suggest(name, known))
		}
		var err error
		if specs[i], err = c.ofType(t, name); err != nil {
			return nil, err
		}
	}
	return oneOf(specs, nil), nil
}
