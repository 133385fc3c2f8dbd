package gen

import (
	"fmt"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// The methods here compile the forms of specs.go. The keys of their tables have been checked.

func (c compiler) gen(t table) (spec, error) {
	name, err := t.text("gen")
	if err != nil {
		return nil, err
	}
	return c.named(t, name)
}

func (compiler) constant(t table) (spec, error) { return choiceOf(t, wire.Array{t.Get("const")}) }

func (compiler) json(t table) (spec, error) { return choiceOf(t, wire.Array{t.Object}) }

func (compiler) choice(t table) (spec, error) {
	items, err := t.items("choice")
	if err != nil {
		return nil, err
	}
	return choiceOf(t, items)
}

// choiceOf returns a choice among items. An item { json = "..." } stands for the value that its text spells.
func choiceOf(t table, items wire.Array) (spec, error) {
	values := choiceSpec(slices.Clone(items))
	for i, item := range items {
		members, _ := item.(wire.Object)
		if len(members) != 1 || members[0].Key != "json" {
			continue
		}
		parsed, err := table{t.place, members}.parsed("json")
		if err != nil {
			return nil, err
		}
		values[i] = parsed
	}
	return values, nil
}

// inner compiles the spec at a key.
func (c compiler) inner(t table, key string) (spec, error) { return c.compile(t.at(key), t.Get(key)) }

// innerAndBounds compiles the spec at a key, and reads min and max.
func (c compiler) innerAndBounds(t table, key string) (spec, bounds, error) {
	inner, err := c.inner(t, key)
	if err != nil {
		return nil, unbounded, err
	}
	b, err := t.bounds("min", "max")
	return inner, b, err
}

// inners compiles the array of specs at a key.
func (c compiler) inners(t table, key string) ([]spec, error) {
	items, err := t.items(key)
	if err != nil {
		return nil, err
	}
	specs := make([]spec, len(items))
	for i, item := range items {
		specs[i], err = c.compile(fmt.Sprintf("%s[%d]", t.at(key), i), item)
		if err != nil {
			return nil, err
		}
	}
	return specs, nil
}

func (c compiler) oneOf(t table) (spec, error) {
	branches, err := c.inners(t, "one_of")
	if err != nil {
		return nil, err
	}
	if t.Get("weights") == nil {
		return oneOf(branches, nil), nil
	}
	given, _ := t.Get("weights").(wire.Array)
	var weights []int
	for _, v := range given {
		if n, ok := smallInt(v); ok && n > 0 && n <= maxLength {
			weights = append(weights, n)
		}
	}
	if len(weights) != len(branches) || len(given) != len(branches) {
		return nil, t.errorf("weights", "want %d whole numbers from 1 to %d, one for each spec",
			len(branches), maxLength)
	}
	return oneOf(branches, weights), nil
}

func (c compiler) list(t table) (spec, error) {
	item, b, err := c.innerAndBounds(t, "list")
	if err != nil {
		return nil, err
	}
	if t.Get("tag") == "set" && b.min == 0 {
		return taggedSpec{"set", distinctSpec{listSpec{item, b}}}, nil
	}
	return t.withTag(listSpec{item, b})
}

func (c compiler) tuple(t table) (spec, error) {
	parts, err := c.inners(t, "tuple")
	if err != nil {
		return nil, err
	}
	return t.withTag(tupleSpec(parts))
}

func (t table) withTag(inner spec) (spec, error) {
	switch t.Get("tag") {
	case nil:
		return inner, nil
	case "tuple":
		return taggedSpec{"tuple", inner}, nil
	}
	return nil, t.errorf("tag", `want "tuple", or for a list with no min, "set"`)
}

func (c compiler) object(t table) (spec, error) {
	const want = `want pairs of a key and its spec, such as [["role", "word"], ["name?", "text"]]`
	pairs, ok := t.Get("object").(wire.Array)
	if !ok {
		return nil, t.errorf("object", want)
	}
	var fields []field
	for _, item := range pairs {
		pair, _ := item.(wire.Array)
		if len(pair) != 2 || !isString(pair[0]) {
			return nil, t.errorf("object", "got %s, "+want, wire.Encode(item))
		}
		key, optional := strings.CutSuffix(asText(pair[0]), "?")
		if !isKey(key) || slices.ContainsFunc(fields, func(f field) bool { return f.key == key }) {
			return nil, t.errorf("object", "the key %q is repeated or reserved", key)
		}
		value, err := c.compile(t.at("object."+key), pair[1])
		if err != nil {
			return nil, err
		}
		fields = append(fields, field{value, key, optional})
	}
	return objectSpec{fields: fields}, nil
}

func (c compiler) dict(t table) (spec, error) {
	value, b, err := c.innerAndBounds(t, "dict")
	if err != nil {
		return nil, err
	}
	dict := dictSpec{textSpec{plainText, unbounded}, value, b}
	if t.Get("keys") != nil {
		dict.key, err = c.inner(t, "keys")
	}
	switch {
	case err != nil:
		return nil, err
	case t.Get("tag") == "dict" && b.min == 0:
		return taggedSpec{"dict", pairsSpec{listSpec{tupleSpec{dict.key, value}, b}}}, nil
	case t.has("tag"):
		return nil, t.errorf("tag", `want "dict", and no min`)
	case b.min == 0:
		return dict, nil
	}
	return t.filtered(dict)
}

func (c compiler) concat(t table) (spec, error) {
	parts, err := c.inners(t, "concat")
	return concatSpec(parts), err
}

func (c compiler) join(t table) (spec, error) {
	item, b, err := c.innerAndBounds(t, "join")
	if err != nil {
		return nil, err
	}
	joined := joinSpec{item: item, count: b}
	if t.Get("sep") != nil {
		joined.sep, err = t.text("sep")
	}
	return joined, err
}

func (compiler) pattern(t table) (spec, error) { return t.pattern(true, unbounded) }

func (c compiler) jsonOf(t table) (spec, error) {
	inner, err := c.inner(t, "json_of")
	return jsonOfSpec{inner}, err
}

func (c compiler) bytesOf(t table) (spec, error) {
	inner, err := c.inner(t, "bytes_of")
	return bytesOfSpec{inner}, err
}

// earlierArgument reads the index of an earlier argument at a key.
func (c compiler) earlierArgument(t table, key string) (int, error) {
	arg, ok := smallInt(t.Get(key))
	if !ok || arg < 0 || arg >= len(c.earlier) {
		return 0, t.errorf(key, "got %s, want the index, from 0, of an earlier argument that is always passed",
			wire.Encode(t.Get(key)))
	}
	return arg, nil
}

func (c compiler) pieceOf(t table) (spec, error) {
	arg, err := c.earlierArgument(t, "piece_of")
	if err != nil {
		return nil, err
	}
	b, err := t.bounds("min", "max")
	return pieceOfSpec{arg, b, givesBytes(c.earlier[arg])}, err
}

func (c compiler) globOf(t table) (spec, error) {
	arg, err := c.earlierArgument(t, "glob_of")
	return globOfSpec{arg}, err
}

func (c compiler) indexOf(t table) (spec, error) {
	arg, err := c.earlierArgument(t, "index_of")
	if err != nil {
		return nil, err
	}
	ints, err := t.intSpec("min", "max")
	return indexOfSpec{arg, ints}, err
}

func (compiler) schema(t table) (spec, error) {
	root := t.Get("schema")
	if isString(root) {
		parsed, err := t.parsed("schema")
		if err != nil {
			return nil, err
		}
		root = parsed
	}
	c := &schemaCompiler{root: root}
	compiled, err := c.compile(t.at("schema"), root)
	if err != nil {
		return nil, err
	}
	return compiled, c.probe()
}

// conversationText reads the string at the key of a form that only a conversation can have.
func (c compiler) conversationText(t table, key string) (string, error) {
	text, err := t.text(key)
	if err == nil && !c.conversation {
		return "", t.errorf(key, "this is only for tools and scenes")
	}
	return text, err
}

func (c compiler) pool(t table) (spec, error) {
	pool, err := c.conversationText(t, "pool")
	if err != nil {
		return nil, err
	}
	if t.Get("of") == nil {
		return nil, t.errorf("pool", `say what a new value is, such as of = "word"`)
	}
	inner, err := c.inner(t, "of")
	return poolSpec{pool, inner}, err
}

func (c compiler) argumentsOf(t table) (spec, error) {
	const key = "arguments_of"
	tool, err := c.conversationText(t, key)
	switch {
	case err != nil:
		return nil, err
	case c.tools == nil:
		return nil, t.errorf(key, "this is only for scenes, and needs a [[tool]] entry")
	case !slices.Contains(c.tools, tool):
		return nil, t.errorf(key, "no [[tool]] is named %q; %s", tool, cases.Suggest(tool, c.tools))
	}
	return argumentsOfSpec{tool}, nil
}
