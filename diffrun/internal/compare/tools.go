package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// The triggers that are not about one tool or one status.
const (
	AfterCalls = "calls" // a reply with tool calls
	AfterText  = "text"  // a reply with none
	AfterFault = "fault" // a reply that was dropped, stalled or broken
)

// ToolTrigger begins the trigger of a difference in a tool's result. The tool's name follows it.
const ToolTrigger = "tool:"

// The bad calls, which an agent answers before any tool runs.
const (
	UnknownTool  = "unknown tool"  // a call of a tool that the request does not offer
	BadArguments = "bad arguments" // a call whose arguments are no JSON object
)

// call is what is known of a tool call.
type call struct {
	tool      string
	arguments wire.Value // a string in some APIs
}

// resultKeys hold a tool's result, in the APIs that the scripted server speaks.
var resultKeys = []string{"content", "output", "response"}

// noteOffered remembers the tools that a request offers, if an object is the body of one.
func (w *walker) noteOffered(s spot, o wire.Object) {
	if w.channel == cases.Requests && s.maskPath == "#.body" {
		w.offered, _ = o.Get("tools").(wire.Array)
	}
}

// noteCalls remembers each tool call in a list of messages, by its id.
func (w *walker) noteCalls(v wire.Value) {
	switch v := v.(type) {
	case wire.Array:
		for _, item := range v {
			w.noteCalls(item)
		}
	case wire.Object:
		if id, name := cmp.Or(member(v, "call_id"), member(v, "id")), ToolName(v); id != "" && name != "" {
			w.calls[id] = call{name, toolOf(v).Get("arguments")}
		}
		w.noteCalls(v.Get("tool_calls"))
		w.noteCalls(v.Get("content"))
	}
}

// sharedCall returns the call that two messages or blocks both answer, or the zero call.
func (w *walker) sharedCall(ref, port wire.Value) call {
	refID, tool := w.answeredCall(ref)
	if portID, _ := w.answeredCall(port); portID != refID {
		return call{}
	}
	return call{tool, w.calls[refID].arguments}
}

func (w *walker) isAnswer(v wire.Value) bool {
	id, tool := w.answeredCall(v)
	return id+tool != ""
}

// answeredCall returns what is known of the call whose result a message or block holds.
func (w *walker) answeredCall(v wire.Value) (id, tool string) {
	o, _ := v.(wire.Object)
	if w.channel != cases.Requests && w.channel != cases.Messages {
		return "", ""
	}
	if response, ok := o.Get("functionResponse").(wire.Object); ok {
		return member(response, "name"), member(response, "name")
	}
	id = cmp.Or(member(o, "tool_call_id"), member(o, "tool_use_id"))
	if member(o, "type") == "function_call_output" {
		id = member(o, "call_id")
	}
	if id == "" && member(o, "role") != "tool" {
		return "", ""
	}
	return id, cmp.Or(w.calls[id].tool, member(o, "tool_name"), member(o, "name"))
}

func member(o wire.Object, key string) string {
	text, _ := o.Get(key).(string)
	return text
}

// markTool says of a difference which tool's result it lies in, and how the call ended on each side.
// A result of another type is left unmarked, because a port that wraps one result in a list wraps them all.
func (w *walker) markTool(s spot, d *Diff) {
	ref, refIsText := d.Ref.(string)
	port, portIsText := d.Port.(string)
	items, _ := d.Ref.(wire.Array)
	switch {
	case s.inResult && refIsText && portIsText:
		d.Trigger = ToolTrigger + s.tool
		d.Outcome = noComplaint + " for " + noComplaint
		if (complaint.MatchString(ref) || complaint.MatchString(port)) && !w.quoteInput(ref, port) {
			d.Outcome = outcome(port) + " for " + outcome(ref)
			d.BadCall = w.badCall(s.call)
		}
	case s.inResult && !slices.ContainsFunc(resultKeys, s.under):
		d.Trigger = ToolTrigger + s.tool
	case d.Way.Kind == ItemOrder && slices.ContainsFunc(items, w.isAnswer):
		d.Trigger = AfterCalls
	}
	if s.tool != "" {
		d.ShownPath = s.shownPath
	}
}

// badCall says what is wrong with a call, or returns "".
func (w *walker) badCall(c call) string {
	names := toolNames(w.offered)
	i := slices.Index(names, wire.Value(c.tool))
	arguments, isText := c.arguments.(string)
	switch {
	case i < 0 && names != nil:
		return UnknownTool
	case !isText || gjson.Valid(arguments) && gjson.Parse(arguments).IsObject():
		return ""
	case arguments == "" && (i < 0 || !hasParameters(w.offered[i])): // Models call such a tool that way.
		return ""
	}
	return BadArguments
}

func hasParameters(schema wire.Value) bool {
	parameters, _ := toolOf(schema).Get("parameters").(wire.Object)
	properties, _ := parameters.Get("properties").(wire.Object)
	return len(properties) > 0
}

