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
		return nil, t.errorf("format", "a number's format is not supported; give minimum and maximum")
	}
	ints, noInts := t.intSpec(typeKeywords["number"]...)
	if name == "integer" {
		return ints, noInts
	}
	floats, err := t.floatSpec(typeKeywords["number"]...)
	if err != nil || noInts != nil {
		return floats, err
	}
	return oneOf([]spec{floats, ints}, []int{2, 1}), nil
}

func (c *schemaCompiler) text(t table) (spec, error) {
	c.holdsString = true
	b, err := t.bounds("minLength", "maxLength")
	switch {
	case err != nil:
		return nil, err
	case t.Get("format") == "bytes" && !t.has("pattern"):
		return bytesSpec{b}, nil
	case t.has("format"):
		return nil, t.errorf("format", `%s is not supported; use a pattern, or "bytes" without one`,
			wire.Encode(t.Get("format")))
	case !t.has("pattern"):
		return textSpec{plainText, b}, nil
	}
	return t.pattern(false, b)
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
		return nil, err
	}
	var out spec
	if t.has("prefixItems") {
		out, err = c.prefixed(t, b)
	} else {
		out, err = c.inner(t.at("items"), t.Get("items"))
		out = listSpec{out, b}
	}
	if err != nil || t.Get("uniqueItems") != true {
		return out, err
	}
	return c.filter(t, distinctSpec{out}, nil), nil
}

// prefixed compiles an array whose first items each have a schema. Further items are drawn only to reach minItems.
func (c *schemaCompiler) prefixed(t table, b bounds) (spec, error) {
	items, err := t.items("prefixItems")
	if err != nil {
		return nil, err
	}
	parts := make([]spec, min(max(len(items), b.min), b.max))
	for i := range parts {
		place, schema := t.at("items"), t.Get("items")
		if i < len(items) {
			place, schema = fmt.Sprintf("%s[%d]", t.at("prefixItems"), i), items[i]
		}
		if parts[i], err = c.inner(place, schema); err != nil {
			return nil, err
		}
	}
	return tupleSpec(parts), nil
}

// properties returns an object schema's named keys, each with its schema, and those that are required.
func properties(t table) (named wire.Object, required wire.Array, err error) {
	named, ok := t.Get("properties").(wire.Object)
	if !ok && t.Get("properties") != nil {
		return nil, nil, t.errorf("properties", "want an object with a schema for each key")
	}
	required, ok = t.Get("required").(wire.Array)
	noString := func(v wire.Value) bool { return !isString(v) }
	if !ok && t.Get("required") != nil || slices.ContainsFunc(required, noString) {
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
		return nil, err
	}
	fields := make([]field, len(named))
	for i, m := range named {
		value, err := c.inner(t.at("properties."+m.Key), m.Value)
		if err != nil {
			return nil, err
		}
		fields[i] = field{value, m.Key, !among(required, m.Key)}
	}
	extra := t.Get("additionalProperties")
	if extra == false {
		return objectSpec{fields: fields}, nil
	}
	before := c.holdsString
	others, err := c.inner(t.at("additionalProperties"), extra)
	if len(fields) == 0 {
		c.holdsString = true
		return dictSpec{textSpec{plainText, unbounded}, others, unbounded}, err
	}
	c.holdsString = before // Other keys are never drawn beside named ones.
	return objectSpec{fields, others}, err
}
