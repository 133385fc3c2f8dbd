// Command worker answers diffrun's calls with your Go code. Edit functions.go; the other files are the transport.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
)

// Function answers one call. See encode.go for what it may return.
type Function func(c *Call) (any, error)

// ErrUnbound says that a function is not ported yet. Its cases are counted as not run.
var ErrUnbound = errors.New("not ported yet")

// Exception is an error as Python would raise it. Any other error travels with the type GoError.
type Exception struct{ Type, Message string }

func (e *Exception) Error() string { return e.Message }

// Raise returns an Exception, as in Raise("ValueError", "bad width: %d", n).
func Raise(class, format string, args ...any) error {
	return &Exception{class, fmt.Sprintf(format, args...)}
}

func main() {
	requests, replies := bufio.NewReader(os.Stdin), os.Stdout
	os.Stdout = os.Stderr // What your code prints must not pass for a reply.
	for {
		line, err := requests.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			request := decode(line).(Dict)
			if _, err := fmt.Fprintf(replies, "{\"id\":%s,%s}\n", encode(request.Get("id")), answer(request)); err != nil {
				return // diffrun has gone.
			}
		}
		if err == io.EOF {
			return
		} else if err != nil {
			panic(err)
		}
	}
}

// answer returns a reply without its id and braces.
func answer(request Dict) (body string) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case misuse: // diffrun never takes a WorkerError for the function's own error.
			body = failure("WorkerError", string(cause))
		default: // It shows a dead worker's stack, and starts a new one.
			fmt.Fprintf(os.Stderr, "panic: %v\n\n%s", cause, debug.Stack())
			os.Exit(2)
		}
	}()
	name, _ := request.Get("fn").(string)
	function := functions[name]
	if function == nil {
		return `"unbound":true`
	}
	c := &Call{}
	c.Args, _ = request.Get("args").([]any)
	c.Kwargs, _ = request.Get("kwargs").(Dict)
	args, kwargs := encode(c.Args), encode(c.Kwargs)
	result, err := function(c)
	var raised *Exception
	switch {
	case errors.Is(err, ErrUnbound):
		return `"unbound":true`
	case errors.As(err, &raised):
		body = failure(raised.Type, raised.Message)
	case err != nil:
		body = failure("GoError", err.Error())
	default:
		body = `"ok":` + encode(result)
	}
	if now := encode(c.Args); now != args {
		body += `,"args":` + now
	}
	if now := encode(c.Kwargs); now != kwargs {
		body += `,"kwargs":` + now
	}
	return body
}

func failure(class, message string) string {
	return `"error":` + encode(Dict{{"type", class}, {"message", message}})
}

// misuse is the panic for a value that cannot travel as it is.
type misuse string

func refuse(format string, args ...any) { panic(misuse(fmt.Sprintf(format, args...))) }
