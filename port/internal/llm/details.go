package llm

import (
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// streamedFields names the field that arrives in pieces, for each type of reasoning detail that has one.
var streamedFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// joinDetails makes whole entries of the fragments of reasoning_details. A signature covers a whole text, so a
// provider refuses the fragments if they are sent back as they came.
func joinDetails(fragments []*py.Dict) []any {
	var details []any
	start := 0
	for end := 1; end <= len(fragments); end++ {
		if end == len(fragments) || !continues(fragments[end-1], fragments[end]) {
			details = append(details, joinDetail(fragments[start:end]))
			start = end
		}
	}
	return details
}

// continues reports whether next belongs to the entry of previous. A signature ends an entry.
func continues(previous, next *py.Dict) bool {
	kind := text.Member[string](previous, "type")
	previousIndex, _ := count(previous, "index")
	nextIndex, _ := count(next, "index")
	return streamedFields[kind] != "" && kind == text.Member[string](next, "type") && previousIndex == nextIndex &&
		text.Member[string](previous, "signature") == ""
}

func joinDetail(fragments []*py.Dict) *py.Dict {
	if len(fragments) == 1 {
		return fragments[0]
	}
	detail := py.NewDict()
	field := streamedFields[text.Member[string](fragments[0], "type")]
	var joined strings.Builder
	for _, fragment := range fragments {
		joined.WriteString(text.Member[string](fragment, field))
		for key, value := range fragment.All() {
			if value != nil && value != "" {
				detail.Set(key, value)
			}
		}
	}
	detail.Set(field, text.WellFormed(joined.String()))
	return detail
}
