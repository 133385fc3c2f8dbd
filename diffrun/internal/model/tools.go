package model

import (
	"net/http"
	"net/url"
	"slices"

	"taidiff/cases/wire"
)

// ToolUse is a tool call in a request's history, with its result.
type ToolUse struct{ ID, Name, Result string }

// ToolsIn reads a recorded POST. It returns the tool schemas that the request offers, and the answered calls in its
// history. Both are empty if the request is not for the model.
func ToolsIn(path string, body []byte) (schemas wire.Array, uses []ToolUse) {
	address, err := url.ParseRequestURI(path)
	if err != nil {
		return nil, nil
	}
	q := modelQuery(&http.Request{Method: http.MethodPost, URL: address}, body)
	if q == nil {
		return nil, nil
	}
	var unanswered []item
	for _, it := range q.items {
		if it.kind == toolCall {
			unanswered = append(unanswered, it)
		}
		// A result with no id, as Ollama's may be, answers the first open call.
		i := slices.IndexFunc(unanswered, func(call item) bool { return call.id == it.id || it.id == "" })
		if it.kind == toolResult && i >= 0 {
			uses = append(uses, ToolUse{ID: it.id, Name: unanswered[i].text, Result: it.text})
			unanswered = slices.Delete(unanswered, i, i+1)
		}
	}
	return ToolSchemas(q.fields.Get("tools")), uses
}

// UserTexts returns the user's messages in a request's history, and false if the request is not for the model.
func UserTexts(r *http.Request, body []byte) (texts []string, forModel bool) {
	q := modelQuery(r, body)
	if q == nil {
		return nil, false
	}
	for _, it := range q.items {
		if it.kind == userText {
			texts = append(texts, it.text)
		}
	}
	return texts, true
}
