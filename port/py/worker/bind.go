package worker

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
)

// usualParams is how many arguments a bound function can get without an allocation.
const usualParams = 6

// Bind serves an ordinary Go function. The names are those of its parameters in Python, in order. Each argument is
// read as by Arg, and one too many is refused.
//
// If the function's last result is an error, that is the call's error. Of the other results, none is None, and two or
// more are a tuple. Bind panics if function is no function, is variadic, or has another number of parameters.
func Bind(function any, names ...string) Function {
	f := reflect.ValueOf(function)
	if f.Kind() != reflect.Func || f.Type().IsVariadic() || f.Type().NumIn() != len(names) {
		panic(fmt.Sprintf("worker.Bind: got a %T, want a function with one parameter for each of %q", function, names))
	}
	if direct := bindDirectly(function, names); direct != nil {
		return direct
	}
	signature := f.Type()
	params := slices.Collect(signature.Ins())
	values := signature.NumOut()
	canFail := values > 0 && signature.Out(values-1).Implements(reflect.TypeFor[error]())
	if canFail {
		values--
	}
	return func(c *Call) (any, error) {
		c.refuseExtra(names)
		args := make([]reflect.Value, 0, usualParams)
		for i, name := range names {
			args = append(args, c.argument(params[i], i, name))
		}
		results := f.Call(args)
		if canFail && !results[values].IsZero() {
			var partial any
			if values == 1 {
				partial = results[0].Interface()
			}
			return partial, results[values].Interface().(error)
		}
		return pack(results[:values]), nil
	}
}

// bindDirectly serves the most common signatures without reflection, which costs as much as a small function does.
// It returns nil for any other.
func bindDirectly(function any, names []string) Function {
	switch f := function.(type) {
	case func(string) string:
		return bindOne(f, names)
	case func(string) (string, error):
		return func(c *Call) (any, error) {
			c.refuseExtra(names)
			return f(Arg[string](c, 0, names[0]))
		}
	case func(string) int:
		return bindOne(f, names)
	case func(string) bool:
		return bindOne(f, names)
	case func(string) []string:
		return bindOne(f, names)
	case func([]string) string:
		return bindOne(f, names)
	case func(int) string:
		return bindOne(f, names)
	}
	return nil
}

func bindOne[P, R any](f func(P) R, names []string) Function {
	return func(c *Call) (any, error) {
		c.refuseExtra(names)
		return f(Arg[P](c, 0, names[0])), nil
	}
}

// argument is Arg for a type that is known only at run time.
func (c *Call) argument(t reflect.Type, position int, name string) reflect.Value {
	value := c.required(position, name)
	if _, isInt := value.(*big.Int); !isInt && reflect.TypeOf(value) == t {
		return reflect.ValueOf(value)
	}
	converted := reflect.New(t).Elem()
	c.convert(converted, name, value)
	return converted
}

// refuseExtra refuses a call that passes an argument for which there is no parameter.
func (c *Call) refuseExtra(names []string) {
	if len(c.Args) > len(names) {
		c.Refuse("%d arguments were passed, and the Go function takes %d", len(c.Args), len(names))
	}
	for _, item := range c.Kwargs {
		if name, _ := item.Key.(string); !slices.Contains(names[len(c.Args):], name) {
			c.Refuse("the keyword argument %s is unknown or repeated", name)
		}
	}
}

func pack(results []reflect.Value) any {
	switch len(results) {
	case 0:
		return nil
	case 1:
		return results[0].Interface()
	}
	tuple := make([]any, len(results))
	for i, result := range results {
		tuple[i] = result.Interface()
	}
	return tuple
}
