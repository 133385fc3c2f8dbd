package model

import (
	"net/http"
	"strings"

	"taidiff/cases"
)

// chatAPI is OpenAI Chat Completions.
var chatAPI = &api{
	suffix:   "/chat/completions",
	pairing:  adjacent,
	read:     readChat,
	whole:    wholeChat,
	stream:   streamChat,
	failure:  openAIFailure,
	overflow: openAIOverflow,
}

const openAIOverflow = "This model's maximum context length is 8192 tokens. However, your messages resulted in " +
	"9000 tokens. Please reduce the length of the messages."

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
		function := object("name", c.Name, "arguments", chatArguments(a, c))
		pairs := []any{"id", c.ID, "type", "function", "function", function}
		calls = append(calls, object(append(pairs, extraFields(a)...)...))
	}
	if calls != nil {
		message = append(message, "tool_calls", calls)
	}
	choice := object("index", 0, "message", object(message...), "logprobs", nil, "finish_reason", a.finishReason())
	return chatEnvelope(a, "chat.completion", "choices", array(choice), "usage", chatUsage(a))
}

// chatArguments returns a call's arguments as a string, or as a jsonText if the reply sends them as an object.
func chatArguments(a *answer, c cases.Call) any {
	if whole, ok := argumentsObject(c); ok && a.Has(cases.ObjectArguments) {
		return whole
	}
	return c.Arguments
}

// extraFields returns the members of a call that only some servers send, and that they expect back.
func extraFields(a *answer) []any {
	if !a.Has(cases.ExtraFields) {
		return nil
	}
	return []any{"extra_content", object("google", object("thought_signature", signature))}
}

func openAIFailure(status int, message string) jsonText {
	kind := "invalid_request_error"
	var code any
	switch {
	case message == openAIOverflow:
		code = "context_length_exceeded"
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
