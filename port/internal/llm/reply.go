package llm

import (
	"cmp"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Message is one message of a request. It is a dict, since its key order is part of the request's bytes.
type Message = *py.Dict

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID, Name, Arguments string
	Extra               *py.Dict // the server's own fields, sent back unchanged
}

// Reply is a whole answer of the model.
type Reply struct {
	Text, Reasoning                string
	Calls                          []ToolCall
	Finish                         string
	PromptTokens, CompletionTokens int
}

// Message gives the assistant message that stands for r in later requests.
func (r Reply) Message() Message {
	message := py.NewDict("role", "assistant", "content", r.Text)
	if r.Reasoning != "" {
		message.Set("reasoning_content", r.Reasoning)
	}
	if len(r.Calls) == 0 {
		return message
	}
	if r.Text == "" {
		message.Set("content", nil)
	}
	var calls []any
	for _, call := range r.Calls {
		function := py.NewDict("name", call.Name, "arguments", call.Arguments)
		entry := py.NewDict("id", call.ID, "type", "function", "function", function)
		for key, value := range call.Extra.All() {
			entry.Set(key, value)
		}
		calls = append(calls, entry)
	}
	message.Set("tool_calls", calls)
	return message
}

// ChatError is a failed request. Status and Code are the server's, where it gave them.
type ChatError struct {
	Message    string
	Transient  bool
	Status     int
	Code       string
	RetryAfter string
}

func (e *ChatError) Error() string { return e.Message }

// describeError gives the message and the code in a server's error body. With no message there, raw serves.
func describeError(body any, raw string) (message, code string) {
	details := text.Member[any](body, "error")
	message = cmp.Or(text.Member[string](body, "error"), text.Member[string](details, "message"), raw)
	return text.WellFormed(py.Strip(message)), text.Member[string](details, "code")
}
