package main

import (
	"taidiff/port/internal/clis"
	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

func init() {
	table := serve.Table{}
	for _, name := range []string{"claude", "codex", "gemini", "opencode", "grok", "muse"} {
		table["parse_"+name+"_output"] = serve.Text("stdout", func(stdout string) *py.Dict {
			out := clis.Parse(name, stdout)
			return py.NewDict("text", out.Text, "session", out.Session, "error", out.Error,
				"input_tokens", out.InputTokens, "output_tokens", out.OutputTokens)
		})
	}
	tables = append(tables, table)
}
