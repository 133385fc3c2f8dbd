package model

import (
	"slices"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

// ToolSchemas returns a request's tools, one to an item. Gemini groups its functions and has a dialect of JSON Schema,
// so each of those becomes {"name", "description", "parameters"}. Other tools stay as they are.
func ToolSchemas(tools wire.Value) wire.Array {
	var flat wire.Array
	for _, tool := range geminiList(tools) {
		functions := geminiList(geminiField(tool, "function_declarations"))
		if functions == nil {
			flat = append(flat, tool)
		}
		for _, function := range functions {
			parameters := geminiField(function, "parameters_json_schema")
			if parameters == nil {
				parameters = jsonSchema(field(function, "parameters"))
			}
			flat = append(flat, wire.Object{
				{Key: "name", Value: field(function, "name")},
				{Key: "description", Value: stringField(function, "description")},
				{Key: "parameters", Value: parameters},
			})
		}
	}
	return flat
}

var countKeywords = []string{"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"}

// jsonSchema translates Gemini's dialect, in which types are capitals and counts may be strings.
func jsonSchema(schema wire.Value) wire.Object {
	members, _ := schema.(wire.Object)
	out := wire.Object{}
	for _, m := range members {
		key, value := camelCase(m.Key), m.Value
		text, isText := value.(string)
		switch {
		case key == "propertyOrdering":
			continue
		case key == "type" && isText:
			value = strings.ToLower(text)
		case key == "items":
			value = jsonSchema(value)
		case key == "anyOf":
			branches := wire.Array{}
			for _, branch := range geminiList(value) {
				branches = append(branches, jsonSchema(branch))
			}
			value = branches
		case key == "properties":
			properties, _ := value.(wire.Object)
			translated := wire.Object{}
			for _, p := range properties {
				translated = append(translated, wire.Member{Key: p.Key, Value: jsonSchema(p.Value)})
			}
			value = translated
		case slices.Contains(countKeywords, key):
			if n, err := strconv.Atoi(text); err == nil {
				value = wire.IntOf(n)
			}
		}
		out = append(out, wire.Member{Key: key, Value: value})
	}
	return out
}
