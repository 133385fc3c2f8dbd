package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

const (
	// maxInteger bounds an integer that no annotation does, as a function may loop or allocate by it.
	maxInteger = 100_000
	// maxListBytes is the length past which a TOML array gets a line for each item.
	maxListBytes = 100
)

// spec is a generator, and the Go type that holds its values. It has either a name or a table.
type spec struct {
	name    string // a generator that takes no options
	table   string // the inside of an inline table
	goType  string
	structs []goStruct // the declarations that goType needs, outermost first
}

// goStruct is the Go type for a Python class.
type goStruct struct{ name, class, fields string }

func (s spec) String() string {
	if s.name != "" {
		return quoted(s.name)
	}
	return "{ " + s.table + " }"
}

// with returns the spec as a table with more keys, such as "optional = true".
func (s spec) with(keys ...string) spec {
	if len(keys) == 0 {
		return s
	}
	if s.name != "" {
		s.name, s.table = "", "gen = "+quoted(s.name)
	}
	s.table += ", " + strings.Join(keys, ", ")
	return s
}

// made returns a spec that is made of other specs.
func made(table, goType string, parts ...spec) spec {
	s := spec{table: table, goType: goType}
	for _, part := range parts {
		s.structs = append(s.structs, part.structs...)
	}
	return s
}

var (
	anything = spec{name: "value", goType: "any"}
	null     = spec{name: "null", goType: "any"}
	// formatTypes gives the Go type for each generator that a schema's format can name.
	formatTypes = map[string]string{
		"bytes": "[]byte", "datetime": "time.Time", "date": "worker.Date", "time": "worker.Tagged",
		"timedelta": "time.Duration", "decimal": "worker.Decimal", "pathlib-path": "worker.Path", "uuid": "worker.Tagged",
	}
)

// schema is a JSON Schema from the built-in worker, whose schemas.py lists the keys that it adds.
type schema wire.Object

func asSchema(v wire.Value) schema {
	o, _ := v.(wire.Object)
	return schema(o)
}

func (s schema) get(key string) wire.Value { return wire.Object(s).Get(key) }
func (s schema) has(key string) bool       { return s.get(key) != nil }
func (s schema) part(key string) schema    { return asSchema(s.get(key)) }

func (s schema) text(key string) string {
	text, _ := s.get(key).(string)
	return text
}

func (s schema) list(key string) wire.Array {
	items, _ := s.get(key).(wire.Array)
	return items
}

// withoutNull returns T for the schema of "T | None", and any other schema as it is.
func (s schema) withoutNull() schema {
	if choices := s.list("anyOf"); len(choices) == 2 {
		for i, choice := range choices {
			if asSchema(choice).text("type") == "null" {
				return asSchema(choices[1-i])
			}
		}
	}
	return s
}

// specFor chooses the generator for a parameter or a key of this name.
func specFor(name string, of schema) spec {
	switch {
	case of.has("guess"):
		return guess(name)
	case of.has("anyOf"):
		return unionOf(name, of.list("anyOf"))
	case of.has("class"):
		return instanceOf(of)
	case of.has("enum"):
		return choiceOf(of.list("enum"))
	case formatTypes[of.text("format")] != "":
		return spec{name: of.text("format"), goType: formatTypes[of.text("format")]}
	}
	switch of.text("type") {
	case "string":
		return textOf(name, of)
	case "integer":
		return integerOf(of)
	case "number":
		return floatOf(of)
	case "boolean":
		return spec{name: "bool", goType: "bool"}
	case "null":
		return null
	case "array":
		return withKnownShape(name, of, arrayOf(name, of))
	case "object":
		return withKnownShape(name, of, objectOf(of))
	}
	return anything
}

func specsFor(name string, schemas wire.Array) (specs []spec) {
	for _, of := range schemas {
		specs = append(specs, specFor(name, asSchema(of)))
	}
	return specs
}

