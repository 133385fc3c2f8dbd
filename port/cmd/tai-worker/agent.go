package main

import (
	"io"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

func toolSchemas() string { return py.Dumps(data.Value("TOOL_SCHEMAS")) }

// exportedTable serves a constant that export_data.py took from the reference.
func exportedTable(name string) worker.Function {
	return func(*worker.Call) (any, error) { return data.Value(name), nil }
}

func promptTexts() *py.Dict {
	prompts := py.NewDict()
	for _, name := range data.PromptNames() {
		prompts.Set(name, data.Prompt(name))
	}
	return prompts
}

func checkArguments(schema *py.Dict, text string) any {
	args, err := agent.CheckArguments(schema, text)
	return valueOrMessage(args.Dict, err)
}

// settings gives what an environment means to a host and its chat client, or why it is refused.
func settings(env *py.Dict) any {
	h := &host.Host{Workspace: "/work", Env: environment(env)}
	client, err := llm.NewChatClient(h, agent.MainID)
	if err != nil {
		return err.Error()
	}
	home, err := h.Home()
	return valueOrMessage([]any{home, client.Endpoint.BaseURL, client.Model}, err)
}

func retryDelay(c *worker.Call) (any, error) {
	asked := llm.RetryAfter{
		SecondsOrDate: worker.Arg[string](c, 0, "retry_after"),
		Milliseconds:  worker.Opt(c, 3, "retry_after_ms", ""),
	}
	return asked.Delay(worker.Arg[int](c, 1, "attempt"), worker.Arg[float64](c, 2, "now")), nil
}

// replyReader serves a reader of replies, whose body arrives size bytes at a time.
func replyReader(read func(io.Reader, func(string)) (llm.Reply, error)) worker.Function {
	return worker.Bind(func(body string, size int) *py.Dict {
		reader := pieceReader{strings.NewReader(body), size}
		var shown []string
		reply, err := read(reader, func(piece string) { shown = append(shown, piece) })
		if err != nil {
			return py.NewDict("shown", shown, "error", err.Error())
		}
		usage := []any{reply.PromptTokens, reply.CompletionTokens}
		return py.NewDict("shown", shown, "message", reply.Message().Dict(), "finish", reply.Finish, "usage", usage)
	}, "body", "size")
}

// pieceReader gives at most size bytes at each read.
type pieceReader struct {
	from io.Reader
	size int
}

func (r pieceReader) Read(piece []byte) (int, error) {
	return r.from.Read(piece[:min(len(piece), r.size)])
}
