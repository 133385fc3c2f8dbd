package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// api is one vendor's wording of requests, replies and errors.
type api struct {
	// suffix ends the path of its requests.
	suffix string
	// resultsFollowCalls is set if nothing may stand between calls and their results.
	resultsFollowCalls bool
	// read fills in the history, and returns false if there is none.
	read func(q *query) (ok bool)
	// whole returns the body of a reply that is not streamed.
	whole func(a *answer) jsonText
	// stream writes the events of a streamed reply.
	stream func(out *stream, a *answer, q *query)
	// failure returns the body of an error.
	failure func(status int, message string) jsonText
}

var apis = []*api{chatAPI, messagesAPI, responsesAPI}

// apiOf returns the API that a request is for, or nil if it asks for a page.
func apiOf(r *http.Request) *api {
	for _, api := range apis {
		if r.Method == http.MethodPost && strings.HasSuffix(strings.TrimSuffix(r.URL.Path, "/"), api.suffix) {
			return api
		}
	}
	return nil
}

// query is a model request, with its history in terms that are the same for every API.
type query struct {
	api      *api
	body     []byte
	fields   wire.Object
	defect   string // why it cannot be read
	model    string
	streamed bool
	previous string // the response whose history it continues
	items    []item
	lane     string // that serves it, once it is recorded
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
	text string // of a call, the tool's name
}

func readQuery(api *api, body []byte) *query {
	q := &query{api: api, body: body}
	v, err := wire.Parse(body)
	fields, isObject := v.(wire.Object)
	if err != nil || !isObject || !json.Valid(body) { // Parse also reads NaN, which servers refuse.
		q.defect = "the body is not a JSON object"
		return q
	}
	q.fields = fields
	q.model = stringField(fields, "model")
	q.streamed = fields.Get("stream") == true
	if !api.read(q) {
		q.defect = "the request has no messages"
	}
	return q
}

func (q *query) add(kind itemKind, id, text string) {
	q.items = append(q.items, item{kind: kind, id: id, text: text})
}

// addMessage adds a message that is neither a call nor a result.
func (q *query) addMessage(message wire.Value) {
	if stringField(message, "role") == "user" {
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

// whyUnpaired describes the first result that has no call, or call that has no result.
func (q *query) whyUnpaired() string {
	var unanswered []string // the ids of calls
	afterResult := false
	for _, it := range q.items {
		// A text, or a call after a result, begins a new message.
		newMessage := it.kind == otherText || it.kind == userText || it.kind == toolCall && afterResult
		if q.api.resultsFollowCalls && newMessage && len(unanswered) > 0 {
			break
		}
		afterResult = it.kind == toolResult
		switch it.kind {
		case toolCall:
			unanswered = append(unanswered, it.id)
		case toolResult:
			i := slices.Index(unanswered, it.id)
			if i < 0 {
				return fmt.Sprintf("no call matches the tool result %q", it.id)
			}
			unanswered = slices.Delete(unanswered, i, i+1)
		}
	}
	if len(unanswered) > 0 {
		return fmt.Sprintf("no result follows the tool call %q", unanswered[0])
	}
	return ""
}

// whyUnfit says why a reply cannot answer this request.
func (q *query) whyUnfit(r *cases.Reply) string {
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

// field returns a member of v, or nil if v is no object. stringField and arrayField also give the zero value for a
// member of another type.
func field(v wire.Value, key string) wire.Value {
	o, _ := v.(wire.Object)
	return o.Get(key)
}

func stringField(v wire.Value, key string) string {
	s, _ := field(v, key).(string)
	return s
}

func arrayField(v wire.Value, key string) wire.Array {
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
		texts[i] = stringField(part, "text")
	}
	return strings.Join(texts, "\n")
}
