package model

import (
	"cmp"
	"net/http"
)

const (
	linesType      = "application/x-ndjson"
	ollamaOverflow = "the input length exceeds the context length"
)

// ollamaChatAPI and ollamaGenerateAPI are Ollama's own. Its server does not match results with calls.
var (
	ollamaChatAPI = &api{
		suffix:   "/api/chat",
		pairing:  unchecked,
		read:     readOllamaChat,
		whole:    ollamaChat.whole,
		stream:   ollamaChat.stream,
		failure:  ollamaFailure,
		overflow: ollamaOverflow,
		adapt:    failOnBrokenArguments,
	}
	ollamaGenerateAPI = &api{
		suffix:   "/api/generate",
		pairing:  unchecked,
		read:     readOllamaGenerate,
		whole:    ollamaGenerate.whole,
		stream:   ollamaGenerate.stream,
		failure:  ollamaFailure,
		overflow: ollamaOverflow,
		adapt:    failOnBrokenArguments,
	}
)

func readOllamaChat(q *query) bool {
	readOllamaForm(q)
	return readChat(q)
}

func readOllamaGenerate(q *query) bool {
	readOllamaForm(q)
	q.add(userText, "", stringField(q.fields, "prompt"))
	return true
}

// readOllamaForm notes that Ollama streams unless it is told not to, and in lines of JSON.
func readOllamaForm(q *query) {
	q.streamed = q.fields.Get("stream") != false
	q.streamType = linesType
}

// failOnBrokenArguments does what Ollama does when it cannot parse the model's call.
func failOnBrokenArguments(a *answer) {
	if broken := a.brokenCall(); broken != nil {
		a.Error = cmp.Or(a.Error, "error parsing tool call: raw='"+broken.Arguments+"'")
		a.Calls = nil
	}
}

// An ollamaForm returns the members of a response that hold a text and the other things that the model says.
type ollamaForm func(text string, others []any) []any

var (
	ollamaChat ollamaForm = func(text string, others []any) []any {
		return []any{"message", object(append([]any{"role", "assistant", "content", text}, others...)...)}
	}
	ollamaGenerate ollamaForm = func(text string, others []any) []any {
		return append([]any{"response", text}, others...)
	}
)

func (form ollamaForm) response(model, text string, others []any, end ...any) jsonText {
	pairs := append([]any{"model", model, "created_at", createdText}, form(text, others)...)
	return object(append(pairs, end...)...)
}

func (form ollamaForm) whole(a *answer) jsonText {
	var others []any
	if a.Reasoning != "" {
		others = append(others, "thinking", a.Reasoning)
	}
	if len(a.Calls) > 0 {
		others = append(others, "tool_calls", ollamaCalls(a))
	}
	return form.response(a.model, a.Text, others, ollamaEnd(a)...)
}

func (form ollamaForm) stream(out *stream, a *answer, _ *query) {
	send := func(text string, others ...any) { out.line(form.response(a.model, text, others, "done", false)) }
	for piece := range pieces(a.Reasoning, a.Chunk) {
		send("", "thinking", piece)
	}
	for piece := range pieces(a.Text, a.Chunk) {
		send(piece)
	}
	for _, call := range ollamaCalls(a) {
		send("", "tool_calls", array(call))
	}
	if a.Error != "" {
		out.line(ollamaFailure(http.StatusInternalServerError, a.Error))
	}
	if !a.endsEarly() {
		out.line(form.response(a.model, "", nil, ollamaEnd(a)...))
	}
}

func ollamaCalls(a *answer) (calls []jsonText) {
	for i, c := range a.Calls {
		arguments, _ := argumentsObject(c)
		calls = append(calls, object("id", c.ID, "function", object("index", i, "name", c.Name, "arguments", arguments)))
	}
	return calls
}

// ollamaEnd returns the members of the last response. Its durations are not zero, since clients divide by them.
func ollamaEnd(a *answer) []any {
	const millisecond = 1_000_000
	reason := a.finishReason()
	if reason == "tool_calls" {
		reason = "stop"
	}
	return []any{
		"done", true, "done_reason", reason, "total_duration", 3 * millisecond, "load_duration", millisecond,
		"prompt_eval_count", a.tokens().Input, "prompt_eval_duration", millisecond,
		"eval_count", a.tokens().Output, "eval_duration", millisecond,
	}
}

func ollamaFailure(_ int, message string) jsonText { return object("error", message) }
