// Package serve answers the worker protocol of docs/protocol.md from a table of Go functions.
package serve

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"taidiff/port/py"
)

// Func answers one call with a Python value (see package py) or an error. A *py.Error travels as
// that exception; any other error has the type GoError, which Python never gives. A panic ends the
// worker, so that the runner reports a crash.
type Func func(c *Call) (any, error)

// Table holds functions by the name that the runner calls them by.
type Table map[string]Func

// Text serves a function of one string that cannot fail.
func Text[T any](name string, f func(string) T) Func {
	return func(c *Call) (any, error) { return f(c.Str(name)), nil }
}

// maxHold is how long replies are gathered into one write while further requests are waiting.
const maxHold = 10 * time.Millisecond

// Serve answers each line of in with one line on out, until in ends.
func Serve(in io.Reader, out io.Writer, tables ...Table) error {
	functions := Table{}
	for _, table := range tables {
		for name, f := range table {
			if functions[name] != nil {
				return fmt.Errorf("two tables serve %s", name)
			}
			functions[name] = f
		}
	}
	lines := bufio.NewReaderSize(in, 1<<16)
	replies, flushed := bufio.NewWriterSize(out, 1<<16), time.Now()
	defer replies.Flush() // Before a panic ends the worker, the calls that it did answer are cleared.
	for number := 1; ; number++ {
		line, readErr := lines.ReadString('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return fmt.Errorf("read request: %w", readErr)
		}
		if strings.TrimSpace(line) != "" {
			r, err := parseRequest(line)
			if err != nil {
				return fmt.Errorf("request on line %d: %w", number, err)
			}
			key, value := functions.answer(r)
			for _, part := range [...]string{`{"id": `, r.id, `, "`, key, `": `, py.Dumps(tag(value)), "}\n"} {
				_, _ = replies.WriteString(part) // Flush reports a failure.
			}
		}
		if waiting, _ := lines.Peek(lines.Buffered()); bytes.IndexByte(waiting, '\n') < 0 || time.Since(flushed) > maxHold {
			if err := replies.Flush(); err != nil {
				return fmt.Errorf("write reply: %w", err)
			}
			flushed = time.Now()
		}
		if readErr != nil {
			return nil
		}
	}
}

// answer makes the call, and returns the reply's key and its value.
func (t Table) answer(r *request) (key string, value any) {
	f := t[r.name]
	if f == nil {
		return "unbound", true
	}
	result, err := r.call.run(f)
	if err == nil {
		return "ok", result
	}
	class := "GoError"
	if raised, ok := errors.AsType[*py.Error](err); ok {
		class = raised.Type
	}
	return "error", py.NewDict("type", class, "message", err.Error())
}
