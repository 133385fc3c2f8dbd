package llm

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math/big"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxCount = 1 << 53

// ReadReply reads a reply's body to its end, giving onText the answer as it grows. A call's id may be empty.
func ReadReply(body io.Reader, onText func(string)) (Reply, error) {
	events := eventReader{in: bufio.NewReader(body)}
	a := assembly{onText: onText, byIndex: map[int]*partialCall{}}
	for {
		data, ended, err := events.next()
		if errors.Is(err, io.EOF) {
			return a.finish()
		} else if err != nil {
			return Reply{}, err
		}
		switch py.Strip(data) {
		case "":
			continue
		case "[DONE]":
			a.complete = true
			return a.finish()
		}
		chunk, err := text.LoadJSON(data)
		if err != nil && ended {
			return Reply{}, &ChatError{Message: "the stream holds an event that is not JSON: " + err.Error(), Transient: true}
		} else if err != nil {
			return a.finish()
		}
		if err := a.addChunk(chunk, data); err != nil {
			return Reply{}, err
		}
	}
}

type assembly struct {
	onText              func(string)
	reply               Reply
	text, reasoning     strings.Builder
	held                string // a high surrogate, whose other half may be in the next chunk
	calls               []*partialCall
	byIndex             map[int]*partialCall
	complete, hasChoice bool
}

type partialCall struct {
	id, name  string
	arguments strings.Builder
	extra     py.Dict
}

func (a *assembly) addChunk(chunk any, raw string) error {
	if text.Member[any](chunk, "error") != nil {
		message, code := describeError(chunk, raw)
		return &ChatError{Message: "the server reported: " + message, Transient: true, Code: code}
	}
	if usage := text.Member[*py.Dict](chunk, "usage"); usage != nil {
		a.reply.PromptTokens, _ = count(usage, "prompt_tokens")
		a.reply.CompletionTokens, _ = count(usage, "completion_tokens")
	}
	if choices := text.Member[[]any](chunk, "choices"); len(choices) > 0 {
		if choice, ok := choices[0].(*py.Dict); ok {
			a.addChoice(choice)
		}
	}
	return nil
}

func (a *assembly) addChoice(choice *py.Dict) {
	a.hasChoice = true
	if finish := text.Member[string](choice, "finish_reason"); finish != "" {
		a.reply.Finish, a.complete = finish, true
	}
	delta := text.Member[*py.Dict](choice, "delta")
	if delta == nil {
		if delta = text.Member[*py.Dict](choice, "message"); delta == nil {
			return
		}
		a.complete = true
	}
	a.reasoning.WriteString(text.Member[string](delta, "reasoning_content"))
	var ready string
	ready, a.held = cutHighSurrogate(a.held + textOf(delta))
	a.show(ready)
	for _, item := range text.Member[[]any](delta, "tool_calls") {
		if fragment, ok := item.(*py.Dict); ok {
			a.addFragment(fragment)
		}
	}
}

// textOf knows that content may be a list of parts, and that a model that declines says why in a field of its own.
func textOf(delta *py.Dict) string {
	content := text.Member[string](delta, "content")
	for _, part := range text.Member[[]any](delta, "content") {
		if text.Member[string](part, "type") == "text" {
			content += text.Member[string](part, "text")
		}
	}
	return content + text.Member[string](delta, "refusal")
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

func (a *assembly) show(piece string) {
	if piece = text.WellFormed(piece); piece != "" {
		a.text.WriteString(piece)
		a.onText(piece)
	}
}

func (a *assembly) addFragment(fragment *py.Dict) {
	function := text.Member[any](fragment, "function")
	id, name := text.Member[string](fragment, "id"), text.Member[string](function, "name")
	call := a.callFor(fragment, id, name)
	call.id = cmp.Or(call.id, id)
	if name != call.name {
		call.name += name
	}
	switch arguments := text.Member[any](function, "arguments").(type) {
	case nil:
	case string:
		call.arguments.WriteString(arguments)
	default:
		call.arguments.WriteString(py.Dumps(arguments))
	}
	for key, value := range fragment.All() {
		if key != "index" && key != "id" && key != "type" && key != "function" && value != nil {
			call.extra.Set(key, value)
		}
	}
}

// callFor opens a call for an unseen index, or for a new id that comes with a name. All else continues one.
func (a *assembly) callFor(fragment *py.Dict, id, name string) *partialCall {
	var call *partialCall
	index, indexed := count(fragment, "index")
	if indexed {
		call = a.byIndex[index]
	} else if len(a.calls) > 0 {
		call = a.calls[len(a.calls)-1]
	}
	if call == nil || id != "" && name != "" && id != call.id {
		call = &partialCall{}
		a.calls = append(a.calls, call)
	}
	if indexed {
		a.byIndex[index] = call
	}
	return call
}

func (a *assembly) finish() (Reply, error) {
	if !a.complete || !a.hasChoice {
		return Reply{}, &ChatError{Message: "the stream ended before the reply was complete", Transient: true}
	}
	if a.reply.Finish == "error" {
		return Reply{}, &ChatError{Message: "the server ended the reply with an error", Transient: true}
	}
	if len(a.calls) > 0 && a.reply.Finish == "length" {
		return Reply{}, &ChatError{Message: "the model reached its length limit in a tool call, so nothing was run"}
	}
	a.show(a.held)
	reply := a.reply
	reply.Text, reply.Reasoning = a.text.String(), text.WellFormed(a.reasoning.String())
	for _, call := range a.calls {
		arguments := text.WellFormed(call.arguments.String())
		if py.Strip(arguments) == "" {
			arguments = "{}"
		}
		reply.Calls = append(reply.Calls, ToolCall{text.WellFormed(call.id), text.WellFormed(call.name), arguments, &call.extra})
	}
	return reply, nil
}

func count(holder *py.Dict, key string) (int, bool) {
	n := text.Member[*big.Int](holder, key)
	if n == nil || !n.IsUint64() || n.Uint64() > maxCount {
		return 0, false
	}
	return int(n.Uint64()), true
}
