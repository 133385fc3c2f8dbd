package gen

import (
	"slices"
	"strings"

	"taidiff/cases"
)

// A fault is what a model's server does in place of a good reply.
type fault func(w *turnWriter) []cases.Reply

func fixedFault(replies ...cases.Reply) fault {
	return func(*turnWriter) []cases.Reply { return slices.Clone(replies) }
}

func retryAfter(status int, value string) cases.Reply {
	return cases.Reply{Status: status, Headers: map[string]string{"Retry-After": value}}
}

// faults holds one row for each conversation about a fault. They take turns, so the commonest come first.
var faults = []fault{
	fixedFault(cases.Reply{Status: 500}),
	fixedFault(cases.Reply{Drop: cases.Before}),
	fixedFault(retryAfter(429, "1")),
	func(w *turnWriter) []cases.Reply { return []cases.Reply{{Text: w.message(), Drop: cases.After}} },
	fixedFault(cases.Reply{Status: 400, Quirks: []cases.Quirk{cases.Overflow}}, cases.Reply{Text: "A summary."}),
	func(w *turnWriter) []cases.Reply { return []cases.Reply{{Text: w.message(), Error: "worker stopped"}} },
	func(w *turnWriter) []cases.Reply { return []cases.Reply{{Calls: w.cutCall(), Drop: cases.After}} },
	func(w *turnWriter) []cases.Reply { return []cases.Reply{{Calls: w.cutCall(), Finish: "length"}} },
	func(*turnWriter) []cases.Reply { return slices.Repeat([]cases.Reply{retryAfter(503, "0")}, 3) },
	func(w *turnWriter) []cases.Reply {
		return []cases.Reply{{Calls: []cases.Call{w.call().Call}, Finish: "stop"}}
	},
	func(w *turnWriter) []cases.Reply {
		return []cases.Reply{{Status: pick(w.source, []int{401, 403, 404, 408, 409})}}
	},
	fixedFault(cases.Reply{Status: 400, Error: "this model does not support tools"}),
	func(w *turnWriter) []cases.Reply {
		return []cases.Reply{retryAfter(429, w.of("Mon, 01 Jan 2001 00:00:00 GMT", "0.5", "-1", "soon"))}
	},
	func(w *turnWriter) []cases.Reply {
		return []cases.Reply{{Calls: w.cutCall(), Quirks: []cases.Quirk{cases.NoFinish, cases.NoDone}}}
	},
	fixedFault(cases.Reply{Body: new("")}),
	fixedFault(cases.Reply{
		Status: 502, Headers: map[string]string{"Content-Type": "text/html"}, Body: new("<h1>Bad Gateway</h1>\n"),
	}),
	func(w *turnWriter) []cases.Reply {
		return []cases.Reply{{Text: w.message(), Finish: w.of("length", "content_filter")}}
	},
	fixedFault(cases.Reply{Text: strings.Repeat("long line ", 7000)}), // Go's bufio.Scanner stops at 64 KiB.
}

// cutCall returns a call whose arguments lack their closing brace. An agent that repairs them gets whole strings.
func (w *turnWriter) cutCall() []cases.Call {
	call := cases.Call{Name: "no_such_tool", Arguments: "{"}
	if len(w.state.tools) > 0 {
		t := w.focusTool()
		call = cases.Call{Name: t.name, Arguments: strings.TrimSuffix(usualSpelling.text(t.arguments(w.source)), "}")}
	}
	return []cases.Call{call}
}

// faultTurn adds a turn in which the server has a fault, at the first request or after a call.
func (w *turnWriter) faultTurn(script *cases.Script, number int) {
	script.Turns = append(script.Turns, w.prompt())
	if w.oneIn(2) {
		w.addCalls(script, "", []drawnCall{w.call()})
	}
	replies := faults[number%len(faults)](w)
	script.Replies = append(script.Replies, replies...)
	w.rounds(script, w.below(2), false)
	// A further turn shows what the agent kept of the failed one. But an agent may end a turn on such a call without
	// answering it, and the server would then refuse both sides.
	if len(replies[0].Calls) == 0 && w.oneIn(2) {
		w.turn(script, false)
	}
}

// failure returns a reply that any agent can be expected to get over.
func (w *turnWriter) failure() cases.Reply {
	status := pick(w.source, []int{429, 429, 500, 500, 503})
	if w.oneIn(3) {
		return cases.Reply{Status: status}
	}
	return retryAfter(status, w.of("0", "0", "1"))
}

// quirks take turns as faults do.
var quirks = []cases.Quirk{
	cases.Nulls, cases.CRLF, cases.RepeatedID, cases.SplitWrites, cases.NoIndex, cases.Comments, cases.SameIndex,
	cases.NoDone, cases.EmptyChoices, cases.Interleaved, cases.NoSpace, cases.EmptyID, cases.ExtraFields,
	cases.NoFinish, cases.ObjectArguments, cases.SplitName, cases.SplitSurrogates, cases.TwoLines,
}

// endWithQuirk ends the last turn with two calls and a text, which the server words with a quirk.
func (w *turnWriter) endWithQuirk(script *cases.Script, number int) {
	last := len(script.Replies) - 1
	calls := cases.Reply{Calls: []cases.Call{w.call().Call, w.unknownCall().Call}}
	text := script.Replies[last]
	text.Text += " é🐍"
	script.Replies = script.Replies[:last]
	for _, reply := range []cases.Reply{w.varyDelivery(calls), text} {
		reply.Quirks = []cases.Quirk{quirks[number%len(quirks)]}
		script.Replies = append(script.Replies, reply)
	}
}
