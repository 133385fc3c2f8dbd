package worker

import (
	"bytes"
	"errors"
	"reflect"

	"taidiff/port/py"
)

// responder makes the reply to one request at a time. It keeps its buffers between requests.
type responder struct {
	Worker
	line          encoder
	before, after snapshot
}

// reply calls the function and returns the reply's line, which is valid until the next call.
func (r *responder) reply(req *request) []byte {
	r.line.reset()
	r.line.write(`{"id": `)
	r.line.write(req.id)
	afterID := len(r.line.out)
	r.line.strictText = r.StrictText
	if err := r.writeOutcome(req); err != nil {
		r.line = encoder{out: r.line.out[:afterID]}
		r.line.refusal(err)
	}
	r.line.write("}\n")
	return r.line.out
}

// writeOutcome writes the members after the id. An error means that the call or its result was refused, or is
// ErrUnbound.
func (r *responder) writeOutcome(req *request) error {
	f := r.Functions[req.name]
	if f == nil && req.name == "$hello" {
		f = r.hello
	}
	switch {
	case f == nil && req.name != "$object":
		return ErrUnbound
	case req.undecodable != nil:
		return req.undecodable
	case f == nil:
		return r.writeSequence(req)
	}
	c := &req.call
	r.before.take(c)
	result, err := c.run(f)
	if err := r.line.outcome(c, result, err); err != nil {
		return err
	}
	r.after.take(c)
	if !r.after.equal(&r.before) {
		sent, _ := parseRequest(req.line) // It has been parsed once already.
		r.line.changes(c, encoded(sent.call.Args), encoded(sent.call.Kwargs))
	}
	return r.line.err
}

// memberSeparator stands before each member that the methods below write.
const memberSeparator = ", "

func (e *encoder) member(key string, value any) {
	e.write(memberSeparator + `"`)
	e.write(key)
	e.write(`": `)
	e.value(value)
}

// outcome writes what a function returned. If the call was refused or is unbound, it returns that error instead.
func (e *encoder) outcome(c *Call, result any, err error) error {
	raised, isException := errors.AsType[*py.Error](err)
	switch {
	case c.refusal != nil:
		return c.refusal
	case errors.Is(err, ErrUnbound):
		return ErrUnbound
	case isException:
		e.exception(raised.Type, raised.Message)
	case err != nil:
		e.exception("GoError", err.Error())
	default:
		e.member("ok", result)
		return nil
	}
	if items := reflect.ValueOf(result); items.Kind() == reflect.Slice && items.Len() > 0 {
		e.member("yielded", result)
	}
	return nil
}

func (e *encoder) exception(class, message string) {
	e.member("error", py.NewDict("type", class, "message", message))
}

// refusal writes the members of a reply to a call that was not made.
func (e *encoder) refusal(err error) {
	if !errors.Is(err, ErrUnbound) {
		e.exception("WorkerError", err.Error())
		return
	}
	e.member("unbound", true)
	if why := err.Error(); why != ErrUnbound.Error() {
		e.member("why", why)
	}
}

// changes writes a call's arguments if they no longer have the encoding that they had before it.
func (e *encoder) changes(c *Call, argsBefore, kwargsBefore []byte) {
	if !bytes.Equal(encoded(c.Args), argsBefore) {
		e.member("args", c.Args)
	}
	if !bytes.Equal(encoded(c.Kwargs), kwargsBefore) {
		e.member("kwargs", c.Kwargs)
	}
}
