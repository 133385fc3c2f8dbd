package worker

import (
	"fmt"
	"math/big"
	"reflect"
)

// Keyword is the position of a parameter that can only be passed by name.
const Keyword = -1

// Call holds a call's arguments. If the function changes one in place, the reply says so, and diffrun compares that.
type Call struct {
	Args   []any
	Kwargs Dict

	refusal error
}

// Arg returns the argument at a position, or else the one passed by that name.
//
// T is any, which gives the value as it arrived, or a type that can be a result. A pointer takes a value that may be
// None, and a float takes an int too. An argument that is missing or does not fit is refused: it is never cut down to
// size, and a key for which a struct has no field is never dropped.
func Arg[T any](c *Call, position int, name string) T {
	value := c.required(position, name)
	if _, isInt := value.(*big.Int); !isInt {
		if typed, ok := value.(T); ok {
			return typed
		}
	}
	var common T // It is apart from converted, which reflection moves to the heap.
	if assignCommon(&common, value) {
		return common
	}
	var converted T
	c.convert(reflect.ValueOf(&converted).Elem(), name, value)
	return converted
}

// Opt is Arg for a parameter with a default.
func Opt[T any](c *Call, position int, name string, fallback T) T {
	if c.slot(position, name) == nil {
		return fallback
	}
	return Arg[T](c, position, name)
}

// Changed reports an argument's new value, where the Python function changes it in place. It is needed after an
// append, and after a change to what Arg had to convert, such as a []string, since that is a copy.
func (c *Call) Changed(position int, name string, value any) {
	if slot := c.slot(position, name); slot != nil {
		*slot = value
	}
}

// Refuse ends the call with a WorkerError, for arguments that the Go code cannot take. It does not return.
func (c *Call) Refuse(format string, args ...any) {
	c.refusal = fmt.Errorf(format, args...)
	panic(c.refusal)
}

// run calls f. It stops only the panic of Refuse, so any other keeps its own message and stack.
func (c *Call) run(f Function) (any, error) {
	defer func() {
		if c.refusal != nil {
			_ = recover()
		}
	}()
	return f(c)
}

// slot returns where an argument is kept, or nil if it was not passed.
func (c *Call) slot(position int, name string) *any {
	if position >= 0 && position < len(c.Args) {
		return &c.Args[position]
	}
	for i := range c.Kwargs {
		if c.Kwargs[i].Key == name {
			return &c.Kwargs[i].Value
		}
	}
	return nil
}

func (c *Call) required(position int, name string) any {
	slot := c.slot(position, name)
	if slot == nil {
		c.Refuse("the argument %s was not passed; read it with Opt", name)
	}
	return *slot
}

func (c *Call) convert(to reflect.Value, name string, value any) {
	if err := assign(to, value); err != nil {
		c.Refuse("the argument %s does not fit %v: %v; take another type, or change its generator", name, to.Type(), err)
	}
}
