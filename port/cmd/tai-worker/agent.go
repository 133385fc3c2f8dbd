package main

import (
	"bytes"
	"flag"
	"io"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

func init() {
	flag.Func("data", "a `folder` made by export_data.py, whose names replace the embedded ones; may be empty", func(dir string) error {
		if dir == "" {
			return nil
		}
		return data.Load(dir)
	})
	tables = append(tables, serve.Table{
		"TOOL_SCHEMAS":    func(*serve.Call) (any, error) { return py.Dumps(data.Value("TOOL_SCHEMAS")), nil },
		"TOOL_TAGS":       exportedTable("TOOL_TAGS"),
		"CORE_TOOLS":      exportedTable("CORE_TOOLS"),
		"LAZY_NAME_STOP":  exportedTable("LAZY_NAME_STOP"),
		"prompts":         promptTexts,
		"well_formed":     serve.Text("text", text.WellFormed),
		"printable":       serve.Text("text", text.Printable),
		"check_arguments": checkArguments,
		"read_reply":      readReply,
		"settings":        settings,
		"retry_delay": func(c *serve.Call) (any, error) {
			return llm.RetryDelay(c.Str("retry_after"), c.Int("attempt"), c.Float("now")), nil
		},
	})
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
	h := &host.Host{Workspace: "/work", Env: map[string]string{}}
	for name, value := range c.Dict("env").All() {
		h.Env[name] = py.Str(value)
	}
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
