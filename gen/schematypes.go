package gen

import (
	"fmt"
	"slices"

	"taidiff/cases/wire"
)

func (c *schemaCompiler) ofType(t table, name string) (spec, error) {
	switch name {
	case "null":
		return nullSpec, nil
	case "boolean":
		return boolSpec, nil
	case "string":
		return c.text(t)
	case "array":
		return c.array(t)
	case "object":
		return c.object(t)
	}
	if t.has("format") && t.Get("type") == name {
		return spec{}, t.errorf("format", "a number's format is not supported; give minimum and maximum")
	}
	ints, noInts := t.intRange(typeKeywords["number"]...)
	if name == "integer" {
		return ints.spec(), noInts
	}
	floats, err := t.floatRange(typeKeywords["number"]...)
	if err != nil || noInts != nil {
		return floats.spec(), err
	}
	return oneOf([]spec{floats.spec(), ints.spec()}, []int{2, 1}), nil
}

func (c *schemaCompiler) text(t table) (spec, error) {
	c.strings = true
	b, err := t.bounds("minLength", "maxLength")
	switch {
	case err != nil:
		return spec{}, err
	case t.Get("format") == "bytes" && !t.has("pattern"):
		return bytesSpec(b), nil
	case t.has("format"):
		return spec{}, t.errorf("format", `%s is not supported; use a pattern, or "bytes" without one`, wire.Encode(t.Get("format")))
	case !t.has("pattern"):
		return plainText.spec(b), nil
	}
	expr, err := t.text("pattern")
	if err != nil {
		return spec{}, err
	}
	matching, err := pattern(expr, false, b)
	if err != nil {
		return spec{}, t.errorf("pattern", "%w", err)
	}
	return t.filtered(matching)
}

// inner compiles the schema of a container's content. A missing one allows anything.
func (c *schemaCompiler) inner(place string, v wire.Value) (spec, error) {
	if v == nil {
		v = true
	}
	c.nesting++
	defer func() { c.nesting-- }()
	return c.compile(place, v)
}

func (c *schemaCompiler) array(t table) (spec, error) {
	b, err := t.bounds("minItems", "maxItems")
	if err != nil {
		return spec{}, err
	}
	var out spec
	if t.has("prefixItems") {
		out, err = c.prefixed(t, b)
	} else {
		out, err = c.inner(t.at("items"), t.Get("items"))
		out = list(out, b)
	}
	if err != nil || t.Get("uniqueItems") != true {
		return out, err
	}
	loose := out.draw
	out.draw = func(s *source) wire.Value { return distinct(loose(s)) }
	return c.filter(t, out, func(v wire.Value) bool { return sizeOf(distinct(v)) == sizeOf(v) }), nil
}

// prefixed compiles an array whose first items each have a schema. Further items are drawn only to reach minItems.
func (c *schemaCompiler) prefixed(t table, b bounds) (spec, error) {
	items, err := t.items("prefixItems")
	if err != nil {
		return spec{}, err
	}
	parts := make([]spec, min(max(len(items), b.min), b.max))
	for i := range parts {
		place, schema := t.at("items"), t.Get("items")
		if i < len(items) {
			place, schema = fmt.Sprintf("%s[%d]", t.at("prefixItems"), i), items[i]
		}
		if parts[i], err = c.inner(place, schema); err != nil {
			return spec{}, err
		}
	}
	return tuple(parts), nil
}

// distinct returns an array without its repeats. As in JSON Schema, 1.0 repeats 1.
func distinct(array wire.Value) wire.Array {
	items, _ := array.(wire.Array)
	seen := map[wire.Value]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(v wire.Value) bool {
		var key wire.Value = string(wire.Encode(v))
		if f, ok := asFloat(v); ok {
			key = f
		}
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

// properties returns an object schema's named keys, each with its schema, and those that are required.
func properties(t table) (named wire.Object, required wire.Array, err error) {
	named, ok := t.Get("properties").(wire.Object)
	if !ok && t.Get("properties") != nil {
		return nil, nil, t.errorf("properties", "want an object with a schema for each key")
	}
	required, ok = t.Get("required").(wire.Array)
	if !ok && t.Get("required") != nil || slices.ContainsFunc(required, func(v wire.Value) bool { return !isString(v) }) {
		return nil, nil, t.errorf("required", "want an array of keys")
	}
	for _, key := range required {
		if _, ok := named.Lookup(asText(key)); !ok {
			named = named.With(asText(key), t.Get("additionalProperties"))
		}
	}
	return named, required, nil
}

func (c *schemaCompiler) object(t table) (spec, error) {
	named, required, err := properties(t)
	if err != nil {
		return spec{}, err
	}
	fields := make([]field, len(named))
	for i, m := range named {
		value, err := c.inner(t.at("properties."+m.Key), m.Value)
		if err != nil {
			return spec{}, err
		}
		fields[i] = field{value, m.Key, !among(required, m.Key)}
	}
	extra := t.Get("additionalProperties")
	if extra == false {
		return object(fields, nil), nil
	}
	before := c.strings
	others, err := c.inner(t.at("additionalProperties"), extra)
	if len(fields) == 0 {
		c.strings = true
		return dict(plainText.spec(unbounded), others, unbounded), err
	}
	c.strings = before
	return object(fields, &others), err
}
