package model

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWatcherGetsTheSignalAndTheClientNoReply(t *testing.T) {
	server := start(t)
	signals := make(chan string, 1)
	server.Serve(parse(`replies = [{ signal = "TERM" }]`)).Watch(func(_ context.Context, a Arrival) func() {
		return func() { signals <- a.Reply.Signal }
	})
	wantIn(t, post(server, chatPath, prompt("go")), "no response")
	wantIn(t, <-signals, "TERM")
}

func TestToolsInPairsCallsWithResults(t *testing.T) {
	for path, body := range map[string]string{
		chatPath: `{"tools": [{}], "messages": [
			{"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "ls"}}]},
			{"role": "tool", "tool_call_id": "a", "content": "x"}]}`,
		"/v1/messages?beta=true": `{"tools": [{}], "messages": [
			{"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "ls"}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "x"}]}]}`,
		"/v1/responses": `{"tools": [{}], "input": [{"type": "function_call", "call_id": "a", "name": "ls"},
			{"type": "function_call_output", "call_id": "a", "output": "x"}]}`,
	} {
		schemas, uses := ToolsIn(path, []byte(body))
		if diff := cmp.Diff([]ToolUse{{ID: "a", Name: "ls", Result: "x"}}, uses); diff != "" || len(schemas) != 1 {
			t.Errorf("%s: %d schemas\n%s", path, len(schemas), diff)
		}
	}
}

func TestACapturedResponseCanBeContinued(t *testing.T) {
	server := start(t)
	session := server.Serve(parse(`replies = [{ body = '{"id": "resp_real"}' }, { text = "fine" }]`))
	post(server, "/responses", `{"input": "go"}`)
	const next = `{"previous_response_id": "resp_real", "input": [{"type": "function_call_output", "call_id": "c"}]}`
	wantIn(t, post(server, "/responses", next), "fine")
	wantProblems(t, session)
}
