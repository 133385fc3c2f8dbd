package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// api is one vendor's wording of requests, replies and errors.
type api struct {
	suffix   string
	adjacent bool // results must follow their calls with nothing between
	read     func(q *query) (ok bool)
	whole    func(a *answer) literal
	stream   func(out *stream, a *answer, q *query)
	failure  func(status int, message string) literal
}

var apis = []*api{chatAPI, messagesAPI, responsesAPI}

// query is a model request, with its history in terms that are the same for every API.
type query struct {
	api      *api
	body     []byte
	fields   wire.Object
	fault    string // why it cannot be read
	model    string
	streamed bool
	previous string // the response whose history it continues
	items    []item
}

type itemKind int

const (
	otherText itemKind = iota
	userText
	toolCall
	toolResult
)

// item is one part of a history.
type item struct {
	kind itemKind
	id   string // of a call, or of the call that a result answers
	text string
}

func readQuery(api *api, body []byte) *query {
	q := &query{api: api, body: body}
	v, err := wire.Parse(body)
	fields, isObject := v.(wire.Object)
	if err != nil || !isObject || !json.Valid(body) { // Parse also reads NaN, which servers refuse
		q.fault = "the body is not a JSON object"
		return q
	}
	q.fields, q.model, q.streamed = fields, text(fields, "model"), fields.Get("stream") == true
	if !api.read(q) {
		q.fault = "the request has no messages"
	}
	return q
}

func (q *query) add(kind itemKind, id, text string) { q.items = append(q.items, item{kind, id, text}) }

// addMessage adds a message that is neither a call nor a result.
func (q *query) addMessage(message wire.Value) {
	if text(message, "role") == "user" {
		q.add(userText, "", contentText(field(message, "content")))
	} else {
		q.add(otherText, "", "")
	}
}

// continueFrom puts the calls of an earlier response before the history.
func (q *query) continueFrom(calls []cases.Call) {
	for _, call := range slices.Backward(calls) {
		q.items = slices.Insert(q.items, 0, item{kind: toolCall, id: call.ID})
	}
}

func (q *query) firstUserText() string {
	if i := slices.IndexFunc(q.items, func(it item) bool { return it.kind == userText }); i >= 0 {
		return q.items[i].text
	}
	return ""
}

// unpaired describes the first result that has no call, or call that has no result.
func (q *query) unpaired() string {
	var open []string
	answering := false
	for _, it := range q.items {
		between := it.kind != toolResult && (it.kind != toolCall || answering)
		if q.api.adjacent && between && len(open) > 0 {
			break
		}
		answering = it.kind == toolResult
		switch i := slices.Index(open, it.id); {
		case it.kind == toolCall:
			open = append(open, it.id)
		case answering && i < 0:
			return fmt.Sprintf("no call matches the tool result %q", it.id)
		case answering:
			open = slices.Delete(open, i, i+1)
		}
	}
	if len(open) > 0 {
		return fmt.Sprintf("no result follows the tool call %q", open[0])
	}
	return ""
}

// unfit says why a reply cannot answer this request.
func (q *query) unfit(r *cases.Reply) string {
	for _, want := range r.Require {
		if !q.holds(want) {
			return fmt.Sprintf("the request lacks the required text %.200q", want)
		}
	}
	for _, banned := range r.Forbid {
		if q.holds(banned) {
			return fmt.Sprintf("the request holds the forbidden text %.200q", banned)
		}
	}
	if len(r.Deltas) > 0 && (q.api != chatAPI || !q.streamed) {
		return "the reply has deltas, which answer only streamed Chat Completions"
	}
	return ""
}

// holds looks for a text in the body as it was sent, and in each of its strings.
func (q *query) holds(text string) bool {
	return bytes.Contains(q.body, []byte(text)) || inStrings(q.fields, text)
}

func inStrings(v wire.Value, text string) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, text)
	case wire.Array:
		return slices.ContainsFunc(v, func(item wire.Value) bool { return inStrings(item, text) })
	case wire.Object:
		return slices.ContainsFunc(v, func(m wire.Member) bool { return inStrings(m.Value, text) })
	}
	return false
}

// field, text and list read a member of what should be an object, and give nothing if it is of another type.
func field(v wire.Value, key string) wire.Value {
	o, _ := v.(wire.Object)
	return o.Get(key)
}

func text(v wire.Value, key string) string {
	s, _ := field(v, key).(string)
	return s
}

func list(v wire.Value, key string) wire.Array {
	a, _ := field(v, key).(wire.Array)
	return a
}

// contentText reads content that is a string or a list of parts.
func contentText(content wire.Value) string {
	if s, ok := content.(string); ok {
		return s
	}
	parts, _ := content.(wire.Array)
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = text(part, "text")
	}
	return strings.Join(texts, "\n")
}
