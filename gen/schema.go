package gen

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// maxSchemaNodes bounds a schema once its references are expanded.
const maxSchemaNodes = 20_000

var (
	annotations = strings.Fields("title description default examples deprecated readOnly writeOnly $schema $id $comment " +
		"$defs definitions discriminator")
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
	root    wire.Value
	open    []*reference // those being compiled, outermost first
	nesting int          // containers around the schema being compiled
	nodes   int
	probes  []func() error // of filters, which cannot draw until every reference is resolved
	strings bool           // whether a value can hold a string that the schema does not spell out
}

type reference struct {
	path    string
	nesting int
	target  spec
}

func schemaSpec(t table) (spec, error) {
	root := t.Get("schema")
	if isString(root) {
		var err error
		if root, err = t.parsed("schema"); err != nil {
			return spec{}, err
		}
	}
	c := &schemaCompiler{root: root}
	out, err := c.compile(t.at("schema"), root)
	if err != nil {
		return spec{}, err
	}
	return out, c.probe()
}

// probe makes what has been compiled ready to draw from.
func (c *schemaCompiler) probe() error {
	for _, probe := range c.probes {
		if err := probe(); err != nil {
			return err
		}
	}
	return nil
}

func (c *schemaCompiler) filter(t table, inner spec, keep func(wire.Value) bool) spec {
	out, probe := filter(inner, keep)
	c.probes = append(c.probes, func() error {
		if err := probe(); err != nil {
			return t.errorf("", "%w", err)
		}
		return nil
	})
	return out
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
	if c.nodes++; c.nodes > maxSchemaNodes {
		err = fmt.Errorf("%.60s: the schema has over %d parts once $ref is expanded", place, maxSchemaNodes)
	}
	switch {
	case err != nil:
		return spec{}, err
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
			return spec{}, err
		}
		return c.enum(t.without("enum"), values)
	case t.has("anyOf"):
		return c.branches(t, "anyOf")
	case t.has("oneOf"):
		return c.branches(t, "oneOf")
	}
	return c.typed(t)
}

func (c *schemaCompiler) enum(rest table, values wire.Array) (spec, error) {
	if len(rest.Object) == 0 {
		return choice(values), nil
	}
	before := c.strings
	others, err := c.compile(rest.place, rest.Object)
	c.strings = before
	return c.filter(rest, choice(values), others.allows), err
}

// merge returns one schema that means both. It refuses what would take more than joining their keys.
func merge(t table, other wire.Value) (wire.Object, error) {
	more, err := constraints(t.place, other)
	out := t.Object
	for _, m := range more.Object {
		old, clash := out.Lookup(m.Key)
		oldKeys, _ := old.(wire.Array)
		switch newKeys, ok := m.Value.(wire.Array); {
		case ok && m.Key == "required":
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
		return spec{}, err
	}
	return c.compile(t.place, t.Object)
}

func (c *schemaCompiler) branches(t table, key string) (spec, error) {
	items, err := t.items(key)
	if err != nil {
		return spec{}, err
	}
	specs := make([]spec, len(items))
	for i, item := range items {
		rest := table{fmt.Sprintf("%s[%d]", t.at(key), i), t.Without(key)}
		merged, err := merge(rest, item)
		if err != nil {
			return spec{}, err
		}
		if specs[i], err = c.compile(rest.place, merged); err != nil {
			return spec{}, err
		}
	}
	if key == "anyOf" {
		return oneOf(specs, nil), nil
	}
	return c.filter(t, oneOf(specs, nil), func(v wire.Value) bool {
		allows := func(one spec) bool { return one.allows(v) }
		return !slices.ContainsFunc(specs[slices.IndexFunc(specs, allows)+1:], allows)
	}), nil
}

func (c *schemaCompiler) reference(t table) (spec, error) {
	path, err := t.text("$ref")
	if err != nil {
		return spec{}, err
	}
	target, ok := resolve(c.root, path)
	if !ok {
		return spec{}, t.errorf("$ref", "%q is not in this schema; only local references such as #/$defs/name work", path)
	}
	merged, err := merge(t.without("$ref"), target)
	if err != nil {
		return spec{}, err
	}
	identity := string(wire.Encode(t.Object))
	for i, ref := range c.open {
		if ref.path != identity {
			continue
		}
		if ref.nesting == c.nesting {
			return spec{}, t.errorf("$ref", "%q refers to itself with no array or object in between", path)
		}
		return spec{
			loop: i + 1,
			draw: func(s *source) wire.Value {
				s.loops++
				defer func() { s.loops-- }()
				return ref.target.draw(s)
			},
			allows: func(v wire.Value) bool { return ref.target.allows(v) },
		}, nil
	}
	ref := &reference{path: identity, nesting: c.nesting}
	c.open = append(c.open, ref)
	if ref.target, err = c.compile(t.place, merged); err == nil && ref.target.loop == len(c.open) {
		err = t.errorf("$ref", "%q always contains itself, so it has no finite value", path)
	}
	c.open = c.open[:len(c.open)-1]
	return ref.target, err
}

// resolve follows a JSON Pointer that is written as a URL's fragment.
func resolve(v wire.Value, path string) (wire.Value, bool) {
	path, err := url.PathUnescape(path)
	steps := strings.Split(path, "/")
	ok := err == nil && steps[0] == "#"
	for _, step := range steps[1:] {
		items, _ := v.(wire.Array)
		members, _ := v.(wire.Object)
		v = members.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
			v = items[i]
		}
	}
	return v, ok && v != nil
}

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
		c.strings = true
		return plainNames["value"], nil
	}
	specs := make([]spec, len(types))
	for i, v := range types {
		name := asText(v)
		if !slices.Contains(known, name) {
			return spec{}, t.errorf("type", "unknown type %q; %s", name, cases.Suggest(name, known))
		}
		var err error
		if specs[i], err = c.ofType(t, name); err != nil {
			return spec{}, err
		}
	}
	return oneOf(specs, nil), nil
}