// unionOf chooses among several generators. The Go type of "T | None" is a pointer to that of T.
func unionOf(name string, schemas wire.Array) spec {
	choices := specsFor(name, schemas)
	at := slices.IndexFunc(choices, func(s spec) bool { return s.name == null.name })
	if at < 0 || len(choices) != 2 {
		return made("one_of = "+listOf(choices), "any", choices...)
	}
	value := choices[1-at]
	out := mostly(value, null, 3, 1)
	if value.goType != "any" {
		out.goType = "*" + value.goType
	}
	return out
}

// mostly chooses between two generators by weights. The Go type is that of the first.
func mostly(first, second spec, firstWeight, secondWeight int) spec {
	table := fmt.Sprintf("one_of = %s, weights = [%d, %d]", listOf([]spec{first, second}), firstWeight, secondWeight)
	return made(table, first.goType, first, second)
}

func choiceOf(values wire.Array) spec {
	var literals []string
	var goTypes []string
	for _, value := range values {
		literal, goType := "{ json = "+literalString(string(wire.Encode(value)))+" }", "any"
		switch v := value.(type) {
		case string:
			literal, goType = quoted(v), "string"
		case bool:
			literal, goType = fmt.Sprint(v), "bool"
		case wire.Int:
			if len(v) < len("9223372036854775807") { // TOML has no larger integers.
				literal, goType = string(v), "int"
			}
		}
		literals = append(literals, literal)
		goTypes = append(goTypes, goType)
	}
	goTypes = slices.Compact(goTypes)
	if len(goTypes) != 1 {
		goTypes = []string{"any"}
	}
	return spec{table: "choice = " + wrapped(literals), goType: goTypes[0]}
}

func textOf(name string, of schema) spec {
	s := textFor(name)
	switch {
	case of.has("pattern"):
		return spec{table: "pattern = " + literalString(of.text("pattern")), goType: "string"}
	case of.has("contentSchema"):
		valid := spec{table: "json_of = " + specFor("", of.part("contentSchema")).String(), goType: "string"}
		return mostly(valid, spec{name: "json"}, 3, 1)
	case of.has("text"):
		s.name = of.text("text")
	}
	s = s.with(lengths(of)...)
	if examples := of.list("examples"); len(examples) > 0 {
		return mostly(choiceOf(examples), s, min(len(examples), 4), 1)
	}
	return s
}

// lengths returns the keys that bound the length of a text or a list.
func lengths(of schema) (keys []string) {
	for _, end := range []string{"min", "max"} {
		if n, ok := of.get(end + "Length").(wire.Int); ok {
			keys = append(keys, end+" = "+string(n))
		}
	}
	return keys
}

func integerOf(of schema) spec {
	bound := func(inclusive, exclusive string, step int) (n int, found bool) {
		if _, err := fmt.Sscan(fmt.Sprint(of.get(inclusive)), &n); err == nil {
			return n, true
		}
		_, err := fmt.Sscan(fmt.Sprint(of.get(exclusive)), &n)
		return n + step, err == nil
	}
	lo, hasLo := bound("minimum", "exclusiveMinimum", 1)
	hi, hasHi := bound("maximum", "exclusiveMaximum", -1)
	if !hasLo && !hasHi {
		return spec{table: `gen = "int", min = -100_000, max = 100_000`, goType: "int"}
	}
	if !hasLo {
		lo = min(hi, 0) - maxInteger
	}
	if !hasHi {
		hi = max(lo, 0) + maxInteger
	}
	return spec{table: fmt.Sprintf(`gen = "int", min = %d, max = %d`, lo, hi), goType: "int"}
}

func floatOf(of schema) spec {
	if len(of) == 1 {
		return spec{name: "float", goType: "float64"}
	}
	return spec{table: "schema = " + literalString(string(wire.Indent(wire.Object(of), 0))), goType: "float64"}
}

