package llm

import (
	"math/big"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Role says who a message is from.
type Role string

// The roles. Only the vault holds a summary: it replaces earlier messages, and no request has that role.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
	RoleSummary   Role = "summary"
)

// Message is one message of a history, in the shape of Chat Completions. Dict and ParseMessage convert it to and
// from JSON.
type Message struct {
	Role        Role
	CallID      string // the call that a tool's message answers
	Content     string
	NullContent bool // the content is null, as in a reply that has only calls
	Reasoning   Reasoning
	Phase       string // the Responses API's label for an answer, such as "commentary"
	Calls       []ToolCall
	Cut         int      // the number of messages that a summary replaces, with the system message
	Extra       *py.Dict // unknown fields; may be nil
}

// Reasoning is the model's thinking, in each form that a server wants to get back.
type Reasoning struct {
	Text    string // reasoning_content
	Details []any  // reasoning_details
	Items   []any  // the Responses API's encrypted items
}

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID, Type, Name, Arguments string
	Extra                     *py.Dict // the server's own fields, sent back unchanged; may be nil
}

// Dict gives m as a JSON object. Its keys are in the stand-in's order, which is part of a request's bytes.
func (m Message) Dict() *py.Dict {
	object := py.NewDict("role", string(m.Role))
	if m.Role == RoleTool {
		object.Set("tool_call_id", m.CallID)
	}
	object.Set("content", m.Content)
	if m.NullContent {
		object.Set("content", nil)
	}
	setText(object, "reasoning_content", m.Reasoning.Text)
	setList(object, "reasoning_details", m.Reasoning.Details)
	setList(object, "reasoning_items", m.Reasoning.Items)
	setText(object, "phase", m.Phase)
	var calls []any
	for _, call := range m.Calls {
		calls = append(calls, call.dict())
	}
	setList(object, "tool_calls", calls)
	if m.Role == RoleSummary {
		object.Set("cut", big.NewInt(int64(m.Cut)))
	}
	return update(object, m.Extra)
}

func (c ToolCall) dict() *py.Dict {
	object := py.NewDict("id", c.ID)
	setText(object, "type", c.Type)
	object.Set("function", py.NewDict("name", c.Name, "arguments", c.Arguments))
	return update(object, c.Extra)
}

// ParseMessage is the inverse of Dict.
func ParseMessage(object *py.Dict) Message {
	m := Message{Extra: py.NewDict()}
	for key, value := range object.All() {
		s, _ := value.(string)
		list, _ := value.([]any)
		switch key {
		case "role":
			m.Role = Role(s)
		case "tool_call_id":
			m.CallID = s
		case "content":
			m.Content = s
			m.NullContent = value == nil
		case "reasoning_content":
			m.Reasoning.Text = s
		case "reasoning_details":
			m.Reasoning.Details = list
		case "reasoning_items":
			m.Reasoning.Items = list
		case "phase":
			m.Phase = s
		case "tool_calls":
			for _, call := range objects(list) {
				m.Calls = append(m.Calls, parseCall(call))
			}
		case "cut":
			m.Cut, _ = count(object, key)
		default:
			m.Extra.Set(key, value)
		}
	}
	return m
}

func parseCall(object *py.Dict) ToolCall {
	function := text.Member[any](object, "function")
	return ToolCall{
		ID:        text.Member[string](object, "id"),
		Type:      text.Member[string](object, "type"),
		Name:      text.Member[string](function, "name"),
		Arguments: text.Member[string](function, "arguments"),
		Extra:     without(object, "id", "type", "function"),
	}
}

// List gives messages as a JSON array.
func List(messages []Message) []any {
	list := make([]any, len(messages))
	for i, message := range messages {
		list[i] = message.Dict()
	}
	return list
}
