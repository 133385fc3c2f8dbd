package gen

import (
	"path"
	"slices"
	"strings"

	"taidiff/cases"
)

// An agent may run the calls of one reply at once. So two calls share a reply only if neither can change what the
// other meets. Each spec notes what its value lets a call touch: an entry at the top of the workspace, or one of these.
const (
	touchesAll     = "."
	touchesNothing = ""
	touchesServer  = "/server" // Requests for pages are compared in the order in which they come.
	touchesStray   = "/stray"  // This is whatever an agent makes of a number in place of a path.
)

// drawnCall is a call with what it may touch. That is empty only if no tool runs.
type drawnCall struct {
	cases.Call
	touches []string
}

func (w *scriptState) touch(thing string) { w.touched = append(w.touched, thing) }

// touchPath notes a path of the workspace, and returns it.
func (w *scriptState) touchPath(name string) string {
	top, _, _ := strings.Cut(path.Clean(strings.TrimPrefix(name, "{workspace}/")), "/")
	w.touch(top)
	return name
}

// drawCall draws a call with an aim. If its arguments do not say what it works on, it may touch anything.
func (w *turnWriter) drawCall(at aim, draw func(*source) cases.Call) drawnCall {
	w.state.aim = at
	w.state.touched = nil
	call := draw(w.source)
	w.state.aim = aimNothing
	if len(w.state.touched) == 0 {
		w.state.touch(touchesAll)
	}
	return drawnCall{call, w.state.touched}
}

func (c drawnCall) racesWith(other drawnCall) bool {
	for _, a := range c.touches {
		for _, b := range other.touches {
			if a == touchesAll || b == touchesAll || a == b && a != touchesNothing {
				return true
			}
		}
	}
	return false
}

// addCalls adds replies that make the calls in order, the first with a text. A call that would race starts a new one.
func (w *turnWriter) addCalls(script *cases.Script, text string, calls []drawnCall) {
	for len(calls) > 0 {
		reply := cases.Reply{Text: text}
		n := 0
		for n < len(calls) && !slices.ContainsFunc(calls[:n], calls[n].racesWith) {
			reply.Calls = append(reply.Calls, calls[n].Call)
			n++
		}
		script.Replies = append(script.Replies, w.varyDelivery(reply))
		calls = calls[n:]
		text = ""
	}
}
