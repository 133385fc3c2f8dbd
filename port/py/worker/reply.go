package worker

import (
	"bytes"
	"errors"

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
		r.writeError("WorkerError", err.Error())
	}
	r.line.write("}\n")
	return r.line.out
}

// writeOutcome writes the members after the id. An error means that the call or its result was refused.
func (r *responder) writeOutcome(req *request) error {
	f := r.Functions[req.name]
	if f == nil && req.name == "$hello" {
		f = r.hello
	}
	if f == nil {
		r.writeMember("unbound", true)
		return nil
	}
	if req.undecodable != nil {
		return req.undecodable
	}
	c := &req.call
	r.before.take(c)
	result, err := c.run(f)
	raised, isException := errors.AsType[*py.Error](err)
	switch {
	case c.refusal != nil:
		return c.refusal
	case errors.Is(err, ErrUnbound):
		r.writeMember("unbound", true)
		return nil
	case isException:
		r.writeError(raised.Type, raised.Message)
	case err != nil:
		r.writeError("GoError", err.Error())
	default:
		r.writeMember("ok", result)
	}
	r.writeChanges(req)
	return r.line.err
}

func (r *responder) writeMember(key string, value any) {
	r.line.write(`, "`)
	r.line.write(key)
	r.line.write(`": `)
	r.line.value(value)
}

func (r *responder) writeError(class, message string) {
	r.writeMember("error", py.NewDict("type", class, "message", message))
}

// writeChanges adds the arguments to the reply if they are no longer what the request held.
func (r *responder) writeChanges(req *request) {
	r.after.take(&req.call)
	if r.after.equal(&r.before) {
		return
	}
	sent, _ := parseRequest(req.line) // It has been parsed once already.
	if !bytes.Equal(encoded(req.call.Args), encoded(sent.call.Args)) {
		r.writeMember("args", req.call.Args)
	}
	if !bytes.Equal(encoded(req.call.Kwargs), encoded(sent.call.Kwargs)) {
		r.writeMember("kwargs", req.call.Kwargs)
	}
}
