package main

import (
	"taidiff/port/internal/clis"
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

// parseOutput serves the parser of one agent program's output.
func parseOutput(program string) worker.Function {
	parse := func(stdout string) *py.Dict {
		out := clis.Parse(program, stdout)
		return py.NewDict("text", out.Text, "session", out.Session, "error", out.Error,
			"input_tokens", out.InputTokens, "output_tokens", out.OutputTokens)
	}
	return worker.Bind(parse, "stdout")
}
