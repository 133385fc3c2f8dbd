package scaffold

import (
	"slices"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/side"
)

// This file holds what init takes from names: those of parameters, of keys and of methods.

// lastWordIn reports whether a name ends in one of some words.
func lastWordIn(name, words string) bool {
	last := name[strings.LastIndexByte(name, '_')+1:]
	return slices.Contains(strings.Fields(words), strings.ToLower(last))
}

func firstWordIn(name, words string) bool {
	first, _, _ := strings.Cut(name, "_")
	return lastWordIn(first, words)
}

func singular(name string) string { return strings.TrimSuffix(name, "s") }

// guess chooses the generator for a value of which only the name is known.
func guess(name string) spec {
	switch {
	case lastWordIn(name, "n i k count limit size width length len index offset depth start end chars seconds number num"),
		firstWordIn(name, "max min num"), strings.HasSuffix(name, "_tokens"):
		return integerOf(nil)
	case firstWordIn(name, "is has"):
		return spec{name: "bool", goType: "bool"}
	case lastWordIn(name, "lines words names parts items tags"):
		return spec{name: "lines", goType: "[]string"}
	case lastWordIn(name, "value obj data default"):
		return anything
	case lastWordIn(name, "messages msgs"):
		return spec{name: "messages", goType: "[]Dict"}
	case lastWordIn(name, "schema"):
		return spec{name: "json-schema", goType: "Dict"}
	}
	return textFor(name)
}

// textFor chooses the kind of text that a name suggests.
func textFor(name string) spec {
	kinds := [][2]string{
		{"html", "html"}, {"url", "url"}, {"path", "path filename dir folder"}, {"markdown", "markdown"},
		{"glob", "glob"}, {"json", "json"}, {"datetime-text", "date datetime timestamp at"},
	}
	for _, kind := range kinds {
		if lastWordIn(name, kind[1]) {
			return spec{name: kind[0], goType: "string"}
		}
	}
	return spec{name: "text", goType: "string"}
}

// knownShape is a kind of dict that has a generator of its own.
type knownShape struct {
	generator string
	names     string // of a parameter that holds one
	telling   string // Code that reads one of these keys takes this shape,
	keys      string // unless it needs a key that is not among these.
}

var knownShapes = []knownShape{
	{"message", "message msg", "role tool_calls tool_call_id", "role content tool_calls tool_call_id name"},
	{"tool-schema", "tool", "function.parameters function.description", "type function"},
	{"tool-call", "call", "function.arguments function.name", "id type function"},
	{"json-schema", "schema parameters", "properties anyOf $ref additionalProperties", "type properties items required enum"},
}

// shapeOf returns the generator of the known shape that a dict seems to have, or "". An annotation is never overruled.
func shapeOf(name string, of schema) string {
	if of.text("type") != "object" || of.has("class") || of.has("properties") && !of.has("inferred") {
		return ""
	}
	for _, shape := range knownShapes {
		reads := func(path string) bool {
			first, second, nested := strings.Cut(path, ".")
			properties := of.part("properties")
			return properties.has(first) && (!nested || properties.part(first).withoutNull().part("properties").has(second))
		}
		lacks := func(key wire.Value) bool { return !slices.Contains(strings.Fields(shape.keys), key.(string)) }
		seems := lastWordIn(name, shape.names) || slices.ContainsFunc(strings.Fields(shape.telling), reads)
		values := of.part("additionalProperties")
		takesValues := len(values) == 0 || of.has("inferred") || shape.generator == "message" && values.text("type") == "string"
		if seems && takesValues && !slices.ContainsFunc(of.list("required"), lacks) {
			return shape.generator
		}
	}
	return ""
}

// withKnownShape mixes a known shape into the generator of a dict or of a list of dicts, if they seem to have one.
// Where the code reads no key, that shape takes the generator's place.
func withKnownShape(name string, of schema, s spec) spec {
	dict := of
	if of.text("type") == "array" {
		// The shape is mixed in for each item already, but a list of messages also has an order.
		dict = of.part("items")
		isHistory := lastWordIn(name, "messages msgs history conversation transcript")
		if len(dict) == 0 && isHistory {
			dict = schema{{Key: "type", Value: "object"}}
		}
		name = singular(name)
		if isHistory {
			name = "message"
		}
		if shapeOf(name, dict) != "message" || of.has("format") {
			return s
		}
	}
	known := spec{name: shapeOf(name, dict), goType: s.goType}
	switch {
	case known.name == "":
		return s
	case dict.part("additionalProperties").text("type") == "string": // Only the plainest messages have only strings.
		return withPlainMessages(of, dict, s)
	case of.text("type") == "array":
		known.name = "messages"
	}
	if !dict.has("properties") {
		return known
	}
	return mostly(s, known, 2, 1)
}

// withPlainMessages returns the generator for messages that are annotated as dict[str, str].
func withPlainMessages(of, dict schema, s spec) spec {
	if dict.has("properties") {
		return s
	}
	s.table = `object = [["role", ` + choiceOf(roles).String() + `], ["content", "text"]]`
	if of.text("type") == "array" {
		s.table = "list = " + s.String()
	}
	return s
}

var roles = wire.Array{"user", "assistant", "tool", "system"}

// withRoles adds the usual roles to those that the code compares a message's role with.
func withRoles(role schema) schema {
	role = role.withoutNull()
	if !role.has("guess") && role.text("type") != "string" {
		return role
	}
	examples := slices.Clone(role.list("examples"))
	for _, usual := range roles {
		if !slices.Contains(examples, usual) {
			examples = append(examples, usual)
		}
	}
	return schema{{Key: "type", Value: "string"}, {Key: "examples", Value: examples}}
}

// resultsFor returns the entries of result_of for a parameter: the methods whose results it seems meant to take.
func resultsFor(param side.Param, method string, class []side.Description) (entries wire.Array) {
	wanted := asSchema(param.Schema).withoutNull()
	isID := lastWordIn(param.Name, "id key handle token ticket ref cursor uid uuid") && !wanted.has("format")
	for _, other := range class {
		result := asSchema(other.Returns).withoutNull()
		if result.text("type") == "array" {
			result = result.part("items")
		}
		isUntyped := len(result) == 0
		fits := isUntyped || !wanted.has("type") || result.text("type") == wanted.text("type")
		makesID := lastWordIn(other.Name, "id ids keys") ||
			firstWordIn(other.Name, "add begin create enqueue insert issue make new open put register save schedule start submit")
		switch fields := result.part("properties"); {
		case wanted.has("properties") && wanted.has("class") && result.text("class") == wanted.text("class"):
			entries = append(entries, other.Name)
		case !isID || other.Name == method || result.text("type") == "null":
		case fields.has(param.Name):
			entries = append(entries, other.Name+"."+param.Name)
		case lastWordIn(param.Name, "id") && (fields.has("id") || makesID && result.text("type") == "object"):
			entries = append(entries, other.Name+".id")
		case makesID && fits && isUntyped && lastWordIn(param.Name, "id"):
			entries = append(entries, other.Name, other.Name+".id")
		case makesID && fits:
			entries = append(entries, other.Name)
		}
	}
	return entries
}
