package agent

import (
	"context"
	"math/big"
	"reflect"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Call is a handler's view of the world. The agent has the id, the store and the chat client.
type Call struct {
	Agent *Agent
	Host  *host.Host
	ID    string
	Step  int
}

// Handler gives a tool's result, or an error worded for the model.
type Handler func(ctx context.Context, call *Call, args Args) (string, error)

// Args holds a call's arguments, checked against the tool's schema. That schema may be a user's own, so the
// methods take an argument of another type for an absent one, and give zero unless they are told otherwise.
type Args struct{ *py.Dict }

// Has reports whether the argument was given.
func (a Args) Has(name string) bool { return text.Member[any](a.Dict, name) != nil }

// Str gives a string.
func (a Args) Str(name string) string { return text.Member[string](a.Dict, name) }

// Bool gives a boolean.
func (a Args) Bool(name string) bool { return text.Member[bool](a.Dict, name) }

// Int gives an integer.
func (a Args) Int(name string, otherwise int) int {
	if n := text.Member[*big.Int](a.Dict, name); n != nil && n.IsInt64() {
		return int(n.Int64())
	}
	return otherwise
}

// State gives what a tool family keeps for one agent, in a type of the family's own. It starts as the zero value.
func State[T any](a *Agent) *T {
	key := reflect.TypeFor[T]()
	if a.state[key] == nil {
		a.state[key] = new(T)
	}
	return a.state[key].(*T)
}
