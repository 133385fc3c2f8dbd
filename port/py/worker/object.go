package worker

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"

	"taidiff/port/py"
)

// Methods is an object, as diffrun calls it. The Function that is listed under a class's name constructs the object,
// and returns this:
//
//	"Stack": func(c *worker.Call) (any, error) {
//		s := stack.New(worker.Arg[int](c, 0, "limit"))
//		return worker.Methods{"push": worker.Bind(s.Push, "item"), "pop": worker.Bind(s.Pop)}, nil
//	},
//
// A property or an attribute is a method without arguments.
type Methods map[string]Function

// Self is the result of a method that returns its own object.
var Self = Tagged{Kind: "self"}

// earlierResult is an argument that stands for what an earlier method call returned.
type earlierResult struct {
	call     int
	key      string
	fallback any
}

// methodCall is one call of a sequence, or the call of the constructor.
type methodCall struct {
	name string
	Call
}

// writeSequence answers $object, with a list of replies: the constructor's, and then one for each call.
// An error refuses the whole sequence.
func (r *responder) writeSequence(req *request) error {
	constructor, calls, ok := sequenceOf(req.call.Args)
	if !ok {
		return errors.New(`$object wants the name of a class, and {"args", "kwargs", "calls"}`)
	}
	construct := r.Functions[constructor.name]
	if construct == nil {
		return ErrUnbound
	}
	made, err := r.callMethod(construct, constructor)
	methods, isObject := made.result.(Methods)
	switch {
	case err != nil:
		return err
	case made.raised != nil:
		return r.line.outcome(&constructor.Call, nil, made.raised)
	case !isObject:
		return fmt.Errorf("the constructor of %s returned a %T, want worker.Methods", constructor.name, made.result)
	}
	replies := []any{made.reply}
	results := make([][]byte, len(calls))
	for i, call := range calls {
		call.resolve(results[:i])
		done, err := r.callMethod(methods[call.name], call)
		if err != nil {
			return fmt.Errorf("%s.%s: %w", constructor.name, call.name, err)
		}
		if done.raised == nil {
			results[i] = encoded(done.result)
		}
		replies = append(replies, done.reply)
	}
	r.line.member("ok", replies)
	return r.line.err
}

// outcome is what a method returned, and the reply that says so.
type outcome struct {
	result any
	raised error
	reply  encodedValue
}

// callMethod returns an error if the call was refused or is unbound.
func (r *responder) callMethod(method Function, call *methodCall) (outcome, error) {
	if method == nil {
		return outcome{}, ErrUnbound
	}
	c := &call.Call
	argsBefore, kwargsBefore := encoded(c.Args), encoded(c.Kwargs)
	result, raised := c.run(method)
	sent := result
	if _, isObject := result.(Methods); isObject {
		sent = Self
	}
	e := encoder{strictText: r.StrictText}
	if err := e.outcome(c, sent, raised); err != nil {
		return outcome{}, err
	}
	e.changes(c, argsBefore, kwargsBefore)
	return outcome{result, raised, fmt.Appendf(nil, "{%s}", e.out[len(memberSeparator):])}, e.err
}

func sequenceOf(args []any) (constructor *methodCall, calls []*methodCall, ok bool) {
	if len(args) != 2 {
		return nil, nil, false
	}
	constructor, ok = methodCallOf(args[1])
	if !ok {
		return nil, nil, false
	}
	constructor.name, ok = args[0].(string)
	listed, _ := args[1].(*py.Dict).Get("calls")
	items, isList := listed.([]any)
	for _, item := range items {
		call, isCall := methodCallOf(item)
		ok = ok && isCall
		calls = append(calls, call)
	}
	return constructor, calls, ok && isList
}

func methodCallOf(value any) (*methodCall, bool) {
	members, _ := value.(*py.Dict)
	method, _ := members.Get("method")
	args, _ := members.Get("args")
	kwargs, _ := members.Get("kwargs")
	name, _ := method.(string)
	positional, isList := args.([]any)
	keywords, isDict := kwargs.(*py.Dict)
	return &methodCall{name, Call{Args: positional, Kwargs: itemsOf(keywords)}}, isList && isDict
}

// resolve fills in the arguments that stand for earlier results, which are given in their encoding.
func (c *methodCall) resolve(results [][]byte) {
	fill := func(argument *any) {
		if earlier, ok := (*argument).(earlierResult); ok {
			*argument = earlier.in(results)
		}
	}
	for i := range c.Args {
		fill(&c.Args[i])
	}
	for i := range c.Kwargs {
		fill(&c.Kwargs[i].Value)
	}
}

func (e earlierResult) in(results [][]byte) any {
	if e.call < 0 || e.call >= len(results) || results[e.call] == nil {
		return e.fallback
	}
	parsed, _ := decoder.Loads(string(results[e.call])) // The encoder wrote it.
	value := new(untagger).value(parsed)
	if items, _ := value.([]any); len(items) > 0 {
		value = items[len(items)-1]
	}
	if e.key != "" {
		members, _ := value.(*py.Dict)
		value, _ = members.Get(e.key)
	}
	switch value.(type) {
	case string, *big.Int, *py.Dict:
		if reflect.TypeOf(value) == reflect.TypeOf(e.fallback) {
			return value
		}
	}
	return e.fallback
}
