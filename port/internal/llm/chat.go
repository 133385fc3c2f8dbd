package llm

import (
	"cmp"
	"io"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// chatRequest gives the fields of a Chat Completions request, with the user's extra ones last.
func chatRequest(model string, messages []Message, tools []any, extra *py.Dict) *py.Dict {
	list := make([]any, len(messages))
	for i, message := range messages {
		list[i] = without(message.Dict(), "reasoning_items", "phase") // Only the Responses API knows these.
	}
	request := py.NewDict("model", model, "messages", list)
	if len(tools) > 0 {
		request.Set("tools", tools)
		request.Set("tool_choice", "auto")
	}
	request.Set("stream", true)
	request.Set("stream_options", py.NewDict("include_usage", true))
	return update(request, extra)
}

// ReadReply reads a Chat Completions reply, giving onText the answer as it grows. A call's id may be empty.
func ReadReply(body io.Reader, onText func(string)) (Reply, error) {
	r := chatReader{replyBuilder: replyBuilder{onText: onText}, byIndex: map[int]*partialCall{}}
	for event, err := range readEvents(body) {
		if err != nil {
			return Reply{}, err
		}
		if text.Member[any](event.value, "error") != nil {
			return Reply{}, streamError(event.value, event.raw)
		}
		r.complete = r.complete || event.done
		r.addChunk(event.value)
	}
	for _, call := range r.calls {
		r.addCall(call.id, call.name, call.arguments.String(), &call.extra)
	}
	r.reply.Reasoning = Reasoning{Text: text.WellFormed(r.reasoning.String()), Details: joinDetails(r.details)}
	return r.finish(r.complete && r.hasChoice)
}

type chatReader struct {
	replyBuilder
	reasoning           strings.Builder
	details             []*py.Dict
	calls               []*partialCall
	byIndex             map[int]*partialCall
	complete, hasChoice bool
}

type partialCall struct {
	id, name  string
	arguments strings.Builder
	extra     py.Dict
}

func (r *chatReader) addChunk(chunk any) {
	if usage := text.Member[*py.Dict](chunk, "usage"); usage != nil {
		r.reply.PromptTokens, _ = count(usage, "prompt_tokens")
		r.reply.CompletionTokens, _ = count(usage, "completion_tokens")
	}
	if choices := text.Member[[]any](chunk, "choices"); len(choices) > 0 {
		if choice, ok := choices[0].(*py.Dict); ok {
			r.addChoice(choice)
		}
	}
}

func (r *chatReader) addChoice(choice *py.Dict) {
	r.hasChoice = true
	if finish := text.Member[string](choice, "finish_reason"); finish != "" {
		r.reply.Finish = finish
		r.complete = true
	}
	delta := text.Member[*py.Dict](choice, "delta")
	if delta == nil {
		delta = text.Member[*py.Dict](choice, "message")
		r.complete = r.complete || delta != nil
	}
	r.reasoning.WriteString(text.Member[string](delta, "reasoning_content"))
	r.details = append(r.details, objects(text.Member[[]any](delta, "reasoning_details"))...)
	r.addText(deltaText(delta))
	for _, fragment := range objects(text.Member[[]any](delta, "tool_calls")) {
		r.addFragment(fragment)
	}
}

// deltaText knows that content may be a list of parts, and that a model that declines says why in "refusal".
func deltaText(delta *py.Dict) string {
	var content strings.Builder
	content.WriteString(text.Member[string](delta, "content"))
	for _, part := range text.Member[[]any](delta, "content") {
		if text.Member[string](part, "type") == "text" {
			content.WriteString(text.Member[string](part, "text"))
		}
	}
	return content.String() + text.Member[string](delta, "refusal")
}

func (r *chatReader) addFragment(fragment *py.Dict) {
	function := text.Member[any](fragment, "function")
	id := text.Member[string](fragment, "id")
	name := text.Member[string](function, "name")
	call := r.callFor(fragment, id, name)
	call.id = cmp.Or(call.id, id)
	if name != call.name {
		call.name += name
	}
	call.arguments.WriteString(argumentsText(function))
	for key, value := range fragment.All() {
		if key != "index" && key != "id" && key != "type" && key != "function" && value != nil {
			call.extra.Set(key, value)
		}
	}
}

// callFor opens a call for an unseen index, or for a new id that comes with a name. All else continues one.
func (r *chatReader) callFor(fragment *py.Dict, id, name string) *partialCall {
	var call *partialCall
	index, indexed := count(fragment, "index")
	if indexed {
		call = r.byIndex[index]
	} else if len(r.calls) > 0 {
		call = r.calls[len(r.calls)-1]
	}
	if call == nil || id != "" && name != "" && id != call.id {
		call = &partialCall{}
		r.calls = append(r.calls, call)
	}
	if indexed {
		r.byIndex[index] = call
	}
	return call
}
