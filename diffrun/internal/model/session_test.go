package model

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"taidiff/cases"
	"taidiff/cases/wire"
)

const chatPath = "/v1/chat/completions"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func start(t testing.TB) *Server {
	server := must(Listen())
	t.Cleanup(func() { server.Close() })
	return server
}

// parse reads a script that lacks only its turns.
func parse(text string) *cases.Script {
	table := map[string]any{}
	if err := toml.Unmarshal([]byte("turns = ['go']\n"+text), &table); err != nil {
		panic(err)
	}
	return must(cases.ScriptFrom(must(wire.From(table)))).Expand(nil)
}

func prompt(text string) string {
	const system = `{"role":"system","content":"be brief"}`
	return fmt.Sprintf(`{"model":"m","stream":true,"messages":[%s,{"role":"user","content":%+q}]}`, system, text)
}

// post returns the status and the body, and then any error.
func post(server *Server, path, body string) string {
	return read(http.Post(server.URL()+path, jsonType, strings.NewReader(body)))
}

func read(r *http.Response, err error) string {
	if err != nil {
		return "no response: " + err.Error()
	}
	defer r.Body.Close()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return fmt.Sprintf("%d %s<%v>", r.StatusCode, body, err)
	}
	return fmt.Sprintf("%d %s", r.StatusCode, body)
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got %.600s, want %s in it", got, part)
		}
	}
}

func wantProblems(t *testing.T, session *Session, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, session.Finish().Problems); diff != "" {
		t.Error(diff)
	}
}

