package llm

import (
	"cmp"
	"io"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const paragraphBreak = "\n\n"

// responsesRequest gives the fields of a Responses request, with the user's extra ones last. The server is asked to
// store nothing, so each request holds the whole history.
func responsesRequest(model string, messages []Message, tools []any, extra *py.Dict) *py.Dict {
	input := []any{}
	for _, message := range messages {
		input = append(input, inputItems(message)...)
	}
	request := py.NewDict("model", model, "input", input)
	if len(tools) > 0 {
		request.Set("tools", responsesTools(tools))
		request.Set("tool_choice", "auto")
	}
	request.Set("stream", true)
	request.Set("store", false)
	request.Set("include", []any{"reasoning.encrypted_content"})
	update(request, extra)
	renameChatFields(request)
	return request
}

// renameChatFields lets one TAI_EXTRA_BODY serve both APIs, since a server can send a model from one to the other.
func renameChatFields(request *py.Dict) {
	if effort := text.Member[any](request, "reasoning_effort"); effort != nil {
		request.Delete("reasoning_effort")
		reasoning := text.Member[*py.Dict](request, "reasoning").Clone()
		reasoning.Set("effort", effort)
		request.Set("reasoning", reasoning)
	}
	for _, key := range []string{"max_tokens", "max_completion_tokens"} {
		if limit := text.Member[any](request, key); limit != nil {
			request.Delete(key)
			request.Set("max_output_tokens", limit)
		}
	}
}

// inputItems gives a message as items. Only reasoning keeps its id, since the server would look up any other.
func inputItems(m Message) []any {
	if m.Role == RoleTool {
		return []any{py.NewDict("type", "function_call_output", "call_id", m.CallID, "output", m.Content)}
	}
	items := append([]any{}, m.Reasoning.Items...)
	if m.Content != "" || len(m.Calls) == 0 {
		item := py.NewDict("role", string(m.Role), "content", m.Content)
		setText(item, "phase", m.Phase)
		items = append(items, item)
	}
	for _, call := range m.Calls {
		item := py.NewDict("type", "function_call", "call_id", call.ID, "name", call.Name, "arguments", call.Arguments)
		items = append(items, item)
	}
	return items
}

// responsesTools turns strict mode off. It is this API's default, and would make every argument a required one.
func responsesTools(tools []any) []any {
	list := make([]any, len(tools))
	for i, tool := range tools {
		list[i] = update(py.NewDict("type", "function", "strict", false), text.Member[*py.Dict](tool, "function"))
	}
	return list
}

// ReadResponse reads a reply of the Responses API, giving onText the answer as it grows. A call's id may be empty.
func ReadResponse(body io.Reader, onText func(string)) (Reply, error) {
	r := responseReader{replyBuilder: replyBuilder{onText: onText}}
	for event, err := range readEvents(body) {
		if err != nil {
			return Reply{}, err
		}
		item := text.Member[*py.Dict](event.value, "item")
		switch kind := text.Member[string](event.value, "type"); {
		case text.Member[any](event.value, "error") != nil:
			return Reply{}, streamError(event.value, event.raw)
		case kind == "error":
			return Reply{}, streamError(py.NewDict("error", event.value), event.raw)
		case kind == "response.output_text.delta", kind == "response.refusal.delta":
			r.addText(text.Member[string](event.value, "delta"))
		case kind == "response.output_item.added" && text.Member[string](item, "type") == "message" && r.text.Len() > 0:
			r.addText(paragraphBreak)
		case kind == "response.output_item.done" && item != nil:
			r.items = append(r.items, item)
		case kind == "response.completed", kind == "response.incomplete", kind == "response.failed":
			return r.end(text.Member[any](event.value, "response"), strings.TrimPrefix(kind, "response."), event.raw)
		case text.Member[string](event.value, "object") == "response": // The reply is whole, not streamed.
			return r.end(event.value, text.Member[string](event.value, "status"), event.raw)
		}
	}
	return r.finish(false)
}

type responseReader struct {
	replyBuilder
	items []*py.Dict
}

// end takes from the final response whatever the events before it did not give.
func (r *responseReader) end(response any, status, raw string) (Reply, error) {
	if text.Member[any](response, "error") != nil {
		return Reply{}, streamError(response, raw)
	}
	if len(r.items) == 0 {
		r.items = objects(text.Member[[]any](response, "output"))
	}
	var texts []string
	for _, item := range r.items {
		if content := r.addItem(item); content != "" {
			texts = append(texts, content)
		}
	}
	usage := text.Member[any](response, "usage")
	r.reply.PromptTokens, _ = count(usage, "input_tokens")
	r.reply.CompletionTokens, _ = count(usage, "output_tokens")
	r.reply.Finish = finishReason(response, status)
	if r.text.Len() == 0 && r.held == "" {
		r.addText(strings.Join(texts, paragraphBreak))
	}
	return r.finish(r.reply.Finish != "")
}

// addItem records an item of the output, and gives its text.
func (r *responseReader) addItem(item *py.Dict) string {
	var content strings.Builder
	switch text.Member[string](item, "type") {
	case "message":
		r.reply.Phase = text.Member[string](item, "phase")
		for _, part := range text.Member[[]any](item, "content") {
			content.WriteString(cmp.Or(text.Member[string](part, "text"), text.Member[string](part, "refusal")))
		}
	case "function_call":
		r.addCall(text.Member[string](item, "call_id"), text.Member[string](item, "name"), argumentsText(item), nil)
	case "reasoning":
		// An item without its encrypted content is only an id, which a server that stores nothing refuses.
		if text.Member[string](item, "encrypted_content") != "" {
			r.reply.Reasoning.Items = append(r.reply.Reasoning.Items, item)
		}
	}
	return content.String()
}

// finishReason words a response's status as Chat Completions would. It gives "" for one that has not ended.
func finishReason(response any, status string) string {
	switch status {
	case "completed":
		return "stop"
	case "failed":
		return "error"
	case "incomplete":
		if text.Member[string](text.Member[any](response, "incomplete_details"), "reason") == "content_filter" {
			return "content_filter"
		}
		return "length"
	}
	return ""
}
