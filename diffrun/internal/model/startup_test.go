package model

import (
	"math"
	"net/http"
	"strings"
	"testing"

	"taidiff/cases/wire"
)

func TestStartupCallsTakeNoReply(t *testing.T) {
	server := start(t)
	session := server.Serve(parse(`replies = [{text = "first"}]`))
	for _, row := range [][3]string{
		{"/v1/messages/count_tokens", `{"messages":[{"content":"caf\u00e9 au"}]}`, `200 {"input_tokens":2}`},
		{"/v1/messages/count_tokens", `{ "messages": [ {"content": "café au"} ], "a": null }`, `200 {"input_tokens":2}`},
		{"/v1/embeddings", `{"input":[[1,2],"a"],"dimensions":1}`, `"index":1,"embedding":[1]`},
		{"/v1/embeddings", `{"input":"a","dimensions":1e9}`, `400 {"error":{"message":"the dimensions must be`},
		{"/v1/embeddings", `{}`, `400 {"error":{"message":"the request has no input"`},
		{"/api/embeddings", `{"prompt":"a"}`, `200 {"embedding":[`},
		{"/api/show", `[`, `400 {"error":"the body is not a JSON object"}`},
		{"/api/chat", `{"keep_alive":0}`, `"done_reason":"unload"`},
		{"/v1beta/models/m:embedContent", `{"content":{"parts":[{"text":"a"}]},"outputDimensionality":1}`, `"values":[1]`},
	} {
		wantIn(t, post(server, row[0], row[1]), row[2])
	}
	wantIn(t, read(http.Get(server.URL()+"/api/v1/models/meta/llama")), `200 {"id":"meta/llama"`)
	wantIn(t, post(server, chatPath, prompt("go")), "first")
	wantProblems(t, session)
	if got := session.Finish().Requests; len(got) != 11 || got[1].Model {
		t.Errorf("got %+v", got)
	}
}

func TestAPageTakesThePlaceOfAnAPI(t *testing.T) {
	server := start(t)
	session := server.Serve(parse(`loose = true
		pages = [{path = "/chat/42/messages", body = "posted"}, {path = "/v1/models", body = "mine"}]`))
	wantIn(t, post(server, "/chat/42/messages", `{"text":"hi"}`), "200 posted")
	wantIn(t, read(http.Get(server.URL()+"/v1/models?limit=1")), "200 mine")
	wantIn(t, post(server, "/v2/chat?key=k", "{}"), "404 ")
	wantProblems(t, session, "no model request was sent; the server knows no API at /v2/chat")
}

func TestEmbeddingsOfLikeTextsLieClose(t *testing.T) {
	similarity := func(a, b string) (sum float64) {
		other := embed(b, ollamaDimensions)
		for i, x := range embed(a, ollamaDimensions) {
			sum += float64(x * other[i])
		}
		return sum
	}
	same := similarity("", "")
	near := similarity("the red fox", "a Red fox")
	far := similarity("the red fox", "tax law")
	if math.Abs(same-1) > 1e-5 || near < 0.5 || far > 0.1 || far == similarity("the red fox", "law tax") {
		t.Error(same, near, far)
	}
}

func TestGeminiToolsBecomeJSONSchema(t *testing.T) {
	const tools = `[{"googleSearch":{}},{"functionDeclarations":[
		{"name":"a","parameters":{"type":"OBJECT","propertyOrdering":["type"],"properties":{
			"type":{"type":"ARRAY","max_items":"2","items":{"any_of":[{"type":"STRING"}]}}}}},
		{"name":"b","parametersJsonSchema":{"type":"object"}}]}]`
	const want = `[{"googleSearch":{}},
		{"name":"a","description":"","parameters":{"type":"object","properties":{
			"type":{"type":"array","maxItems":2,"items":{"anyOf":[{"type":"string"}]}}}}},
		{"name":"b","description":"","parameters":{"type":"object"}}]`
	got := string(wire.Encode(ToolSchemas(must(wire.Parse([]byte(tools))))))
	if got != strings.Join(strings.Fields(want), "") {
		t.Error(got)
	}
}
