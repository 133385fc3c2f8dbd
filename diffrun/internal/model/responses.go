package model

import (
	"cmp"
	"strings"

	"taidiff/cases"
)

// responsesAPI is OpenAI Responses.
var responsesAPI = &api{
	suffix:   "/responses",
	pairing:  anywhere,
	read:     readResponses,
	whole:    wholeResponse,
	stream:   streamResponse,
	failure:  openAIFailure,
	overflow: openAIOverflow,
}

// An item's id is callItemPrefix and then the call's id, so that a reference to the item can be read as the call.
const callItemPrefix = "fc_"

var incompleteReasons = map[string]string{"length": "max_output_tokens"}

func readResponses(q *query) bool {
	q.previous = stringField(q.fields, "previous_response_id")
	q.conversation = cmp.Or(stringField(q.fields, "conversation"), stringField(q.fields.Get("conversation"), "id"))
	if prompt, ok := q.fields.Get("input").(string); ok {
		q.add(userText, "", prompt)
	}
	for _, input := range arrayField(q.fields, "input") {
		kind := stringField(input, "type")
		id := stringField(input, "call_id")
		referred, isCall := strings.CutPrefix(stringField(input, "id"), callItemPrefix)
		switch {
		case strings.HasSuffix(kind, "_output"):
			q.add(toolResult, id, contentText(field(input, "output")))
		case id != "":
			q.add(toolCall, id, stringField(input, "name"))
		case isCall && kind == "item_reference":
			q.add(toolCall, referred, "")
		default:
			q.addMessage(input)
		}
	}
	return len(q.items) > 0 || q.previous != "" || q.conversation != ""
}

func responseID(a *answer) string { return "resp_" + a.serial }

func responseStatus(a *answer) string {
	if finish := a.finishReason(); finish != "stop" && finish != "tool_calls" {
		return "incomplete"
	}
	return "completed"
}

func responseObject(a *answer, status string, output []jsonText) jsonText {
	var failure, incomplete, usage any
	switch status {
	case "failed":
		failure = object("code", "server_error", "message", a.Error)
	case "incomplete":
		incomplete = object("reason", cmp.Or(incompleteReasons[a.finishReason()], a.finishReason()))
		fallthrough
	case "completed":
		t := a.tokens()
		usage = object("input_tokens", t.Input,
			"input_tokens_details", object("cached_tokens", 0, "cache_write_tokens", 0),
			"output_tokens", t.Output,
			"output_tokens_details", object("reasoning_tokens", 0),
			"total_tokens", t.Input+t.Output)
	}
	return object("id", responseID(a), "object", "response", "created_at", created, "status", status,
		"error", failure, "incomplete_details", incomplete, "model", a.model, "output", output,
		"parallel_tool_calls", true, "tool_choice", "auto", "tools", array(), "usage", usage)
}

// outputItem is one item of a response: as it begins, as it ends, and the events between.
type outputItem struct {
	id          string
	added, done jsonText
	sendDeltas  func(send sender)
	sendEnd     func(send sender)
}

// sender writes an event about one item.
type sender func(name string, pairs ...any)

func outputItems(a *answer) (items []outputItem) {
	if a.Reasoning != "" {
		items = append(items, reasoningItem(a))
	}
	if a.hasText() {
		items = append(items, messageItem(a))
	}
	for _, c := range a.Calls {
		items = append(items, callItem(a, c))
	}
	return items
}

func reasoningItem(a *answer) outputItem {
	id := "rs_" + a.serial
	part := func(text string) jsonText { return object("type", "summary_text", "text", text) }
	return outputItem{
		id:    id,
		added: object("id", id, "type", "reasoning", "summary", array()),
		done:  object("id", id, "type", "reasoning", "summary", array(part(a.Reasoning))),
		sendDeltas: func(send sender) {
			send("response.reasoning_summary_part.added", "summary_index", 0, "part", part(""))
			for piece := range pieces(a.Reasoning, a.Chunk) {
				send("response.reasoning_summary_text.delta", "summary_index", 0, "delta", piece)
			}
		},
		sendEnd: func(send sender) {
			send("response.reasoning_summary_text.done", "summary_index", 0, "text", a.Reasoning)
			send("response.reasoning_summary_part.done", "summary_index", 0, "part", part(a.Reasoning))
		},
	}
}

func messageItem(a *answer) outputItem {
	id := "msg_" + a.serial
	part := func(text string) jsonText {
		return object("type", "output_text", "annotations", array(), "logprobs", array(), "text", text)
	}
	message := func(status string, parts ...jsonText) jsonText {
		return object("id", id, "type", "message", "status", status, "role", "assistant", "content", parts)
	}
	return outputItem{
		id:    id,
		added: message("in_progress"),
		done:  message(responseStatus(a), part(a.Text)),
		sendDeltas: func(send sender) {
			send("response.content_part.added", "content_index", 0, "part", part(""))
			for piece := range pieces(a.Text, a.Chunk) {
				send("response.output_text.delta", "content_index", 0, "delta", piece, "logprobs", array())
			}
		},
		sendEnd: func(send sender) {
			send("response.output_text.done", "content_index", 0, "text", a.Text, "logprobs", array())
			send("response.content_part.done", "content_index", 0, "part", part(a.Text))
		},
	}
}

func callItem(a *answer, c cases.Call) outputItem {
	id := callItemPrefix + c.ID
	call := func(status, arguments string) jsonText {
		return object("id", id, "type", "function_call", "status", status,
			"call_id", c.ID, "name", c.Name, "arguments", arguments)
	}
	return outputItem{
		id:    id,
		added: call("in_progress", ""),
		done:  call(responseStatus(a), c.Arguments),
		sendDeltas: func(send sender) {
			for piece := range pieces(c.Arguments, a.Chunk) {
				send("response.function_call_arguments.delta", "delta", piece)
			}
		},
		sendEnd: func(send sender) {
			send("response.function_call_arguments.done", "name", c.Name, "arguments", c.Arguments)
		},
	}
}

func wholeResponse(a *answer) jsonText {
	var output []jsonText
	for _, item := range outputItems(a) {
		output = append(output, item.done)
	}
	return responseObject(a, responseStatus(a), output)
}

func streamResponse(out *stream, a *answer, _ *query) {
	out.numbered("response.created", "response", responseObject(a, "in_progress", nil))
	out.numbered("response.in_progress", "response", responseObject(a, "in_progress", nil))
	items := outputItems(a)
	for i, item := range items {
		send := func(name string, pairs ...any) {
			out.numbered(name, append([]any{"item_id", item.id, "output_index", i}, pairs...)...)
		}
		out.numbered("response.output_item.added", "output_index", i, "item", item.added)
		item.sendDeltas(send)
		if i < len(items)-1 || !a.endsEarly() {
			item.sendEnd(send)
			out.numbered("response.output_item.done", "output_index", i, "item", item.done)
		}
	}
	if a.Error != "" {
		out.numbered("response.failed", "response", responseObject(a, "failed", nil))
	}
	if !a.endsEarly() {
		out.numbered("response."+responseStatus(a), "response", wholeResponse(a))
	}
}
