package gen

import (
	"strconv"

	"taidiff/cases/wire"
)

// The specs here give the values that agents pass around, in the form of the chat-completions API.

var (
	chatText = textSpec{plainText, unbounded}
	chatWord = textSpec{textKind{inBulk(drawWord), isWord}, unbounded}
	// Ids and names are few, so that they often repeat.
	callIDSpec   = oneOf([]spec{choiceSpec{"call_1", "call_2", "call_3"}, chatWord}, []int{9, 1})
	toolNameSpec = oneOf([]spec{choiceSpec{"read_file", "run", "search"}, chatWord}, []int{2, 1})

	toolArguments = oneOf([]spec{
		jsonOfSpec{dictSpec{chatWord, plainValues, bounds{0, 4}}},
		choiceSpec{"{}", ""},
		textSpec{unicodeText(inBulk(drawJSONText)), bounds{0, 200}},
	}, []int{8, 1, 1})
	toolCallSpec = objectOf(
		required("id", callIDSpec),
		required("type", choiceSpec{"function"}),
		required("function", objectOf(required("name", toolNameSpec), required("arguments", toolArguments))),
	)

	contentPart = oneOf([]spec{
		objectOf(required("type", choiceSpec{"text"}), required("text", chatText)),
		objectOf(required("type", choiceSpec{"image_url"}),
			required("image_url", objectOf(required("url", choiceSpec{"data:image/png;base64,AAAA"})))),
	}, []int{4, 1})
	userContent = oneOf([]spec{chatText, listSpec{contentPart, bounds{1, 3}}}, []int{9, 1})

	systemMessage    = messageOf("system", chatText)
	userMessage      = messageOf("user", userContent)
	assistantMessage = messageOf("assistant", chatText)
	callingMessage   = messageOf("assistant", oneOf([]spec{nullSpec, chatText}, nil),
		required("tool_calls", listSpec{toolCallSpec, bounds{1, 3}}))
	toolMessage = messageOf("tool", chatText, required("tool_call_id", callIDSpec), optional("name", toolNameSpec))
	messageSpec = oneOf([]spec{userMessage, assistantMessage, callingMessage, toolMessage, systemMessage},
		[]int{3, 2, 2, 3, 1})

	jsonSchemaSpec = oneOf([]spec{objectSchema(3), anySchema(3)}, nil)
	toolSchemaSpec = objectOf(
		required("type", choiceSpec{"function"}),
		required("function", objectOf(
			required("name", toolNameSpec), optional("description", chatText), required("parameters", objectSchema(2)),
		)),
	)
)

func required(key string, value spec) field { return field{spec: value, key: key} }

func optional(key string, value spec) field { return field{spec: value, key: key, optional: true} }

func objectOf(fields ...field) objectSpec { return objectSpec{fields: fields} }

func messageOf(role string, content spec, more ...field) objectSpec {
	return objectOf(append([]field{required("role", choiceSpec{role}), required("content", content)}, more...)...)
}

// messagesSpec gives lists of messages. Most are conversations in which each tool call has its result.
type messagesSpec struct{}

var anyMessages = listSpec{messageSpec, unbounded}

func (messagesSpec) allows(v wire.Value) bool { return anyMessages.allows(v) }

func (messagesSpec) draw(s *source) wire.Value {
	if s.oneIn(4) {
		return anyMessages.draw(s)
	}
	messages := wire.Array{}
	if s.oneIn(2) {
		messages = append(messages, s.nested(systemMessage))
	}
	s.repeat(unbounded, func() {
		if len(messages) < 2 || s.oneIn(2) {
			messages = append(messages, s.nested(userMessage))
		}
		if s.oneIn(3) {
			messages = append(messages, s.nested(assistantMessage))
		} else {
			messages = s.withToolCalls(messages)
		}
	})
	return messages
}

// withToolCalls appends a message with tool calls, and then their results. A few results are missing.
func (s *source) withToolCalls(messages wire.Array) wire.Array {
	calling := s.nested(callingMessage).(wire.Object)
	var calls, results wire.Array
	for i, call := range calling.Get("tool_calls").(wire.Array) {
		id := "call_" + strconv.Itoa(len(messages)+i)
		calls = append(calls, call.(wire.Object).With("id", id))
		if !s.oneIn(12) {
			results = append(results, s.nested(toolMessage).(wire.Object).With("tool_call_id", id))
		}
	}
	return append(append(messages, calling.With("tool_calls", calls)), results...)
}

var (
	propertyName = oneOf([]spec{choiceSpec{"path", "count", "name", "type", "items", "title"}, chatWord}, []int{5, 1})
	smallCount   = choiceSpec{wire.Int("0"), wire.Int("1"), wire.Int("3"), wire.Int("100")}
)

// schemaOf returns the spec of a JSON Schema of one type, with some of its own keywords and of the annotations.
func schemaOf(typeName string, keywords ...field) objectSpec {
	annotations := []field{optional("description", chatText), optional("title", chatWord)}
	return objectOf(append(append([]field{required("type", choiceSpec{typeName})}, keywords...), annotations...)...)
}

// objectSchema gives JSON Schemas of objects that nest at most so many levels deep.
func objectSchema(levels int) spec {
	return schemaOf("object",
		required("properties", dictSpec{propertyName, anySchema(levels - 1), bounds{0, 4}}),
		optional("required", distinctSpec{listSpec{propertyName, bounds{0, 3}}}),
		optional("additionalProperties", boolSpec),
	)
}

func anySchema(levels int) spec {
	kinds := []spec{
		schemaOf("string", optional("maxLength", smallCount), optional("default", chatText)),
		schemaOf("string", required("enum", listSpec{chatWord, bounds{1, 3}})),
		schemaOf("integer", optional("minimum", smallCount), optional("maximum", smallCount), optional("default", smallCount)),
		schemaOf("number"),
		schemaOf("boolean", optional("default", boolSpec)),
		choiceSpec{
			wire.Object{},
			wire.Object{{Key: "type", Value: "null"}},
			wire.Object{{Key: "type", Value: "object"}},
			wire.Object{{Key: "type", Value: wire.Array{"string", "null"}}},
		},
	}
	if levels > 0 {
		inner := anySchema(levels - 1)
		kinds = append(kinds,
			objectSchema(levels),
			schemaOf("array", required("items", inner), optional("minItems", smallCount)),
			objectOf(required("anyOf", listSpec{inner, bounds{1, 3}})),
		)
	}
	return oneOf(kinds, nil)
}
