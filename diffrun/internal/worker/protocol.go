package worker

import (
	"strconv"

	"taidiff/cases/wire"
)

// Call is one request, encoded once so that both sides get the same bytes.
type Call struct {
	Fn    string
	Input []byte // the object {"args": [...], "kwargs": {...}}
}

// NewCall returns a call with positional arguments only.
func NewCall(fn string, args ...wire.Value) Call {
	input := wire.Object{{Key: "args", Value: wire.Array(args)}, {Key: "kwargs", Value: wire.Object{}}}
	return Call{Fn: fn, Input: wire.Encode(input)}
}

var helloCall = NewCall("$hello", "1")

// appendLine appends the call's line of the protocol to b.
func (c Call) appendLine(b []byte, id int) []byte {
	b = append(b, `{"id":`...)
	b = strconv.AppendInt(b, int64(id), 10)
	b = append(b, `,"fn":`...)
	b = wire.Append(b, c.Fn)
	b = append(b, ',')
	b = append(b, c.Input[1:]...) // These are the members of Input, and its closing brace.
	return append(b, '\n')
}

// Reply is a worker's answer to one call, or the Fault that kept it from answering.
type Reply struct {
	// Body holds "ok" or "error", then "yielded" if a generator raised, and "args" and "kwargs" if the call changed them.
	// Replies may share it, so it must not be changed in place.
	Body    wire.Object
	Unbound bool
	Why     string // the reason for Unbound, if the worker gave one
	Fault   *Fault
}

// Error returns the type and message of an error reply. The type is empty for any other reply.
func (r Reply) Error() (kind, message string) {
	e, _ := r.Body.Get("error").(wire.Object)
	kind, _ = e.Get("type").(string)
	message, _ = e.Get("message").(string)
	return kind, message
}

// Fault is a worker's failure to answer.
type Fault struct {
	Timeout bool
	Ended   bool   // the process died
	What    string // completes "the worker ..."
	Stderr  string
}

func (f *Fault) Error() string {
	if f.Stderr == "" {
		return f.What
	}
	return f.What + "\n" + f.Stderr
}
