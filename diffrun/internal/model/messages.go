package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// messagesAPI is Anthropic Messages.
var messagesAPI = &api{
	suffix: "/messages", adjacent: true,
	read: readMessages, whole: wholeMessage, stream: streamMessage, failure: anthropicFailure,
}

// signature stands for the opaque proof that goes with a thinking block.
const signature = "c2NyaXB0ZWQ="

var (
	stopReasons = map[string]string{"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
	errorTypes  = map[int]string{
		401: "authentication_error", 403: "permission_error", 404: "not_found_error", 413: "request_too_large",
		429: "rate_limit_error", 529: "overloaded_error",
	}
)

// readMessages takes messages of one role that stand side by side for one message, as the API does.
func readMessages(q *query) bool {
	lastRole := ""
	for _, message := range list(q.fields, "messages") {
		role, blocks := text(message, "role"), list(message, "content")
		if role == "assistant" && lastRole != role || role != "assistant" && blocks == nil {
			q.addMessage(message)
		}
		lastRole = role
		said := role == "assistant"
		for _, block := range blocks {
			switch kind := text(block, "type"); {
			case kind == "tool_use":
				q.add(toolCall, text(block, "id"), "")
			case kind == "tool_result":
				q.add(toolResult, text(block, "tool_use_id"), contentText(field(block, "content")))
			case !said:
				q.addMessage(message)
				said = true
			}
		}
	}
	return len(q.items) > 0
}

func stopReason(a *answer) string { return cmp.Or(stopReasons[a.finish()], a.finish()) }

func anthropicMessage(a *answer, blocks []literal, stop any, output int) literal {
	usage := object("input_tokens", a.tokens().Input, "cache_creation_input_tokens", 0, "cache_read_input_tokens", 0, "output_tokens", output)
	return object("id", "msg_"+a.serial, "type", "message", "role", "assistant", "model", a.model,
		"content", blocks, "stop_reason", stop, "stop_sequence", nil, "usage", usage)
}

func wholeMessage(a *answer) literal {
	var blocks []literal
	if a.Reasoning != "" {
		blocks = append(blocks, object("type", "thinking", "thinking", a.Reasoning, "signature", signature))
	}
	if a.hasText() {
		blocks = append(blocks, object("type", "text", "text", a.Text))
	}
	for _, c := range a.Calls {
		// Broken arguments go as a string, so that the body is still JSON.
		var input any = c.Arguments
		if arguments := cmp.Or(strings.TrimSpace(c.Arguments), "{}"); json.Valid([]byte(arguments)) {
			input = literal(arguments)
		}
		blocks = append(blocks, object("type", "tool_use", "id", c.ID, "name", c.Name, "input", input))
	}
	return anthropicMessage(a, blocks, stopReason(a), a.tokens().Output)
}

func streamMessage(out *stream, a *answer, _ *query) {
	index := -1
	stop := func() {
		if index >= 0 {
			out.event("content_block_stop", "index", index)
		}
	}
	delta := func(kind, key, text string) {
		out.event("content_block_delta", "index", index, "delta", object("type", kind, key, text))
	}
	block := func(head literal, kind, key, text string) {
		stop()
		index++
		out.event("content_block_start", "index", index, "content_block", head)
		if index == 0 {
			out.event("ping")
		}
		for piece := range pieces(text, a.Chunk) {
			delta(kind, key, piece)
		}
	}
	out.event("message_start", "message", anthropicMessage(a, nil, nil, min(1, a.tokens().Output)))
	if a.Reasoning != "" {
		block(object("type", "thinking", "thinking", "", "signature", ""), "thinking_delta", "thinking", a.Reasoning)
		delta("signature_delta", "signature", signature)
	}
	if a.hasText() {
		block(object("type", "text", "text", ""), "text_delta", "text", a.Text)
	}
	for _, c := range a.Calls {
		block(object("type", "tool_use", "id", c.ID, "name", c.Name, "input", object()), "input_json_delta", "partial_json", c.Arguments)
	}
	if a.Error != "" {
		out.event("error", "error", object("type", "api_error", "message", a.Error))
	}
	if a.brokenOff() {
		return
	}
	stop()
	out.event("message_delta", "delta", object("stop_reason", stopReason(a), "stop_sequence", nil),
		"usage", object("output_tokens", a.tokens().Output))
	out.event("message_stop")
}

func anthropicFailure(status int, message string) literal {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	return object("type", "error", "error", object("type", cmp.Or(errorTypes[status], kind), "message", message))
}
