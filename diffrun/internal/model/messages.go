package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// messagesAPI is Anthropic Messages.
var messagesAPI = &api{
	suffix:   "/messages",
	pairing:  adjacent,
	read:     readMessages,
	whole:    wholeMessage,
	stream:   streamMessage,
	failure:  anthropicFailure,
	overflow: "prompt is too long: 9000 tokens > 8192 maximum",
}

// signature stands for the opaque proof that goes with a thinking block.
const signature = "c2NyaXB0ZWQ="

var (
	// stopReasons translates the finish reasons of Chat Completions.
	stopReasons = map[string]string{
		"stop":           "end_turn",
		"tool_calls":     "tool_use",
		"length":         "max_tokens",
		"content_filter": "refusal",
	}
	errorTypes = map[int]string{
		401: "authentication_error",
		403: "permission_error",
		404: "not_found_error",
		413: "request_too_large",
		429: "rate_limit_error",
		529: "overloaded_error",
	}
)

// readMessages joins neighbouring messages of the assistant into one, as the API does.
func readMessages(q *query) bool {
	lastRole := ""
	for _, message := range arrayField(q.fields, "messages") {
		role := stringField(message, "role")
		blocks := arrayField(message, "content")
		isAssistant := role == "assistant"
		if isAssistant && lastRole != role || !isAssistant && blocks == nil {
			q.addMessage(message)
		}
		lastRole = role
		// A user's message is added at its first block that is no call or result, so that its results come before it.
		added := isAssistant
		for _, block := range blocks {
			switch kind := stringField(block, "type"); {
			case kind == "tool_use":
				q.add(toolCall, stringField(block, "id"), stringField(block, "name"))
			case kind == "tool_result":
				q.add(toolResult, stringField(block, "tool_use_id"), contentText(field(block, "content")))
			case !added:
				q.addMessage(message)
				added = true
			}
		}
	}
	return len(q.items) > 0
}

func stopReason(a *answer) string { return cmp.Or(stopReasons[a.finishReason()], a.finishReason()) }

func anthropicMessage(a *answer, blocks []jsonText, stop any, output int) jsonText {
	usage := object("input_tokens", a.tokens().Input, "cache_creation_input_tokens", 0,
		"cache_read_input_tokens", 0, "output_tokens", output)
	return object("id", "msg_"+a.serial, "type", "message", "role", "assistant", "model", a.model,
		"content", blocks, "stop_reason", stop, "stop_sequence", nil, "usage", usage)
}

func wholeMessage(a *answer) jsonText {
	var blocks []jsonText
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
			input = jsonText(arguments)
		}
		blocks = append(blocks, object("type", "tool_use", "id", c.ID, "name", c.Name, "input", input))
	}
	return anthropicMessage(a, blocks, stopReason(a), a.tokens().Output)
}

// A blockStream writes the content blocks of one message. The last block stays open until the next one starts.
type blockStream struct {
	out   *stream
	chunk int // code points in each delta
	count int // of the blocks that have started
}

func (b *blockStream) start(head jsonText) {
	b.stop()
	b.out.event("content_block_start", "index", b.count, "content_block", head)
	if b.count == 0 {
		b.out.event("ping")
	}
	b.count++
}

func (b *blockStream) delta(kind, key, text string) {
	b.out.event("content_block_delta", "index", b.count-1, "delta", object("type", kind, key, text))
}

// deltas sends a text in pieces.
func (b *blockStream) deltas(kind, key, text string) {
	for piece := range pieces(text, b.chunk) {
		b.delta(kind, key, piece)
	}
}

func (b *blockStream) stop() {
	if b.count > 0 {
		b.out.event("content_block_stop", "index", b.count-1)
	}
}

func streamMessage(out *stream, a *answer, _ *query) {
	blocks := blockStream{out: out, chunk: a.Chunk}
	out.event("message_start", "message", anthropicMessage(a, nil, nil, min(1, a.tokens().Output)))
	if a.Reasoning != "" {
		blocks.start(object("type", "thinking", "thinking", "", "signature", ""))
		blocks.deltas("thinking_delta", "thinking", a.Reasoning)
		blocks.delta("signature_delta", "signature", signature)
	}
	if a.hasText() {
		blocks.start(object("type", "text", "text", ""))
		blocks.deltas("text_delta", "text", a.Text)
	}
	for _, c := range a.Calls {
		blocks.start(object("type", "tool_use", "id", c.ID, "name", c.Name, "input", object()))
		blocks.deltas("input_json_delta", "partial_json", c.Arguments)
	}
	if a.Error != "" {
		out.event("error", "error", object("type", "api_error", "message", a.Error))
	}
	if a.endsEarly() {
		return
	}
	blocks.stop()
	out.event("message_delta", "delta", object("stop_reason", stopReason(a), "stop_sequence", nil),
		"usage", object("output_tokens", a.tokens().Output))
	out.event("message_stop")
}

func anthropicFailure(status int, message string) jsonText {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	return object("type", "error", "error", object("type", cmp.Or(errorTypes[status], kind), "message", message))
}
