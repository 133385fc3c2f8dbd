package report

import (
	"cmp"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/printable"
)

const (
	maxSteps  = 60
	stepBytes = 500
)

// Step is one message of a conversation, on both sides. Its texts are escaped.
type Step struct {
	Role string `json:"role"`
	Ref  string `json:"ref"`
	Port string `json:"port,omitempty"` // if it differs
	// First marks the first step in which the sides differ.
	First bool `json:"first,omitempty"`
}

// Timeline lays two sides' conversations next to each other, up to a little past their first difference.
func Timeline(ref, port wire.Value) []Step {
	a, b := messages(ref), messages(port)
	var steps []Step
	first := -1
	for i := range max(len(a), len(b)) {
		left, right := item(a, i), item(b, i)
		role := cmp.Or(kind(left), kind(right))
		step := Step{Role: printable.Line(role), Ref: message(left)}
		if !wire.Equal(left, right) {
			step.Port = message(right)
			if first < 0 {
				first, step.First = i, true
			}
		}
		steps = append(steps, step)
	}
	from := max(0, first-maxSteps/2)
	return steps[from:min(len(steps), from+maxSteps)]
}

// messages returns a side's own message list, or else the one in its last request for the model.
func messages(answer wire.Value) wire.Array {
	channels, _ := answer.(wire.Object)
	list, _ := channels.Get("messages").(wire.Array)
	requests, _ := channels.Get("requests").(wire.Array)
	for i := len(requests) - 1; i >= 0 && len(list) == 0; i-- {
		text, _ := item(requests, i).Get("body").(string)
		v, _ := wire.Parse([]byte(text)) // What is not JSON holds no messages.
		body, _ := v.(wire.Object)
		for _, key := range []string{"messages", "input", "contents"} {
			if items, ok := body.Get(key).(wire.Array); ok {
				list = items
			}
		}
	}
	return list
}

func item(list wire.Array, i int) wire.Object {
	if i >= len(list) {
		return nil
	}
	o, _ := list[i].(wire.Object)
	return o
}

func message(m wire.Object) string {
	switch rest := m.Without("role"); {
	case m == nil:
		return "(absent)"
	case len(rest) == 1:
		return printable.Value(rest[0].Value, stepBytes)
	default:
		return printable.Value(rest, stepBytes)
	}
}

func kind(m wire.Object) string {
	role, _ := m.Get("role").(string)
	other, _ := m.Get("type").(string)
	return cmp.Or(role, other)
}
