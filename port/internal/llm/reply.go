package llm

import (
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Reply is a whole answer of the model.
type Reply struct {
	Text                           string
	Reasoning                      Reasoning
	Phase                          string
	Calls                          []ToolCall
	Finish                         string // in the words of Chat Completions
	PromptTokens, CompletionTokens int
}

// Message gives the assistant message that stands for r in later requests.
func (r Reply) Message() Message {
	return Message{
		Role:        RoleAssistant,
		Content:     r.Text,
		NullContent: r.Text == "" && len(r.Calls) > 0,
		Reasoning:   r.Reasoning,
		Phase:       r.Phase,
		Calls:       r.Calls,
	}
}

// replyBuilder does what the readers of both APIs share: it passes text on as it arrives, and checks the end.
type replyBuilder struct {
	reply  Reply
	onText func(string)
	text   strings.Builder
	held   string // a high surrogate, whose other half may be in the next piece
}

func (b *replyBuilder) addText(piece string) {
	var ready string
	ready, b.held = cutHighSurrogate(b.held + piece)
	b.show(ready)
}

func cutHighSurrogate(s string) (before, high string) {
	const size = 3
	if cut := len(s) - size; cut >= 0 {
		if r, _ := py.DecodeRune(s[cut:]); 0xd800 <= r && r <= 0xdbff {
			return s[:cut], s[cut:]
		}
	}
	return s, ""
}

func (b *replyBuilder) show(piece string) {
	piece = text.WellFormed(piece)
	if piece != "" {
		b.text.WriteString(piece)
		b.onText(piece)
	}
}

func (b *replyBuilder) addCall(id, name, arguments string, extra *py.Dict) {
	if py.Strip(arguments) == "" {
		arguments = "{}"
	}
	b.reply.Calls = append(b.reply.Calls, ToolCall{
		ID:        text.WellFormed(id),
		Type:      "function",
		Name:      text.WellFormed(name),
		Arguments: text.WellFormed(arguments),
		Extra:     extra,
	})
}

func (b *replyBuilder) finish(complete bool) (Reply, error) {
	switch {
	case !complete:
		return Reply{}, &ChatError{Message: "the stream ended before the reply was complete", Transient: true}
	case b.reply.Finish == "error":
		return Reply{}, &ChatError{Message: "the server ended the reply with an error", Transient: true}
	case len(b.reply.Calls) > 0 && b.reply.Finish == "length":
		return Reply{}, &ChatError{Message: "the model reached its length limit in a tool call, so nothing was run"}
	}
	b.show(b.held)
	b.reply.Text = b.text.String()
	return b.reply, nil
}

// argumentsText gives a call's arguments, which some servers send as an object, as JSON text.
func argumentsText(holder any) string {
	switch arguments := text.Member[any](holder, "arguments").(type) {
	case nil:
		return ""
	case string:
		return arguments
	default:
		return py.Dumps(arguments)
	}
}
