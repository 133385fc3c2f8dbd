package cases

import (
	"errors"
	"fmt"

	"taidiff/cases/wire"
)

// MethodCall is one call of a method, in the case of an object.
type MethodCall struct {
	Method string
	Args   wire.Array
	Kwargs wire.Object
}

// WithArguments returns a copy of the call in which each argument is what replace returns for it.
func (m MethodCall) WithArguments(replace func(wire.Value) wire.Value) MethodCall {
	out := MethodCall{m.Method, make(wire.Array, len(m.Args)), make(wire.Object, len(m.Kwargs))}
	for i, arg := range m.Args {
		out.Args[i] = replace(arg)
	}
	for i, kwarg := range m.Kwargs {
		out.Kwargs[i] = wire.Member{Key: kwarg.Key, Value: replace(kwarg.Value)}
	}
	return out
}

// EarlierResult is an argument of a method that each side fills in, from what an earlier call returned on that side.
// docs/protocol.md says how.
type EarlierResult struct {
	Call int        // the index of that call
	Key  string     // the member of the result to take, or ""
	Else wire.Value // what to pass if the result holds no value of this type
}

// Value returns the argument as the protocol spells it.
func (r EarlierResult) Value() wire.Value {
	return wire.Tagged("result", wire.Array{wire.IntOf(r.Call), r.Key, r.Else})
}

// AsEarlierResult undoes Value. It reports false for any other argument.
func AsEarlierResult(argument wire.Value) (EarlierResult, bool) {
	tag, content := wire.Tag(argument)
	parts, _ := content.(wire.Array)
	if tag != "result" || len(parts) != 3 {
		return EarlierResult{}, false
	}
	call, _ := parts[0].(wire.Int)
	key, isText := parts[1].(string)
	r := EarlierResult{Key: key, Else: parts[2]}
	_, err := fmt.Sscan(string(call), &r.Call)
	return r, isText && err == nil
}

func callsValue(calls []MethodCall) wire.Array {
	out := make(wire.Array, len(calls))
	for i, m := range calls {
		out[i] = wire.Object{{Key: "method", Value: m.Method}, {Key: "args", Value: m.Args}, {Key: "kwargs", Value: m.Kwargs}}
	}
	return out
}

func callsFrom(v wire.Value) ([]MethodCall, error) {
	items, ok := v.(wire.Array)
	if !ok {
		return nil, errors.New(`"calls" must be a list`)
	}
	calls := make([]MethodCall, len(items))
	for i, item := range items {
		var err error
		calls[i], err = methodCallFrom(item)
		if err != nil {
			return nil, fmt.Errorf("calls[%d]: %w", i, err)
		}
	}
	return calls, nil
}

func methodCallFrom(v wire.Value) (m MethodCall, err error) {
	o, _ := v.(wire.Object)
	if err := checkKeys(o, "method", "args", "kwargs"); err != nil {
		return m, err
	}
	m.Method, _ = o.Get("method").(string)
	if m.Method == "" {
		return m, errors.New(`want an object with "method", a name, and "args"`)
	}
	m.Args, m.Kwargs, err = argumentsFrom(o, `it needs "args", a list`)
	return m, err
}
