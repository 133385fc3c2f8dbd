package main

import (
	"bytes"
	"io"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

func toolSchemas(*serve.Call) (any, error) { return py.Dumps(data.Value("TOOL_SCHEMAS")), nil }

func retryDelay(c *serve.Call) (any, error) {
	return llm.RetryDelay(c.Str("retry_after"), c.Int("attempt"), c.Float("now")), nil
}

func exportedTable(name string) serve.Func {
	return func(*serve.Call) (any, error) { return data.Value(name), nil }
}

func promptTexts(*serve.Call) (any, error) {
	prompts := py.NewDict()
	for _, name := range data.PromptNames() {
		prompts.Set(name, data.Prompt(name))
	}
	return prompts, nil
}

func checkArguments(c *serve.Call) (any, error) {
	args, err := agent.CheckArguments(c.Dict("schema"), c.Str("text"))
	if err != nil {
		return err.Error(), nil
	}
	return args.Dict, nil
}

// settings gives what an environment means to a host and its chat client, or why it is refused.
func settings(c *serve.Call) (any, error) {
	h := &host.Host{Workspace: "/work", Env: environment(c.Dict("env"))}
	client, err := llm.NewChatClient(h, agent.MainID)
	if err != nil {
		return err.Error(), nil
	}
	home, err := h.Home()
	return valueOrMessage([]any{home, client.BaseURL, client.Model}, err), nil
}

// readReply reads a body that arrives size bytes at a time.
func readReply(c *serve.Call) (any, error) {
	body := trickle{bytes.NewReader([]byte(c.Str("body"))), c.Int("size")}
	var shown []string
	reply, err := llm.ReadReply(body, func(piece string) { shown = append(shown, piece) })
	if err != nil {
		return py.NewDict("shown", shown, "error", err.Error()), nil
	}
	usage := []any{reply.PromptTokens, reply.CompletionTokens}
	return py.NewDict("shown", shown, "message", reply.Message(), "finish", reply.Finish, "usage", usage), nil
}

type trickle struct {
	from io.Reader
	size int
}

func (t trickle) Read(piece []byte) (int, error) { return t.from.Read(piece[:min(len(piece), t.size)]) }
