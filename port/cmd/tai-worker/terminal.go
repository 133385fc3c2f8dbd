package main

import (
	"taidiff/port/internal/serve"
	"taidiff/port/internal/terminal"
	"taidiff/port/internal/text"
)

func collapseRepeats(c *serve.Call) (any, error) {
	return text.CollapseRepeats(c.Strs("lines")), nil
}

func controlResult(c *serve.Call) (any, error) {
	return terminal.ControlResult(c.Str("line"))
}

func controlPath(c *serve.Call) (any, error) {
	if path := terminal.ControlPath(environment(c.Dict("env"))); path != "" {
		return path, nil
	}
	return nil, nil
}
