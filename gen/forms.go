package gen

import (
	"fmt"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// form compiles a table whose keys have been checked.
func (c compiler) form(t table, form string) (spec, error) {
	switch form {
	case "const", "json", "choice":
		return literals(t, form)
	case "one_of", "tuple", "concat":
		return c.several(t, form)
	case "list", "dict", "join", "json_of", "bytes_of":
		return c.wrapper(t, form)
	case "piece_of", "glob_of", "index_of":
		return c.related(t, form)
	case "object":
		return c.object(t)
	case "schema":
		return schemaSpec(t)
	}
	text, err := t.text(form)
	switch {
	case err != nil:
		return spec{}, err
	case form == "gen":
		return c.named(t, text)
	case form == "pattern":
		matching, err := pattern(text, true, unbounded)
		if err != nil {
			return spec{}, t.errorf(form, "%w", err)
		}
		return t.filtered(matching)
	case !c.conversation:
		return spec{}, t.errorf(form, "this is only for tools and scenes")
	case form == "pool":
		if t.Get("of") == nil {
			return spec{}, t.errorf(form, `say what a new value is, such as of = "word"`)
		}
		inner, err := c.compile(t.at("of"), t.Get("of"))
		return pooled(text, inner), err
	case c.tools == nil:
		return spec{}, t.errorf(form, "this is only for scenes, and needs a [[tool]] entry")
	case !slices.Contains(c.tools, text):
		return spec{}, t.errorf(form, "no [[tool]] is named %q; %s", text, cases.Suggest(text, c.tools))
	}
	return argumentsOf(text), nil
}

func literals(t table, form string) (spec, error) {
	items := wire.Array{t.Get(form)}
	switch form {
	case "json":
		items[0] = t.Object
	case "choice":
		var err error
		if items, err = t.items(form); err != nil {
			return spec{}, err
		}
	}
	values := slices.Clone(items)
	for i, item := range items {
		if o, ok := item.(wire.Object); ok && len(o) == 1 && o[0].Key == "json" {
			var err error
			if values[i], err = (table{t.place, o}).parsed("json"); err != nil {
				return spec{}, err
			}
		}
	}
	return choice(values), nil
}

func (c compiler) several(t table, form string) (spec, error) {
	items, err := t.items(form)
	if err != nil {
		return spec{}, err
	}
	specs := make([]spec, len(items))
	for i, item := range items {
		if specs[i], err = c.compile(fmt.Sprintf("%s[%d]", t.at(form), i), item); err != nil {
			return spec{}, err
		}
	}
	switch {
	case form == "concat":
		return concat(specs), nil
	case form == "tuple":
		return t.withTag(tuple(specs))
	case t.Get("weights") == nil:
		return oneOf(specs, nil), nil
	}
	given, _ := t.Get("weights").(wire.Array)
	var weights []int
	for _, v := range given {
		if n, ok := smallInt(v); ok && n > 0 && n <= maxLength {
			weights = append(weights, n)
		}
	}
	if len(weights) != len(specs) || len(given) != len(specs) {
		return spec{}, t.errorf("weights", "want %d whole numbers from 1 to %d, one for each spec", len(specs), maxLength)
	}
	return oneOf(specs, weights), nil
}

func (t table) withTag(inner spec) (spec, error) {
	switch t.Get("tag") {
	case nil:
		return inner, nil
	case "tuple":
		return tagged("tuple", inner), nil
	}
	return spec{}, t.errorf("tag", `want "tuple", or for a list with no min, "set"`)
}

func (c compiler) wrapper(t table, form string) (spec, error) {
	inner, err := c.compile(t.at(form), t.Get(form))
	if err != nil {
		return spec{}, err
	}
	b, err := t.bounds("min", "max")
	if err != nil {
		return spec{}, err
	}
	switch form {
	case "json_of":
		return jsonOf(inner), nil
	case "bytes_of":
		return bytesOf(inner), nil
	case "list":
		if t.Get("tag") == "set" && b.min == 0 {
			return tagged("set", withoutRepeats(list(inner, b))), nil
		}
		return t.withTag(list(inner, b))
	case "join":
		if t.Get("sep") == nil {
			return join(inner, "", b), nil
		}
		sep, err := t.text("sep")
		return join(inner, sep, b), err
	}
	keys := plainText.spec(unbounded)
	if v := t.Get("keys"); v != nil {
		if keys, err = c.compile(t.at("keys"), v); err != nil {
			return spec{}, err
		}
	}
	if b.min == 0 {
		return dict(keys, inner, b), nil
	}
	return t.filtered(dict(keys, inner, b))
}

func (c compiler) related(t table, form string) (spec, error) {
	arg, ok := smallInt(t.Get(form))
	if !ok || arg < 0 || arg >= len(c.earlier) {
		return spec{}, t.errorf(form, "got %s, want the index, from 0, of an earlier argument that is always passed",
			wire.Encode(t.Get(form)))
	}
	switch form {
	case "glob_of":
		return globOf(arg), nil
	case "index_of":
		r, err := t.intRange("min", "max")
		return indexOf(arg, r), err
	}
	b, err := t.bounds("min", "max")
	return pieceOf(arg, b, c.earlier[arg].bytes), err
}

func (c compiler) object(t table) (spec, error) {
	const want = `want pairs of a key and its spec, such as [["role", "word"], ["name?", "text"]]`
	pairs, ok := t.Get("object").(wire.Array)
	if !ok {
		return spec{}, t.errorf("object", want)
	}
	var fields []field
	for _, item := range pairs {
		pair, _ := item.(wire.Array)
		if len(pair) != 2 || !isString(pair[0]) {
			return spec{}, t.errorf("object", "got %s, "+want, wire.Encode(item))
		}
		key, optional := strings.CutSuffix(asText(pair[0]), "?")
		if !isKey(key) || slices.ContainsFunc(fields, func(f field) bool { return f.key == key }) {
			return spec{}, t.errorf("object", "the key %q is repeated or reserved", key)
		}
		value, err := c.compile(t.at("object."+key), pair[1])
		if err != nil {
			return spec{}, err
		}
		fields = append(fields, field{value, key, optional})
	}
	return object(fields, nil), nil
}