func TestHistories(t *testing.T) {
	server := start(t)
	for line := range bytes.Lines(must(os.ReadFile("testdata/histories.jsonl"))) {
		var row struct {
			Why, Path, Refusal string
			Body               json.RawMessage
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		t.Run(row.Why, func(t *testing.T) {
			session := server.Serve(parse("loose = true"))
			got := post(server, row.Path, string(row.Body))
			if row.Refusal == "" {
				wantIn(t, got, "200 ", "Done.")
				wantProblems(t, session)
				return
			}
			wantIn(t, got, "400 ", `"error":{`, row.Refusal)
			wantIn(t, fmt.Sprint(session.Finish().Problems), row.Refusal)
		})
	}
}

func TestRequestsThatDoNotFollowTheScript(t *testing.T) {
	server := start(t)
	for _, row := range []struct {
		script   string
		requests int
		problems []string
	}{
		{"replies = [{times = 2}, {optional = true}]", 2, nil},
		{"replies = [{require = ['café', 'be brief', '\"stream\":true'], forbid = 'tools'}]", 1, nil},
		{"loose = true\nreplies = [{times = 3}]", 1, nil},
		{"loose = true", 0, []string{"no model request was sent"}},
		{"replies = [{}]", 3, []string{"request 2 of the main lane: the script's replies ran out"}},
		{"replies = [{times = 3}, {lane = 'x'}]", 1, []string{
			"replies left over in the main lane: 2, after 1 requests",
			`replies left over in lane "x": 1, after 0 requests`,
		}},
		{"replies = [{require = 'tea'}]", 1, []string{
			`request 1 of the main lane: the request lacks the required text "tea"`,
		}},
		{"replies = [{forbid = 'café'}]", 1, []string{
			`request 1 of the main lane: the request holds the forbidden text "café"`,
		}},
		{"loose = true", maxClosings + 1, []string{
			"request 101 of the main lane: the agent went on after 100 closing replies",
		}},
	} {
		session := server.Serve(parse(row.script))
		for range row.requests {
			post(server, chatPath, prompt("café"))
		}
		wantProblems(t, session, row.problems...)
	}
}

func TestLanesAndHolds(t *testing.T) {
	server := start(t)
	session := server.Serve(parse(`replies = [
		{lane = "task 1", text = "one", hold = {request = 2}},
		{lane = "task 10", calls = [{name = "f"}], hold = {request = 99}},
		{lane = "small-model", lane_by = "body", text = "a title"},
		{text = "both run", hold = {lane = "task 10", request = 1}},
		{text = "end"},
	]`))
	ask := func(text string) chan string {
		got := make(chan string, 1)
		go func() { got <- post(server, chatPath, prompt(text)) }()
		return got
	}
	one := ask("do task 1")
	ten := ask("do task 10")
	wantIn(t, <-ask("go"), "both run")
	wantIn(t, post(server, "/messages", `{"model":"small-model","messages":[{"role":"user","content":"go"}]}`), "a title")
	if len(one) > 0 {
		t.Fatal("a held reply came early")
	}
	wantIn(t, <-ask("go"), "end")
	wantIn(t, <-one, "one")
	if len(ten) > 0 {
		t.Fatal("a held reply came early")
	}
	wantProblems(t, session)
	wantIn(t, <-ten, `"call_2_1"`, "[DONE]")
	var lanes []string
	for _, r := range session.Finish().Requests {
		lanes = append(lanes, r.Lane)
	}
	if diff := cmp.Diff([]string{"", "", "task 1", "task 10", "small-model"}, lanes); diff != "" {
		t.Error(diff)
	}
	wantIn(t, <-ask("late"), "503 ")
}

func TestPreviousResponseKeepsLaneAndCalls(t *testing.T) {
	server := start(t)
	session := server.Serve(parse(`replies = [
		{lane = "errand", calls = [{name = "f"}]},
		{lane = "errand", text = "fine"},
	]`))
	wantIn(t, post(server, "/responses", `{"input":"errand"}`), `"id":"resp_1_1"`)
	next := `{"previous_response_id":"resp_1_1",
		"input":[{"type":"function_call_output","call_id":"call_1_1","output":"r"}]}`
	wantIn(t, post(server, "/responses", next), "fine")
	wantProblems(t, session)
}

func TestAConversationKeepsItsCallsAcrossAFailure(t *testing.T) {
	server := start(t)
	session := server.Serve(parse(`replies = [{calls = [{name = "f"}]}, {status = 500}, {text = "fine"}]`))
	const result = `{"conversation":"c","input":[{"type":"function_call_output","call_id":"call_1","output":"r"}]}`
	post(server, "/responses", `{"conversation":"c","input":"go"}`)
	wantIn(t, post(server, "/responses", result), "500 ")
	wantIn(t, post(server, "/responses", result), "fine")
	post(server, "/responses", result)
	wantProblems(t, session, `request 4 of the main lane: no call matches the tool result "call_1"`)
}

func TestEachResultIsRecordedOnce(t *testing.T) {
	server := start(t)
	session := server.Serve(parse("loose = true"))
	const pair = `,{"role":"assistant","tool_calls":[{"id":"a"}]},{"role":"tool","tool_call_id":"a","content":"same"}`
	for _, pairs := range []int{1, 1, 2, 1} {
		post(server, chatPath, `{"messages":[{"role":"user"}`+strings.Repeat(pair, pairs)+"]}")
	}
	if got := session.Finish().Results; !cmp.Equal(got, []string{"same", "same"}) {
		t.Error(got)
	}
}

func postZipped(server *Server, body string) string {
	var zipped bytes.Buffer
	w := must(gzip.NewWriterLevel(&zipped, gzip.BestSpeed))
	must(io.WriteString(w, body))
	w.Close()
	request := must(http.NewRequest(http.MethodPost, server.URL()+chatPath, io.MultiReader(&zipped))) // chunked
	request.Header.Set("Content-Encoding", "gzip")
	return read(http.DefaultClient.Do(request))
}

func TestCompressedBodies(t *testing.T) {
	server := start(t)
	session := server.Serve(parse("loose = true"))
	wantIn(t, postZipped(server, prompt("go")), "200 ")
	wantIn(t, postZipped(server, strings.Repeat(" ", maxBodyBytes+1)), "413 ")
	wantProblems(t, session, "a request's body passed the limit of 32 MiB")
	if got := session.Finish().Requests; len(got) != 1 || string(got[0].Body) != prompt("go") {
		t.Errorf("got %d requests, want the first alone, and plain", len(got))
	}
}

func TestAnEndlessAgentIsNotRecordedForEver(t *testing.T) {
	for size, want := range map[int]int{0: maxRequests, 1<<20 - 1: maxRecordBytes >> 20} {
		session := start(t).Serve(parse("loose = true"))
		request := Request{Path: "/", Body: make([]byte, size)}
		for range maxRequests + 5 {
			session.page(request, nil)
		}
		record := session.Finish()
		wantIn(t, fmt.Sprint(record.Problems), "passed the limit")
		if len(record.Requests) != want {
			t.Errorf("got %d requests, want %d", len(record.Requests), want)
		}
	}
}

func BenchmarkConversation(b *testing.B) {
	server := start(b)
	script := parse("replies = [{text = 'hello', times = 4}]")
	body := prompt(strings.Repeat("x", 10_000))
	for b.Loop() {
		session := server.Serve(script)
		for range 4 {
			post(server, chatPath, body)
		}
		session.Finish()
	}
}
