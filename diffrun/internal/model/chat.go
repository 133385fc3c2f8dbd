package model

import (
	"net/http"
	"strings"
)

// chatAPI is OpenAI Chat Completions.
var chatAPI = &api{
	suffix:  "/chat/completions",
	pairing: adjacent,
	read:    readChat,
	whole:   wholeChat,
	stream:  streamChat,
	failure: openAIFailure,
}

func readChat(q *query) bool {
	for _, message := range arrayField(q.fields, "messages") {
		if stringField(message, "role") == "tool" {
			q.add(toolResult, stringField(message, "tool_call_id"), contentText(field(message, "content")))
			continue
		}
		q.addMessage(message)
		for _, call := range arrayField(message, "tool_calls") {
			q.add(toolCall, stringField(call, "id"), stringField(field(call, "function"), "name"))
		}
	}
	return len(q.items) > 0
}

// hasCall reports whether a scripted delta, which need not be JSON, has a tool call.
func hasCall(delta string) bool { return strings.Contains(delta, `"function"`) }

func chatUsage(a *answer) jsonText {
	t := a.tokens()
	return object("prompt_tokens", t.Input, "completion_tokens", t.Output, "total_tokens", t.Input+t.Output)
}

func chatEnvelope(a *answer, kind string, pairs ...any) jsonText {
	head := []any{"id", "chatcmpl-" + a.serial, "object", kind, "created", created, "model", a.model}
	return object(append(head, pairs...)...)
}

// chatContent returns text, or null for an answer that has only calls.
func chatContent(a *answer, text string) any {
	if a.hasText() {
		return text
	}
	return nil
}

func wholeChat(a *answer) jsonText {
	message := []any{"role", "assistant", "content", chatContent(a, a.Text)}
	if a.Reasoning != "" {
		message = append(message, "reasoning_content", a.Reasoning)
	}
	var calls []jsonText
	for _, c := range a.Calls {
		function := object("name", c.Name, "arguments", c.Arguments)
		calls = append(calls, object("id", c.ID, "type", "function", "function", function))
	}
	if calls != nil {
		message = append(message, "tool_calls", calls)
	}
	choice := object("index", 0, "message", object(message...), "logprobs", nil, "finish_reason", a.finishReason())
	return chatEnvelope(a, "chat.completion", "choices", array(choice), "usage", chatUsage(a))
}

func streamChat(out *stream, a *answer, q *query) {
	const kind = "chat.completion.chunk"
	send := func(delta jsonText, finish any) {
		out.data(chatEnvelope(a, kind, "choices", array(object("index", 0, "delta", delta, "finish_reason", finish))))
	}
	if len(a.Deltas) == 0 {
		send(object("role", "assistant", "content", chatContent(a, "")), nil)
	}
	for _, delta := range a.Deltas {
		send(jsonText(strings.ReplaceAll(delta, "\n", " ")), nil) // A script may wrap a long delta.
	}
	for piece := range pieces(a.Reasoning, a.Chunk) {
		send(object("reasoning_content", piece), nil)
	}
	for piece := range pieces(a.Text, a.Chunk) {
		send(object("content", piece), nil)
	}
	for i, c := range a.Calls {
		head := object("index", i, "id", c.ID, "type", "function", "function", object("name", c.Name, "arguments", ""))
		send(object("tool_calls", array(head)), nil)
		for piece := range pieces(c.Arguments, a.Chunk) {
			send(object("tool_calls", array(object("index", i, "function", object("arguments", piece)))), nil)
		}
	}
	if a.Error != "" {
		out.data(openAIFailure(http.StatusInternalServerError, a.Error))
	}
	if a.endsEarly() {
		return
	}
	send(object(), a.finishReason())
	if field(q.fields.Get("stream_options"), "include_usage") == true {
		out.data(chatEnvelope(a, kind, "choices", array(), "usage", chatUsage(a)))
	}
	out.data("[DONE]")
}

func openAIFailure(status int, message string) jsonText {
	kind := "invalid_request_error"
	var code any
	switch {
	case status == http.StatusUnauthorized:
		code = "invalid_api_key"
	case status == http.StatusTooManyRequests:
		kind = "requests"
		code = "rate_limit_exceeded"
	case status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	return object("error", object("message", message, "type", kind, "param", nil, "code", code))
}
