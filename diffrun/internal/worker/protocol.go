package worker

import (
	"bytes"
	"errors"
	"fmt"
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
	return Call{fn, wire.Encode(wire.Object{{Key: "args", Value: wire.Array(args)}, {Key: "kwargs", Value: wire.Object{}}})}
}

var hello = NewCall("$hello", "1")

func (c Call) appendLine(b []byte, id int) []byte {
	b = strconv.AppendInt(append(b, `{"id":`...), int64(id), 10)
	b = wire.Append(append(b, `,"fn":`...), c.Fn)
	return append(append(append(b, ','), c.Input[1:]...), '\n')
}

// Reply is a worker's answer to one call, or the Fault that stood in for it.
type Reply struct {
	// Body holds "ok" or "error", then "args" and "kwargs" if the call changed them. Replies may share it,
	// so it must not be changed in place.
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
	What    string // completes "the worker ..."
	Stderr  string
}

func (f *Fault) Error() string {
	if f.Stderr == "" {
		return f.What
	}
	return f.What + "\n" + f.Stderr
}

// Memo lets two workers of one goroutine share the work of parsing, as they mostly spell a result alike. It holds the
// last text that was found to be a value, so nothing malformed can come from it.
type Memo struct {
	text []byte
	body wire.Object
}

// result returns the Body of a reply whose "ok" is text, or nil if text is no value.
func (m *Memo) result(text []byte) wire.Object {
	if m != nil && bytes.Equal(text, m.text) {
		return m.body
	}
	v, err := wire.Parse(text)
	if err != nil {
		return nil
	}
	body := wire.Object{{Key: "ok", Value: v}}
	if m != nil {
		m.text, m.body = append(m.text[:0], text...), body
	}
	return body
}

// plainReply returns the Body of the usual line, which has the id and then "ok" and nothing else, and otherwise nil.
func plainReply(line []byte, id int, memo *Memo) wire.Object {
	var digits [20]byte
	for _, part := range [][]byte{[]byte(`{"id":`), strconv.AppendInt(digits[:0], int64(id), 10), []byte(","), []byte(`"ok":`)} {
		var found bool
		if line, found = bytes.CutPrefix(bytes.TrimLeft(line, " "), part); !found {
			return nil
		}
	}
	if text, found := bytes.CutSuffix(line, []byte("}\n")); found {
		return memo.result(bytes.TrimLeft(text, " "))
	}
	return nil
}

func parseReply(line []byte, id int, memo *Memo) (Reply, error) {
	if body := plainReply(line, id, memo); body != nil {
		return Reply{Body: body}, nil
	}
	v, err := wire.Parse(line)
	if err != nil {
		return Reply{}, err
	}
	o, _ := v.(wire.Object)
	if got, _ := o.Get("id").(wire.Int); got != wire.IntOf(id) {
		return Reply{}, errors.New("it lacks the id of the call")
	}
	var r Reply
	outcomes := 0
	if ok, found := o.Lookup("ok"); found {
		outcomes++
		r.Body = wire.Object{{Key: "ok", Value: ok}}
	}
	if failure := o.Get("error"); failure != nil {
		outcomes++
		e, _ := failure.(wire.Object)
		kind, _ := e.Get("type").(string)
		message, isText := e.Get("message").(string)
		if kind == "" || !isText && e.Get("message") != nil {
			return Reply{}, errors.New(`"error" needs the strings "type" and "message"`)
		}
		r.Body = wire.Object{{Key: "error", Value: wire.Object{{Key: "type", Value: kind}, {Key: "message", Value: message}}}}
	}
	if o.Get("unbound") == true {
		outcomes++
		r.Unbound = true
		r.Why, _ = o.Get("why").(string)
	}
	if outcomes != 1 {
		return Reply{}, fmt.Errorf(`it has %d of "ok", "error" and "unbound", want one`, outcomes)
	}
	for _, key := range []string{"args", "kwargs"} {
		if changed := o.Get(key); changed != nil {
			r.Body = append(r.Body, wire.Member{Key: key, Value: changed})
		}
	}
	return r, nil
}
