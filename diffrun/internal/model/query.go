package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// api is one vendor's wording of requests, replies and errors.
type api struct {
	// suffix ends the path of its requests.
	suffix string
	// pairing says where the result of a call must stand.
	pairing pairing
	// read fills in the history, and returns false if there is none.
	read func(q *query) (ok bool)
	// whole returns the body of a reply that is not streamed.
	whole func(a *answer) jsonText
	// stream writes the events of a streamed reply.
	stream func(out *stream, a *answer, q *query)
	// failure returns the body of an error.
	failure func(status int, message string) jsonText
	// overflow is its message for a history that is too long.
	overflow string
	// adapt, if it is set, changes an answer that the API cannot carry into what its server would send.
	adapt func(a *answer)
}

type pairing int

const (
	unchecked pairing = iota // A call needs no result, and a result no call.
	anywhere                 // The result comes somewhere after its call.
	adjacent                 // No message stands between the two.
)

var apis = []*api{chatAPI, messagesAPI, responsesAPI, geminiAPI, geminiStreamAPI, ollamaChatAPI, ollamaGenerateAPI}

var errNoObject = errors.New("the body is not a JSON object")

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
	api            *api
	url            *url.URL
	body           []byte
	fields         wire.Object
	defect         string // why it cannot be read
	model          string
	streamed       bool
	streamType     string // the content type of a streamed response
	previous       string // the response whose history it continues
	conversation   string // the conversation whose history the server holds for it
	historyUnknown bool   // That history began before the script did.
	items          []item
	lane           string // that serves it, once it is recorded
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

// parseObject returns nil if data is not a JSON object.
func parseObject(data []byte) wire.Object {
	v, err := wire.Parse(data)
	fields, isObject := v.(wire.Object)
	if err != nil || !isObject || !json.Valid(data) { // Parse also reads NaN, which servers refuse.
		return nil
	}
	return append(wire.Object{}, fields...)
}

// modelQuery reads a request, or returns nil if it asks for no reply of the model.
func modelQuery(r *http.Request, body []byte) *query {
	api := apiOf(r)
	if api == nil {
		return nil
	}
	q := &query{api: api, url: r.URL, body: body, fields: parseObject(body), streamType: eventsType}
	if q.fields == nil {
		q.defect = errNoObject.Error()
		return q
	}
	q.model = stringField(q.fields, "model")
	q.streamed = q.fields.Get("stream") == true
	if !api.read(q) {
		q.defect = "the request has no messages"
	}
	if loadsOllamaModel(q) {
		return nil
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
	if q.api.pairing == unchecked || q.historyUnknown {
		return ""
	}
	var unanswered []string // the ids of calls
	afterResult := false
	for _, it := range q.items {
		// A text, or a call after a result, begins a new message.
		newMessage := it.kind == otherText || it.kind == userText || it.kind == toolCall && afterResult
		if q.api.pairing == adjacent && newMessage && len(unanswered) > 0 {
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
	return bytes.Contains(q.body, []byte(text)) ||
		anyString(q.fields, func(s string) bool { return strings.Contains(s, text) })
}

// anyString reports whether a string in v, other than a key, passes a test.
func anyString(v wire.Value, test func(string) bool) bool {
	switch v := v.(type) {
	case string:
		return test(v)
	case wire.Array:
		return slices.ContainsFunc(v, func(item wire.Value) bool { return anyString(item, test) })
	case wire.Object:
		return slices.ContainsFunc(v, func(m wire.Member) bool { return anyString(m.Value, test) })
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
