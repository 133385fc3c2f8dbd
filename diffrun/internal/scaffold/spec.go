package scaffold

import (
	"slices"
	"strings"

	"taidiff/cases/wire"
)

// spec is a generator, and the Go type that holds its values. It has either a name or a table.
type spec struct {
	name   string // a generator that takes no options
	table  string // the inside of an inline table
	goType string
}

func (s spec) String() string {
	if s.name != "" {
		return quoted(s.name)
	}
	return "{ " + s.table + " }"
}

// with returns the spec as a table with one more key, which is true.
func (s spec) with(flag string) string {
	if s.name != "" {
		s.table = "gen = " + quoted(s.name)
	}
	return "{ " + s.table + ", " + flag + " = true }"
}

var (
	integer = spec{table: `gen = "int", min = -100_000, max = 100_000`, goType: "int"}
	scalars = map[string]spec{
		"integer": integer,
		"number":  {name: "float", goType: "float64"},
		"boolean": {name: "bool", goType: "bool"},
		"null":    {name: "null", goType: "any"},
	}
	anything = spec{name: "value", goType: "any"}
)

// lastWordIn reports whether a parameter's name ends in one of some words.
func lastWordIn(name, words string) bool {
	last := name[strings.LastIndexByte(name, '_')+1:]
	return slices.Contains(strings.Fields(words), strings.ToLower(last))
}

// specOf chooses a parameter's generator from the schema of its annotation. Without one, it goes by the name.
func specOf(name string, schema wire.Value) (s spec, annotated bool) {
	o, _ := schema.(wire.Object)
	switch {
	case len(o) > 0:
		return fromSchema(name, o), true
	case lastWordIn(name, "n i k count limit size width length len index offset depth start end chars seconds"):
		return integer, false
	case lastWordIn(name, "lines words names parts items tags"):
		return spec{name: "lines", goType: "[]string"}, false
	case lastWordIn(name, "value obj data"):
		return anything, false
	}
	return textFor(name), false
}

// textFor chooses the kind of text that a parameter's name suggests.
func textFor(name string) spec {
	for _, kind := range []string{"html", "url", "path", "markdown", "glob", "json"} {
		if lastWordIn(name, kind) {
			return spec{name: kind, goType: "string"}
		}
	}
	return spec{name: "text", goType: "string"}
}

func fromSchema(name string, schema wire.Value) spec {
	o, _ := schema.(wire.Object)
	kind, _ := o.Get("type").(string)
	asSchema := "schema = " + literal(string(wire.Indent(o, 0)))
	switch {
	case len(o) == 0:
		return anything
	case o.Get("anyOf") != nil:
		return union(name, o.Get("anyOf"))
	case o.Get("enum") != nil:
		values, _ := o.Get("enum").(wire.Array)
		if !allStrings(values) {
			return spec{table: asSchema, goType: "any"}
		}
		return spec{table: asSchema, goType: "string"}
	case o.Get("format") == "bytes":
		return spec{name: "bytes", goType: "[]byte"}
	case kind == "string":
		return textFor(name)
	case kind == "object" && o.Get("properties") == nil:
		return spec{table: "dict = " + fromSchema("", o.Get("additionalProperties")).String(), goType: "Dict"}
	case kind == "object":
		return spec{table: asSchema, goType: "Dict"}
	case kind == "array" && o.Get("prefixItems") != nil:
		items := fromSchemas("", o.Get("prefixItems"))
		return spec{table: "tuple = " + listOf(items) + `, tag = "tuple"`, goType: "[]any"}
	case kind == "array":
		item := fromSchema("", o.Get("items"))
		if o.Get("uniqueItems") == true {
			if item == anything { // A set cannot hold a list.
				item = textFor("")
			}
			return spec{table: "list = " + item.String() + `, tag = "set"`, goType: "Set"}
		}
		return spec{table: "list = " + item.String(), goType: "[]" + item.goType}
	}
	return scalars[kind]
}

func allStrings(values wire.Array) bool {
	for _, value := range values {
		if _, isString := value.(string); !isString {
			return false
		}
	}
	return true
}

func fromSchemas(name string, schemas wire.Value) (specs []spec) {
	list, _ := schemas.(wire.Array)
	for _, schema := range list {
		specs = append(specs, fromSchema(name, schema))
	}
	return specs
}

func listOf(specs []spec) string {
	var texts []string
	for _, s := range specs {
		texts = append(texts, s.String())
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// union chooses among several generators. The Go type of "T | None" is a pointer to that of T.
func union(name string, schemas wire.Value) spec {
	choices := fromSchemas(name, schemas)
	out := spec{table: "one_of = " + listOf(choices), goType: "any"}
	null := slices.Index(choices, scalars["null"])
	if len(choices) == 2 && null >= 0 && choices[1-null].goType != "any" {
		out.goType = "*" + choices[1-null].goType
	}
	return out
}

// literal returns a TOML string, without escapes if it can.
func literal(s string) string {
	if strings.Contains(s, "'") {
		return quoted(s)
	}
	return "'" + s + "'"
}
