// Command worker answers diffrun's calls with your Go code. Edit functions.go.
//
// "go doc taidiff/port/py/worker" describes the names below, and the values that a function can take and return.
package main

import (
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

func main() { worker.Worker{Functions: functions}.Main() }

// These names spare functions.go an import.
type (
	Call      = worker.Call
	Dict      = worker.Dict
	Exception = py.Error
	Function  = worker.Function
	Item      = worker.Item
	Methods   = worker.Methods
	Set       = worker.Set
)

// Keyword is the position of a parameter that can only be passed by name.
const Keyword = worker.Keyword

// ErrUnbound says that a function is not ported yet. Its cases are counted as not run.
var ErrUnbound = worker.ErrUnbound

// Arg returns the argument at a position, or else the one passed by that name.
func Arg[T any](c *Call, position int, name string) T { return worker.Arg[T](c, position, name) }

// Opt is Arg for a parameter with a default.
func Opt[T any](c *Call, position int, name string, fallback T) T {
	return worker.Opt(c, position, name, fallback)
}

// Bind serves an ordinary Go function, as in Bind(mytext.Clip, "text", "limit").
func Bind(function any, names ...string) Function { return worker.Bind(function, names...) }

// Raise returns an exception, as in Raise("ValueError", "bad width: %d", n).
func Raise(class, format string, args ...any) error { return py.Errorf(class, format, args...) }