// complaint matches the start of a tool's result that reports a failure. Its group is the first word.
var complaint = regexp.MustCompile(
	`^\W{0,2}(?i:(err|error|failed|failure|cannot|unknown|invalid|bad|no such|exception|traceback)\b` +
		`|([a-z]+) (?:\w+ )?(?:not found|does not exist|denied|error|failed)\b)`)

// noComplaint is the outcome of a call that did not fail.
const noComplaint = "a result"

// outcome tells a tool's failures from its results, and from each other by their first word.
func outcome(result string) string {
	if m := complaint.FindStringSubmatch(result); m != nil {
		return `"` + m[1] + m[2] + `"`
	}
	return noComplaint
}

// plainStart matches the start of a result, up to a character that a tool may well have changed.
var plainStart = regexp.MustCompile(`^\W{0,2}([ -~]{1,24})`)

// quoteInput reports whether two results each begin with text of the case. A tool that returns a file or an argument
// has not failed, even if that begins with "Error".
func (w *walker) quoteInput(ref, port string) bool {
	quotes := func(result string) bool {
		m := plainStart.FindStringSubmatch(result)
		return m != nil && strings.Contains(w.lowerInput(), strings.ToLower(m[1]))
	}
	return outcome(ref) == outcome(port) && quotes(ref) && quotes(port)
}

// HasOutcome reports whether a reference's conversation holds a tool's result for which a Diff could have this Outcome.
// An empty one stands for any.
func (a Answer) HasOutcome(want string) bool {
	w := walker{channel: cases.Requests}
	var holds func(v wire.Value, inAnswer bool) bool
	holds = func(v wire.Value, inAnswer bool) bool {
		switch v := v.(type) {
		case string:
			return inAnswer && (want == "" || strings.HasSuffix(want, " for "+outcome(v)))
		case wire.Array:
			return slices.ContainsFunc(v, func(item wire.Value) bool { return holds(item, inAnswer) })
		case wire.Object:
			isAnswer := w.isAnswer(v)
			return slices.ContainsFunc(v, func(m wire.Member) bool {
				return m.Key != "type" && holds(m.Value, inAnswer || isAnswer && slices.Contains(resultKeys, m.Key))
			})
		}
		return false
	}
	requests, _ := a.on(cases.Requests).(wire.Array)
	return slices.ContainsFunc(requests, func(request wire.Value) bool {
		o, _ := request.(wire.Object)
		body, _ := wire.Parse([]byte(member(o, "body")))
		return holds(body, false)
	})
}

// MarkParting says of a difference in the number of requests which reply the sides parted after.
func MarkParting(diffs []Diff, script *cases.Script) {
	for i := range diffs {
		if d := &diffs[i]; d.Parts() {
			ref, _ := d.Ref.(wire.Array)
			port, _ := d.Port.(wire.Array)
			d.Trigger = triggerOf(script, min(modelRequests(ref), modelRequests(port)))
		}
	}
}

// Parts reports whether one side sent more requests than the other. Nothing after that can be compared.
func (d Diff) Parts() bool {
	return d.Channel == cases.Requests && d.Path == "" && (d.Way.Kind == FewerItems || d.Way.Kind == MoreItems)
}

// history matches the mask path of a message that is not the system's, in the APIs that the scripted server speaks.
var (
	history       = regexp.MustCompile(`^#\.body\.(messages|input|contents)(\.|$)`)
	systemMessage = regexp.MustCompile(`^#\.body\.\w+\.#(system|developer)(\.|$)`)
)

// MayEcho reports whether a difference in a conversation could follow from another.
// A tool's result never does, nor does what every request has, such as the schemas and the system prompt.
func (d Diff) MayEcho() bool {
	if d.Channel != cases.Requests {
		return d.Channel != cases.Schemas
	}
	return history.MatchString(d.MaskPath) && !systemMessage.MatchString(d.MaskPath) && !strings.HasPrefix(d.Trigger, ToolTrigger)
}

// modelRequests counts the requests of the main lane.
func modelRequests(requests wire.Array) int {
	n := 0
	for _, request := range requests {
		if o, _ := request.(wire.Object); member(o, "lane") == "" && member(o, "method") == "POST" {
			n++
		}
	}
	return n
}

// triggerOf names the nth reply of a script's main lane, counted from 1.
func triggerOf(script *cases.Script, n int) string {
	for i := range script.Replies {
		r := &script.Replies[i]
		if r.Lane != "" || n == 0 {
			continue
		}
		n = max(0, n-r.Count())
		switch {
		case n > 0:
		case r.Status != 0:
			return "status:" + string(wire.IntOf(r.Status))
		case r.Drop+r.Stall+r.Error != "" || r.Raw != nil || r.Body != nil:
			return AfterFault
		case len(r.Calls) > 0:
			return AfterCalls
		default:
			return AfterText
		}
	}
	return ""
}
