package compare

import (
	"taidiff/cases"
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

// raised is the error in a reply.
type raised struct{ kind, message string }

func errorOf(reply wire.Object) (raised, bool) {
	failure, failed := reply.Get("error").(wire.Object)
	kind, _ := failure.Get("type").(string)
	message, _ := failure.Get("message").(string)
	return raised{kind, message}, failed
}

var errorSpot = spot{path: "error", maskPath: "error", place: "error"}

// replies compares two replies to a function call. Each has "ok" or "error", and perhaps changed arguments.
func (o Options) replies(ref, port wire.Object, errors Errors) []Diff {
	refError, refFailed := errorOf(ref)
	portError, portFailed := errorOf(port)
	w := walker{Options: o, channel: cases.Result}
	switch {
	case refFailed && portFailed:
		w.errors(ref, port, errors)
		w.diffs = append(w.diffs, o.Channel(cases.Result, ref.Without("error"), port.Without("error"))...)
	case refFailed:
		way := Way{Kind: ResultForError, Ref: refError.kind}
		w.add(errorSpot, Diff{Way: way, Detail: Template(refError.message), Ref: ref, Port: port})
	case portFailed:
		way := Way{Kind: ErrorForResult, Port: portError.kind}
		w.add(errorSpot, Diff{Way: way, Detail: Template(portError.message), Ref: ref, Port: port})
	default:
		w.diffs = o.Channel(cases.Result, ref, port)
	}
	for i, d := range w.diffs {
		w.diffs[i].WholeAnswer = d.MaskPath == "ok" || d.MaskPath == "error"
	}
	return w.diffs
}

// errors compares the errors in two replies that both have one.
func (w *walker) errors(refReply, portReply wire.Object, errors Errors) {
	ref, _ := errorOf(refReply)
	port, _ := errorOf(portReply)
	if ref == port || errors == ErrorAny {
		return
	}
	detail := Template(port.message) + " for " + Template(ref.message)
	at := errorSpot.key("message", true)
	switch {
	case ref.kind != port.kind:
		way := Way{Kind: OtherErrorType, Ref: ref.kind, Port: port.kind}
		w.add(errorSpot.key("type", true), Diff{Way: way, Detail: detail, Ref: refReply, Port: portReply})
	case errors != ErrorMessage:
	case Template(ref.message) == Template(port.message):
		w.value(at, ref.message, port.message, 0)
	default:
		refText, portText := w.blank(at, ref.message, port.message)
		if refText != portText {
			first := commonPrefix(refText, portText)
			way := Way{Kind: OtherErrorWords, Ref: ref.kind}
			w.add(at, Diff{Way: way, Detail: detail, Ref: refText, Port: portText, RefByte: first, PortByte: first})
		}
	}
}
