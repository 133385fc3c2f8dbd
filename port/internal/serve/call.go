package serve

import (
	"fmt"
	"math/big"
	"slices"

	"taidiff/port/py"
)

// Call holds a call's arguments. A function reads all of its parameters, in Python's order; each
// method takes the next positional argument, or else the keyword of that name.
//
// An argument that is missing, left over or of a type that the method does not give ends the call
// with the error type PortUnsupported, which Python never gives, so the case cannot match.
type Call struct {
	positional []any
	keywords   *py.Dict
}

// refusal is the panic that carries a PortUnsupported out of a function.
type refusal string

// Refuse ends the call with PortUnsupported.
func (c *Call) Refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

func (c *Call) run(f Func) (result any, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			result, err = nil, &py.Error{Type: "PortUnsupported", Message: string(cause)}
		default:
			panic(cause)
		}
	}()
	result, err = f(c)
	if len(c.positional) > 0 {
		c.Refuse("%d positional arguments too many", len(c.positional))
	}
	if c.keywords.Len() > 0 {
		c.Refuse("unknown or repeated keyword arguments %s", py.Repr(c.keywords.Keys()))
	}
	return result, err
}

// Has reports whether the next parameter, which is called name, was given.
func (c *Call) Has(name string) bool {
	_, ok := c.keywords.Get(name)
	return ok || len(c.positional) > 0
}

// None reports whether the next parameter, which is called name, is absent or None, and if so
// passes over it.
func (c *Call) None(name string) bool {
	if c.Has(name) && c.peek(name) != nil {
		return false
	}
	if c.Has(name) {
		c.take(name)
	}
	return true
}

func (c *Call) peek(name string) any {
	if len(c.positional) > 0 {
		return c.positional[0]
	}
	v, ok := c.keywords.Get(name)
	if !ok {
		c.Refuse("argument %s is missing", name)
	}
	return v
}

func (c *Call) take(name string) any {
	v := c.peek(name)
	if len(c.positional) > 0 {
		c.positional = c.positional[1:]
	} else {
		c.keywords.Delete(name)
	}
	return v
}

// Is reports whether the next parameter, which is called name, holds a T.
func Is[T any](c *Call, name string) bool {
	_, ok := c.peek(name).(T)
	return ok
}

// Or reads an optional parameter, as in Or(c, "quote", c.Bool, true).
func Or[T any](c *Call, name string, read func(name string) T, otherwise T) T {
	if !c.Has(name) {
		return otherwise
	}
	return read(name)
}

// Maybe reads a parameter whose default is None, and gives nil for that.
func Maybe[T any](c *Call, name string, read func(name string) T) *T {
	if c.None(name) {
		return nil
	}
	return new(read(name))
}

func as[T any](c *Call, name, want string, v any) T {
	typed, ok := v.(T)
	if !ok {
		c.Refuse("argument %s: got %s, want %s", name, describe(v), want)
	}
	return typed
}

func describe(v any) string {
	switch v := v.(type) {
	case foreign:
		return string(v)
	case tuple:
		return "tuple"
	case Slice:
		return "slice"
	}
	return py.TypeName(v)
}

// Value reads any value that package py knows.
func (c *Call) Value(name string) any {
	v := c.take(name)
	c.requirePlain(name, v)
	return v
}

func (c *Call) requirePlain(name string, v any) {
	switch v := v.(type) {
	case foreign, tuple, Slice:
		c.Refuse("argument %s: the port has no form for %s", name, describe(v))
	case []any:
		for _, item := range v {
			c.requirePlain(name, item)
		}
	case *py.Dict:
		for _, item := range v.All() {
			c.requirePlain(name, item)
		}
	}
}

// Str reads a str.
func (c *Call) Str(name string) string { return as[string](c, name, "str", c.take(name)) }

// Bytes reads bytes.
func (c *Call) Bytes(name string) []byte { return as[[]byte](c, name, "bytes", c.take(name)) }

// Bool reads a bool.
func (c *Call) Bool(name string) bool { return as[bool](c, name, "bool", c.take(name)) }

// Float reads a float.
func (c *Call) Float(name string) float64 { return as[float64](c, name, "float", c.take(name)) }

// BigInt reads an int of any size.
func (c *Call) BigInt(name string) *big.Int { return as[*big.Int](c, name, "int", c.take(name)) }

// Int reads an int that fits in 64 bits.
func (c *Call) Int(name string) int {
	n := c.BigInt(name)
	if !n.IsInt64() {
		c.Refuse("argument %s: got an int of %d bits, want at most 64", name, n.BitLen())
	}
	return int(n.Int64())
}

// Slice reads a slice.
func (c *Call) Slice(name string) Slice { return as[Slice](c, name, "slice", c.take(name)) }

// Dict reads a dict with str keys.
func (c *Call) Dict(name string) *py.Dict { return as[*py.Dict](c, name, "dict", c.Value(name)) }

// List reads a list or a tuple.
func (c *Call) List(name string) []any {
	v := c.take(name)
	if items, ok := v.(tuple); ok {
		v = []any(items)
	}
	c.requirePlain(name, v)
	return as[[]any](c, name, "list", v)
}

// Strs reads a list or a tuple of str.
func (c *Call) Strs(name string) []string {
	texts, ok := allStrings(c.List(name))
	if !ok {
		c.Refuse("argument %s: got an item that is no str", name)
	}
	return texts
}

// Choice reads an optional str that must be one of choices. The first is the default.
func Choice[T ~string](c *Call, name string, choices ...T) T {
	choice := T(Or(c, name, c.Str, string(choices[0])))
	if !slices.Contains(choices, choice) {
		c.Refuse("argument %s: got %q, want one of %q", name, choice, choices)
	}
	return choice
}
