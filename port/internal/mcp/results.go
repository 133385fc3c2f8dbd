package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxChars = 1 << 18

// cut bounds the message of a refusal.
func cut(s string) string {
	if length := py.Len(s); length > maxChars {
		return fmt.Sprintf("%s\n[cut at %d of %d characters]", py.Slice(s, 0, maxChars), maxChars, length)
	}
	return s
}

// ToolText words an item of a server's list of tools, whatever its shape.
func ToolText(tool any) string {
	heading := str(tool, "name") + ": " + strings.Join(py.Fields(str(tool, "description")), " ")
	return py.RStrip(heading) + "\n  arguments: " + jsonText(text.Member[any](tool, "inputSchema"))
}

// ResultText words the result of a call, whatever its shape.
func ResultText(result *py.Dict) string {
	var parts []string
	hasText := false
	for _, block := range text.Member[[]any](result, "content") {
		parts = append(parts, blockText(block))
		hasText = hasText || str(block, "type") == "text"
	}
	// A server that sends both is meant to say the same in each.
	if structured := text.Member[any](result, "structuredContent"); structured != nil && !hasText {
		parts = append(parts, jsonText(structured))
	}
	return cmp.Or(strings.Join(parts, "\n"), "[no content]")
}

func blockText(block any) string {
	kind := str(block, "type")
	switch kind {
	case "text":
		return str(block, "text")
	case "resource":
		block = text.Member[any](block, "resource")
	}
	words := []string{cmp.Or(kind, "unknown"), str(block, "uri"), str(block, "mimeType")}
	label := "[" + strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ") + "]"
	if body := str(block, "text"); body != "" {
		return label + "\n" + body
	}
	return label
}

func str(holder any, key string) string { return text.WellFormed(text.Member[string](holder, key)) }

func jsonText(value any) string {
	encoded, _ := py.Encoder{Unicode: true, NoLimits: true}.Dumps(value) // what was read as JSON can be written
	return text.WellFormed(encoded)
}
