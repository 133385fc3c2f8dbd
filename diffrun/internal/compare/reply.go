package compare

import (
	"fmt"

	"taidiff/cases/wire"
)

// Errors says how much of two errors must agree.
type Errors string

// The values of a project file's `errors`.
const (
	ErrorMessage Errors = "message"
	ErrorType    Errors = "type"
	ErrorAny     Errors = "any"
)

// Replies compares two replies to a function call, each with "ok" or "error" and perhaps changed arguments.
func (o Options) Replies(ref, port wire.Object, errors Errors) []Diff {
	refError, refFailed := ref.Get("error").(wire.Object)
	portError, portFailed := port.Get("error").(wire.Object)
	if !refFailed && !portFailed {
		return o.Channel("result", ref, port)
	}
	w := walker{Options: o, channel: "result"}
	at := spot{"error", "error", "error"}
	refType, portType := refError.Get("type"), portError.Get("type")
	refMessage, _ := refError.Get("message").(string)
	portMessage, _ := portError.Get("message").(string)
	both := Template(portMessage) + " for " + Template(refMessage)
	switch {
	case !portFailed:
		w.add(at, Diff{Way: fmt.Sprintf("a result for %s", refType), Detail: Template(refMessage), Ref: ref, Port: port})
	case !refFailed:
		w.add(at, Diff{Way: fmt.Sprintf("%s for a result", portType), Detail: Template(portMessage), Ref: ref, Port: port})
	case errors == ErrorAny:
	case refType != portType:
		w.add(at.key("type", true), Diff{Way: fmt.Sprintf("%s for %s", portType, refType), Detail: both, Ref: ref, Port: port})
	case errors == ErrorMessage && Template(refMessage) != Template(portMessage):
		at = at.key("message", true)
		if refMessage, portMessage = w.blank(at, refMessage, portMessage); refMessage != portMessage {
			first := commonPrefix(refMessage, portMessage)
			w.add(at, Diff{
				Way: fmt.Sprintf("other words in %s", refType), Detail: both,
				Ref: refMessage, Port: portMessage, RefByte: first, PortByte: first,
			})
		}
	case errors == ErrorMessage:
		w.value(at.key("message", true), refMessage, portMessage, 0)
	}
	if refFailed != portFailed {
		return w.diffs
	}
	return append(w.diffs, o.Channel("result", ref.Without("error"), port.Without("error"))...)
}