func arrayOf(name string, of schema) spec {
	if of.has("prefixItems") {
		items := specsFor("", of.list("prefixItems"))
		return made("tuple = "+listOf(items)+`, tag = "tuple"`, "[]any", items...)
	}
	item := specFor(singular(name), of.part("items"))
	if of.has("uniqueItems") && item.name == anything.name { // A set cannot hold a list.
		item = textFor("")
	}
	list := made("list = "+item.String(), "[]"+item.goType, item).with(lengths(of)...)
	switch {
	case of.has("maxItems"):
		list.table = `list = "null", max = 0`
	case of.has("uniqueItems"):
		return made("list = "+item.String()+`, tag = "set"`, "Set", item)
	}
	if of.text("format") == "tuple" {
		return list.with(`tag = "tuple"`)
	}
	return list
}

func objectOf(of schema) spec {
	value := specFor("", of.part("additionalProperties"))
	switch {
	case of.has("properties"):
		pairs, parts := fieldsOf(of)
		if _, taken := wire.Object(of.part("properties")).Lookup("other"); of.has("additionalProperties") && !taken {
			if len(of.part("additionalProperties")) == 0 {
				value = textFor("")
			}
			pairs = append(pairs, `["other?", `+value.String()+"]") // A port must keep the keys that it does not know.
		}
		return made("object = "+wrapped(pairs), "Dict", parts...)
	case of.has("maxItems"):
		return spec{table: `json = "{}"`, goType: "Dict"}
	case !of.has("propertyNames"):
		return made("dict = "+value.String(), "Dict", value)
	}
	keys := specFor("", of.part("propertyNames"))
	dict := made("dict = "+value.String(), "Dict", value).with("keys = " + keys.String())
	if keys.goType != "string" || of.part("propertyNames").has("class") {
		return dict.with(`tag = "dict"`)
	}
	return dict
}

// fieldsOf returns the items of an object's spec, and the spec of each.
func fieldsOf(of schema) (pairs []string, specs []spec) {
	for _, property := range of.part("properties") {
		value := asSchema(property.Value)
		if property.Key == "role" && of.has("inferred") {
			value = withRoles(value)
		}
		key := property.Key
		if !slices.Contains(of.list("required"), wire.Value(key)) {
			key += "?"
		}
		s := specFor(property.Key, value)
		pairs = append(pairs, "["+quoted(key)+", "+s.String()+"]")
		specs = append(specs, s)
	}
	return pairs, specs
}

// instanceOf returns the spec of a member of an Enum, or of an instance of any other class.
func instanceOf(of schema) spec {
	class := of.text("class")
	value := specFor("", schema(wire.Object(of).Without("class")))
	if of.text("format") == "enum" {
		return spec{table: "enum = " + quoted(class) + ", of = " + value.String(), goType: "worker.Enum"}
	}
	out := made("instance = "+quoted(class)+", of = "+value.String(), value.goType, value)
	if properties := of.part("properties"); len(properties) > 0 && len(properties) == len(of.list("required")) {
		_, specs := fieldsOf(of)
		declared := structFor(class, properties, specs)
		out.goType = declared.name
		out.structs = append([]goStruct{declared}, out.structs...)
	}
	return out
}

func listOf(specs []spec) string {
	var texts []string
	for _, s := range specs {
		texts = append(texts, s.String())
	}
	return wrapped(texts)
}

// wrapped returns a TOML array, with a line for each item if it is long.
func wrapped(items []string) string {
	flat := strings.Join(items, ", ")
	if len(flat) <= maxListBytes || len(items) == 1 {
		return "[" + flat + "]"
	}
	return "[\n  " + strings.ReplaceAll(strings.Join(items, ",\n"), "\n", "\n  ") + ",\n]"
}

// literalString returns a TOML string, without escapes if it can.
func literalString(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r == '\'' || r < ' ' || r == 0x7F }) {
		return quoted(s)
	}
	return "'" + s + "'"
}
