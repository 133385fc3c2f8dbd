package model

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"taidiff/cases/wire"
)

const geminiStreamSuffix = ":streamGenerateContent"

// geminiAPI and geminiStreamAPI are Gemini's generateContent, whose path says whether it streams.
var (
	geminiAPI       = newGeminiAPI(":generateContent")
	geminiStreamAPI = newGeminiAPI(geminiStreamSuffix)
)

func newGeminiAPI(suffix string) *api {
	return &api{
		suffix:   suffix,
		pairing:  adjacent,
		read:     readGemini,
		whole:    wholeGemini,
		stream:   streamGemini,
		failure:  geminiFailure,
		overflow: "The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
		adapt:    finishOnBrokenArguments,
	}
}

var (
	// geminiFinishReasons translates the finish reasons of Chat Completions.
	geminiFinishReasons = map[string]string{
		"stop":           "STOP",
		"tool_calls":     "STOP",
		"length":         "MAX_TOKENS",
		"content_filter": "SAFETY",
	}
	geminiStatuses = map[int]string{
		400: "INVALID_ARGUMENT",
		401: "UNAUTHENTICATED",
		403: "PERMISSION_DENIED",
		404: "NOT_FOUND",
		429: "RESOURCE_EXHAUSTED",
		500: "INTERNAL",
		503: "UNAVAILABLE",
		504: "DEADLINE_EXCEEDED",
	}
	snakeJoint = regexp.MustCompile(`_[a-z]`)
)

// camelCase turns a key such as function_call into functionCall. Gemini takes both.
func camelCase(key string) string {
	return snakeJoint.ReplaceAllStringFunc(key, func(joint string) string { return strings.ToUpper(joint[1:]) })
}

// geminiField returns the member with a key, which is given in snake case, in either spelling.
func geminiField(v wire.Value, key string) wire.Value {
	if found := field(v, key); found != nil {
		return found
	}
	return field(v, camelCase(key))
}

// geminiList reads a list. Gemini takes one object for a list of one.
func geminiList(v wire.Value) wire.Array {
	if one, ok := v.(wire.Object); ok {
		return wire.Array{one}
	}
	list, _ := v.(wire.Array)
	return list
}

// geminiModel returns the model in a path such as /v1beta/models/NAME:generateContent.
func geminiModel(urlPath string) string {
	name, _, _ := strings.Cut(path.Base(urlPath), ":")
	return name
}

// readGemini matches results with calls by the function's name, since ids are optional. It joins neighbouring
// messages of the model, because a client may keep each streamed piece as one.
func readGemini(q *query) bool {
	q.model = geminiModel(q.url.Path)
	q.streamed = q.api.suffix == geminiStreamSuffix
	if q.url.Query().Get("alt") != "sse" {
		q.streamType = jsonType
	}
	lastRole := ""
	for _, content := range geminiList(q.fields.Get("contents")) {
		role := stringField(content, "role")
		if role == "model" && lastRole != role {
			q.add(otherText, "", "")
		}
		lastRole = role
		var said wire.Array
		for _, part := range geminiList(field(content, "parts")) {
			if call := geminiField(part, "function_call"); call != nil {
				q.add(toolCall, stringField(call, "name"), stringField(call, "name"))
			} else if result := geminiField(part, "function_response"); result != nil {
				q.add(toolResult, stringField(result, "name"), geminiResultText(field(result, "response")))
			} else {
				said = append(said, part)
			}
		}
		if role != "model" && said != nil {
			q.add(userText, "", contentText(said))
		}
	}
	return len(q.items) > 0
}

// geminiResultText returns the text in a result such as {"output": "..."}. Any other result is given as JSON.
func geminiResultText(response wire.Value) string {
	if members, _ := response.(wire.Object); len(members) == 1 {
		if text, ok := members[0].Value.(string); ok {
			return text
		}
	}
	return string(wire.Encode(response))
}

// finishOnBrokenArguments does what Gemini does when it cannot parse the model's call.
func finishOnBrokenArguments(a *answer) {
	if a.brokenCall() != nil {
		a.Finish = "MALFORMED_FUNCTION_CALL"
		a.Calls = nil
	}
}

// geminiPieces returns the parts of each streamed piece. Text is cut every chunk code points, and the calls come
// whole and together.
func geminiPieces(a *answer, chunk int) (all [][]jsonText) {
	for piece := range pieces(a.Reasoning, chunk) {
		all = append(all, []jsonText{object("text", piece, "thought", true)})
	}
	for piece := range pieces(a.Text, chunk) {
		all = append(all, []jsonText{object("text", piece)})
	}
	var calls []jsonText
	for i, c := range a.Calls {
		arguments, _ := argumentsObject(c)
		part := []any{"functionCall", object("id", c.ID, "name", c.Name, "args", arguments)}
		if i == 0 {
			part = append(part, "thoughtSignature", signature)
		}
		calls = append(calls, object(part...))
	}
	if calls != nil {
		all = append(all, calls)
	} else if a.Text == "" {
		all = append(all, []jsonText{object("text", "")})
	}
	return all
}

func geminiResponse(a *answer, parts []jsonText, isLast bool) jsonText {
	t := a.tokens()
	candidate := []any{"content", object("parts", parts, "role", "model")}
	usage := object("promptTokenCount", t.Input, "totalTokenCount", t.Input)
	if isLast {
		candidate = append(candidate, "finishReason", cmp.Or(geminiFinishReasons[a.finishReason()], a.finishReason()))
		usage = object("promptTokenCount", t.Input, "candidatesTokenCount", t.Output, "totalTokenCount", t.Input+t.Output)
	}
	return object("candidates", array(object(append(candidate, "index", 0)...)), "usageMetadata", usage,
		"modelVersion", a.model, "responseId", "gen-"+a.serial)
}

func wholeGemini(a *answer) jsonText {
	var parts []jsonText
	for _, piece := range geminiPieces(a, 0) {
		parts = append(parts, piece...)
	}
	return geminiResponse(a, parts, true)
}

// streamGemini writes events if the request says alt=sse, and otherwise one JSON array.
func streamGemini(out *stream, a *answer, q *query) {
	var responses []jsonText
	all := geminiPieces(a, a.Chunk)
	for i, parts := range all {
		responses = append(responses, geminiResponse(a, parts, i == len(all)-1 && !a.endsEarly()))
	}
	if a.Error != "" {
		responses = append(responses, geminiFailure(http.StatusInternalServerError, a.Error))
	}
	if q.streamType == jsonType {
		list := array(responses...)
		if a.Drop+a.Stall != "" {
			list = list[:len(list)-1]
		}
		fmt.Fprint(out.w, list)
		return
	}
	for _, response := range responses {
		fmt.Fprintf(out.w, "data: %s\r\n\r\n", response)
	}
}

func geminiFailure(status int, message string) jsonText {
	return object("error", object("code", status, "message", message, "status", cmp.Or(geminiStatuses[status], "UNKNOWN")))
}
